"""An installed filter or cost that fails, as the users of a whole cluster see it."""

from importlib.metadata import EntryPoint, EntryPoints

import pytest

from tests.lab.memory_cluster import ADMIN, MemoryCluster
from vmq.control.jobs import submit
from vmq.control.jobs.lookup import find_job
from vmq.control.placement import explanations
from vmq.model.errors import Refused
from vmq.model.jobs import JobSpec

RACKED = {"project": "racked"}
SETTINGS = {"filter": {"filters": ["rack"]}, "cost": {"costs": {"rack": 1}}}


def rack(hosts, job):
    return [int(host.traits["rack"]) if job.project == "racked" else 1 for host in hosts]


@pytest.fixture(params=SETTINGS)
def kind(request):
    return request.param


@pytest.fixture
def error(kind):
    return f"the site's {kind} rack failed on host new: KeyError: 'rack'"


@pytest.fixture
def cluster(kind, monkeypatch):
    """Hosts a and b have the label that `rack` reads."""
    monkeypatch.setattr(EntryPoint, "load", lambda entry_point: rack)
    monkeypatch.setattr(
        "vmq.settings.scheduler.entry_points",
        lambda group: EntryPoints([EntryPoint("rack", "my_site:rack", group)]),
    )
    settings = {"scheduler": {"policy": "fcfs", **SETTINGS[kind]}}
    with MemoryCluster(2, settings=settings, labels={"rack": "1"}) as cluster:
        cluster.add_project("racked")
        yield cluster


def test_only_that_job_waits_until_the_unlabelled_host_is_drained(cluster, error):
    cluster.add_host("new")
    cluster.submit("waits", **RACKED)
    cluster.run("other")
    assert (cluster.state("waits"), cluster.job("waits").reason) == ("queued", error)
    cluster.drain("new")
    cluster.deliver()
    assert cluster.state("waits") == "running"


def test_why_and_a_dry_run_give_the_error(cluster, error):
    cluster.add_host("new")
    cluster.submit("waits", **RACKED)
    admin = cluster.callers[ADMIN]
    with cluster.plane.read() as tx:
        why = explanations.why(tx, admin, find_job(tx, admin, "waits"))
    with cluster.plane.read() as tx:
        dry_run = submit.dry_run(tx, admin, JobSpec(image="tick", **RACKED))
    assert (why.reason, why.estimated_start) == (dry_run.reason, None) == (error, None)


def test_a_running_job_goes_on_but_cannot_migrate(cluster, error):
    cluster.run("web", **RACKED)
    cluster.add_host("new")
    with pytest.raises(Refused, match=error):
        cluster.migrate("web")
    cluster.advance(10)
    assert cluster.state("web") == "running"


def test_a_reservation_is_refused_or_waits_and_is_booked_again(cluster, error):
    reservation = {"at": cluster.time_in(600), "time_s": 600, **RACKED}
    cluster.submit("early", **reservation)
    cluster.add_host("new")
    with pytest.raises(Refused, match=error):
        cluster.submit("late", **reservation)
    cluster.run("other")
    assert cluster.state("early") == "queued"
    assert any(error in event for event in cluster.events("early"))
    cluster.drain("new")
    cluster.deliver()
    assert cluster.state("early") == "scheduled"
    cluster.advance(600)
    assert cluster.state("early") == "running"
