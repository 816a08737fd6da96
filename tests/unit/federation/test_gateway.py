"""A local job never passes through `vmq.federation`, and a zone is never called under the lock."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from vmq.client import JobSpec, Verb
from vmq.client.jobs import Jobs
from vmq.federation.periodic_tasks import ZONE_TASKS
from vmq.model.errors import Refused
from vmq.store.database import Database


@pytest.fixture
def federation_calls():
    """The functions of the package that any thread started from now on has called."""
    calls = set()

    def profile(frame, event, _):
        if event == "call" and frame.f_globals.get("__name__", "").startswith("vmq.federation"):
            calls.add(frame.f_code.co_qualname)

    threading.setprofile(profile)
    yield calls
    threading.setprofile(None)


class Transactions:
    """Records the transactions that are begun on one database."""

    def __init__(self, database, monkeypatch):
        self.begun, self.open = [], 0
        for kind in ("reading", "writing"):
            monkeypatch.setattr(database, kind, self._recording(database, kind))

    def _recording(self, database, kind):
        @contextmanager
        def begin():
            self.begun.append(kind)
            self.open += 1
            try:
                with getattr(Database, kind)(database) as session:
                    yield session
            finally:
                self.open -= 1

        return begin


def test_the_whole_life_of_a_local_job_runs_no_code_for_zones(federation_calls, site):
    cluster = site(2)
    jobs, vms = cluster.admin.jobs, cluster.admin.vms

    def finish(operation):
        cluster.deliver()
        cluster.admin.operations.wait(operation.id)

    spec = JobSpec(image="tick", name="web", time_s=600, vnc=True)
    jobs.dry_run(spec)
    jobs.submit(spec)
    jobs.why("web")
    jobs.set_priority("web", -1)
    cluster.deliver()
    jobs.wait_until_started("web")
    jobs.extend("web", 60)
    vms.read("web")
    finish(vms.monitor("web", "info status"))
    finish(vms.change_cdrom("web", None))
    finish(vms.open_display("web").operation)
    finish(vms.migrate("web"))
    with pytest.raises(Refused, match="not being migrated"):
        vms.cancel_migration("web")
    for verb in (Verb.PAUSE, Verb.UNPAUSE, Verb.SUSPEND, Verb.DESTROY):
        finish(*jobs.act("web", verb).operations)
    assert jobs.get("web").state == "cancelled"
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda task: task.run(cluster.plane), ZONE_TASKS))
    assert federation_calls == set()

    jobs.dry_run(JobSpec(image="tick", zone="any"))
    assert "best" in federation_calls, "the profiler must see a request that does concern zones"


def test_a_request_for_a_local_job_takes_one_transaction_after_the_token_check(site, monkeypatch):
    cluster = site()
    api = cluster.admin
    cluster.run("web", time_s=600)
    api.jobs.list()  # the API looks up a token that is new to it once more
    begun = Transactions(cluster.plane.database, monkeypatch).begun

    def check(kind, request, *arguments):
        begun.clear()
        answer = request(*arguments)
        assert begun == ["reading", kind], request.__name__
        return answer

    api.jobs.submit(JobSpec(image="tick"))
    assert begun == ["writing"], "its token is checked in the same transaction"
    check("reading", api.jobs.dry_run, JobSpec(image="tick"))
    check("reading", api.jobs.get, "web")
    check("reading", api.jobs.why, "web")
    check("reading", api.vms.read, "web")
    check("writing", api.jobs.extend, "web", 60)
    operation = check("writing", api.vms.monitor, "web", "info status")
    check("reading", api.operations.get, operation.id)
    check("writing", api.jobs.act, "web", Verb.DESTROY)


def test_no_transaction_is_open_while_a_zone_is_called(east, parent, monkeypatch):
    job = parent.send("web")
    parent.sync(east)
    transactions = Transactions(parent.plane.database, monkeypatch)
    act, open_during_call = Jobs.act, []

    def spy(self, *arguments):
        open_during_call.append(transactions.open)
        return act(self, *arguments)

    monkeypatch.setattr(Jobs, "act", spy)
    act(parent.admin.jobs, job.id, Verb.PAUSE)
    assert open_during_call == [0]


def test_a_job_of_a_removed_zone_is_still_answered_for(east, parent):
    parent.send("web")
    parent.sync(east)
    (operation,) = parent.admin.jobs.act("web", Verb.PAUSE).operations
    parent.admin.zones.remove("east", force=True)
    api = parent.admin
    assert (api.jobs.get("web").state, api.jobs.get("web").zone) == ("failed", "east")
    assert "may still run there" in api.jobs.why("web").reason
    assert api.vms.read("web").is_final
    for request in (
        lambda: api.jobs.act("web", Verb.START),
        lambda: api.vms.migrate("web"),
        lambda: api.operations.get(operation.id),
    ):
        with pytest.raises(Refused, match="was in zone east, which has been removed"):
            request()
