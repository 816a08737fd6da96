"""Requests that wait cost the database nothing, and hear of news that no hint announces.

The cluster in memory sends no hints, so all of this holds while Redis is away.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from sqlalchemy import event, update

from tests.lab.raw_http import RawRequest
from tests.lab.served_cluster import ServedCluster
from tests.lab.waiting import wait_for
from vmq.api import job_waiters, long_poll, turns
from vmq.control.jobs import views
from vmq.model.commands import STDOUT, Command
from vmq.store.tables import Job


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    monkeypatch.setattr(job_waiters, "WATCH_EVERY_S", 0.02)
    with ServedCluster(tmp_path) as cluster:
        yield cluster


@pytest.fixture
def wait(cluster):
    """Sends requests, and returns them once they all wait."""
    with ExitStack() as stack:

        def wait(*targets, api=cluster.api, span="timeout_s=60"):
            expected = api.server.waiters.count + len(targets)
            requests = [
                RawRequest.begin(api.url, cluster.tokens["admin"], f"GET /v1/{target}&{span}")
                for target in targets
            ]
            for request in requests:
                request.socket.settimeout(30)
                stack.enter_context(closing(request))
            wait_for(lambda: api.server.waiters.count == expected, "the requests to wait")
            return requests

        yield wait


def change_of(cluster, name):
    return f"jobs/{name}/change?revision={cluster.client().jobs.changed(name).revision}"


def count_statements(api, rounds):
    """Those besides the watcher's, in the next so many of its rounds."""
    statements = []

    def note(connection, cursor, statement, *_):
        statements.append(statement)

    def own():
        return sum("max(jobs.change)" in each for each in statements)

    engine = api.server.plane.database.engine
    event.listen(engine, "before_cursor_execute", note)
    wait_for(lambda: own() >= rounds)
    event.remove(engine, "before_cursor_execute", note)
    return sum(each != "BEGIN" for each in statements) - own()


def await_quiet(api):
    wait_for(lambda: count_statements(api, rounds=5) == 0, "the waiters to be still")


def test_200_waiters_ask_the_database_nothing_until_their_job_changes(cluster, wait, monkeypatch):
    monkeypatch.setattr(long_poll, "_MIN_OUTPUT_RECHECK_S", 60)  # or a slow machine would meet it
    cluster.run("web")
    cluster.run("other")
    watching = wait(*[change_of(cluster, "web")] * 100)
    following = wait(*["vms/web/logs?offset=0"] * 100)
    await_quiet(cluster.api)
    assert count_statements(cluster.api, rounds=40) == 0

    cluster.act("other", "pause")
    cluster.deliver()
    assert count_statements(cluster.api, rounds=5) <= 1  # which jobs have changed
    cluster.act("web", "destroy")
    cluster.deliver()
    assert {request.answer()[1]["name"] for request in watching} == {"web"}
    assert {request.answer() for request in following} == {(200, None)}
    assert {request.headers["Vmq-Final"] for request in following} == {"true"}


def test_news_of_one_api_reaches_those_who_wait_at_another(cluster, wait):
    cluster.run("web")
    other, client = cluster.add_api(), cluster.client()
    (following,) = wait("vms/web/logs?offset=0", api=other)
    (watching,) = wait(change_of(cluster, "web"), api=other)
    await_quiet(other)
    cluster.print_to_console("web", b'"hello"')
    assert following.answer() == (200, "hello")

    (pause,) = client.jobs.act("web", "pause").operations
    assert watching.answer()[0] == 200
    (awaiting,) = wait(f"operations/{pause.id}?", api=other)
    await_quiet(other)
    cluster.deliver()
    assert awaiting.answer()[1]["state"] == "succeeded"


def test_a_task_without_a_row_changes_with_its_array(cluster, wait):
    cluster.add_image("linux")
    cluster.submit(
        "sweep", image="linux", array="0-999", throttle=1, command=Command(argv=("true",))
    )
    (watching,) = wait(change_of(cluster, "sweep.900"))
    await_quiet(cluster.api)
    cluster.act("sweep", "destroy")
    assert watching.answer()[1]["state"] == "cancelled"


def test_waiters_notice_a_database_that_has_gone_back(cluster, wait):
    cluster.run("web")
    (watching,) = wait(change_of(cluster, "web"))
    await_quiet(cluster.api)
    with cluster.plane.database.locked() as connection:
        connection.execute(update(Job).values(change=1, revision=1))
    assert watching.answer()[1]["revision"] == 1


def test_news_that_comes_during_the_first_look_is_not_missed(cluster, wait, monkeypatch):
    cluster.run("web")
    cluster.run("other")
    wait(change_of(cluster, "other"))
    await_quiet(cluster.api)
    change, changes_with = change_of(cluster, "web"), views.changes_with

    def change_meanwhile(job):
        cluster.act("web", "pause")
        cluster.server.waiters.notify([job.id])
        return changes_with(job)

    monkeypatch.setattr(job_waiters, "changed_since", lambda *_: ())
    monkeypatch.setattr(views, "changes_with", change_meanwhile)
    line = f"GET /v1/{change}&timeout_s=60"
    with closing(RawRequest.begin(cluster.url, cluster.tokens["admin"], line)) as request:
        request.socket.settimeout(30)
        assert request.answer()[1]["name"] == "web"


def test_the_time_in_the_queue_counts_towards_the_longest_wait(cluster, wait, monkeypatch):
    cluster.run("web")
    monkeypatch.setattr(long_poll, "QUIET_ANSWERS_PER_S", 0.01)
    wait(change := change_of(cluster, "web"))
    monkeypatch.setattr(turns, "time", SimpleNamespace(monotonic=lambda: time.monotonic() - 60))
    line = f"GET /v1/{change}&max_timeout_s=60"
    with closing(RawRequest.begin(cluster.url, cluster.tokens["admin"], line)) as request:
        request.socket.settimeout(30)
        assert request.answer()[1]["name"] == "web"


def test_a_client_that_leaves_is_no_longer_waited_for(cluster, wait):
    cluster.run("web")
    (watching,) = wait(change_of(cluster, "web"))
    watching.close()
    wait_for(lambda: cluster.server.waiters.count == 0, timeout_s=30)


def test_a_wait_is_drawn_out_only_if_many_wait_and_the_client_allows_it(cluster, wait, monkeypatch):
    cluster.run("web")
    jobs, change = cluster.client().jobs, change_of(cluster, "web")
    revision = jobs.get("web").revision
    assert jobs.changed("web", revision, 0, max_timeout_s=60).revision == revision

    monkeypatch.setattr(long_poll, "QUIET_ANSWERS_PER_S", 0.01)
    wait(change)
    (patient,) = wait(change, span="timeout_s=0&max_timeout_s=60")
    assert jobs.changed("web", revision, 0.1).revision == revision
    cluster.act("web", "pause")
    assert patient.answer()[1]["revision"] > revision


def test_following_a_quiet_command_takes_no_requests(cluster, wait, monkeypatch):
    monkeypatch.setattr(long_poll, "QUIET_ANSWERS_PER_S", 0.01)
    cluster.add_image("linux")
    cluster.run("web")
    wait(change_of(cluster, "web"))
    cluster.run("build", image="linux", command=Command(argv=("make",)))
    client, waiters, output = cluster.client(), cluster.server.waiters, []
    with ThreadPoolExecutor() as pool:
        try:
            pool.submit(client.commands.follow, "build", lambda _, data: output.append(data))
            pool.submit(output.extend, client.vms.logs("build", stream=STDOUT, follow=True))
            wait_for(lambda: waiters.count == 3)
            await_quiet(cluster.api)
            assert count_statements(cluster.api, rounds=20) == 0
            cluster.print_to_console("build", b"done", STDOUT)
            waiters.notify({client.jobs.get("build").id})
            wait_for(lambda: output == [b"done"] * 2, timeout_s=20)
        finally:
            cluster.finish("build", 0)
