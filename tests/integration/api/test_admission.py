"""What one caller has open leaves room for the others."""

import threading
from contextlib import ExitStack, closing, contextmanager
from select import select

import httpx2
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import delete
from websockets.sync.client import connect

from tests.lab.raw_http import RawRequest
from tests.lab.served_cluster import ServedCluster
from tests.lab.waiting import wait_for
from vmq.api import admission, http
from vmq.control.accounts import users
from vmq.control.catalog.claims import Claim
from vmq.control.core.access import find_host
from vmq.control.hosts import credentials
from vmq.control.jobs import submit
from vmq.model.jobs import JobSpec
from vmq.model.units import MIB
from vmq.store import disk_images
from vmq.store.tables import Token, User

LIMITS = {"connections_per_user": 12, "uploads_per_user": 3, "threads_per_user": 2}
DISK = b"a raw disk".ljust(4096, b"\0")


@contextmanager
def open_cluster(folder, **limits):
    with (
        ServedCluster(folder, settings={"limits": LIMITS | limits}) as cluster,
        ExitStack() as stack,
    ):
        for user in ("ada", "bob", "eve"):
            cluster.add_user(user, "default")

        def begin(user, *request):
            raw = RawRequest.begin(cluster.url, cluster.tokens.get(user), *request)
            return stack.enter_context(closing(raw))

        cluster.begin = begin
        yield cluster


@pytest.fixture
def cluster(tmp_path):
    with open_cluster(tmp_path) as cluster:
        yield cluster


@pytest.fixture
def stall(monkeypatch):
    """Makes the threads that call a function wait in it, and counts them."""
    release = threading.Event()

    def stall(module, name):
        work, entered = getattr(module, name), []

        def stalled(*arguments):
            entered.append(arguments)
            release.wait(60)
            return work(*arguments)

        monkeypatch.setattr(module, name, stalled)
        return entered

    stall.end = release.set
    yield stall
    release.set()


def fill_with_waiters(cluster, user, count=12, size_bytes=0):
    job, waiters = cluster.client().jobs.get("web"), cluster.server.waiters
    expected = waiters.count + count
    line = f"GET /v1/jobs/{job.id}/change?revision={job.revision}&timeout_s=60"
    requests = [cluster.begin(user, line, size_bytes) for _ in range(count)]
    wait_for(lambda: waiters.count == expected)
    return requests


def refusal_among(*requests):
    """The message of the first that is answered. The others are to have stalled."""
    (answered, *_), _, _ = select([each.socket for each in requests], [], [], 60)
    request = next(each for each in requests if each.socket is answered)
    status, body = request.answer()
    assert (status, request.headers["Retry-After"]) == (429, "2")
    return body["detail"]


def post_as_host(cluster):
    with cluster.plane.write() as tx:
        issued = credentials.issue(tx, cluster.broker, find_host(tx, "a"))
    cluster.tokens["host"] = issued.host_token
    return cluster.begin("host", "POST /v1/host/output", 2, b"[]").answer()


def test_past_their_connections_a_user_is_refused_with_any_of_their_tokens(cluster):
    cluster.run("web")
    waiting = fill_with_waiters(cluster, "eve")
    with cluster.plane.write() as tx:
        cluster.tokens["again"] = users.issue_token(tx, tx.session.get(User, "eve"), None).token
    assert refusal_among(cluster.begin("again", "GET /v1/jobs")) == (
        "user eve has 12 open requests already, which is the limit; try again when some have "
        "ended, or ask an admin to raise limits.connections_per_user"
    )
    assert cluster.begin("ada", "GET /v1/jobs").answer()[0] == 200
    assert post_as_host(cluster) == (200, [])

    waiting[0].close()
    wait_for(lambda: cluster.begin("eve", "GET /v1/jobs").answer()[0] == 200)


def test_a_wait_whose_body_comes_late_keeps_no_turn(cluster):
    cluster.run("web")
    waiting = fill_with_waiters(cluster, "eve", 4, size_bytes=1)
    assert cluster.begin("eve", "GET /v1/jobs").answer()[0] == 200
    for request in waiting:
        request.socket.sendall(b"x")
    assert cluster.begin("eve", "GET /v1/jobs").answer()[0] == 200
    assert not select([each.socket for each in waiting], [], [], 0)[0]


def test_a_tunnel_past_the_limit_is_told_to_try_again(cluster):
    cluster.run("web")
    fill_with_waiters(cluster, "eve")
    headers = {"Authorization": f"Bearer {cluster.tokens['eve']}"}
    api = TestClient(cluster.api._app, headers=headers)
    with api.websocket_connect("/v1/vms/web/tunnel/console") as socket:
        assert "user eve has 12 open requests" in socket.receive_text()
        assert socket.receive()["code"] == 1013


def test_tunnels_are_opened_in_their_owners_turn(cluster):
    cluster.run("web", by="eve")
    database = cluster.plane.database
    url = f"{cluster.url.replace('http', 'ws')}/v1/vms/web/tunnel/console"
    with ExitStack() as stack, database.writing():
        for user in ["eve"] * 8 + ["admin"]:
            headers = {"Authorization": f"Bearer {cluster.tokens[user]}"}
            stack.enter_context(connect(url, additional_headers=headers, proxy=None))
        wait_for(lambda: database.writers.waiting >= 3)
        assert cluster.begin("eve", "GET /v1/jobs").answer()[0] == 200
        assert database.writers.waiting == 3


def test_past_their_uploads_a_user_can_still_do_all_else(cluster):
    lines = ("POST /v1/folders", "POST /v1/workflows", "POST /v1/jobs", "PUT /v1/images/base")
    uploads = [cluster.begin("eve", line, MIB, b"half") for line in lines]
    assert "user eve has 3 uploads already" in refusal_among(*uploads)
    assert cluster.begin("ada", "POST /v1/folders", MIB, bytes(MIB)).answer()[0] == 201
    assert cluster.client("eve").jobs.submit(JobSpec(image="tick")).user == "eve"


def test_uploads_that_time_out_together_are_cleaned_up_in_turn(tmp_path, stall):
    """Under a storage quota, that waits for the writers' lock."""
    entered = stall(Claim, "close")
    with open_cluster(tmp_path, uploads_per_user=6, stall="1s") as cluster:
        uploads = [cluster.begin("eve", "POST /v1/folders", MIB, b"half") for _ in range(6)]
        wait_for(lambda: len(entered) >= 2)
        assert cluster.begin("ada", "POST /v1/jobs", MIB, b"half").answer()[0] == 408
        cleaning = len(entered)
        stall.end()
        assert (cleaning, [each.answer()[0] for each in uploads]) == (2, [408] * 6)


def test_a_flood_of_writes_takes_few_threads_and_holds_up_no_read(cluster):
    cluster.run("web", by="eve")
    database, line = cluster.plane.database, "POST /v1/jobs/web/priority"
    body = b'{"priority": -1}'
    with database.writing():
        flood = [cluster.begin("eve", line, len(body), body) for _ in range(10)]
        wait_for(lambda: database.writers.waiting == 2)
        assert cluster.begin("eve", "GET /v1/jobs").answer()[0] == 200
        assert database.writers.waiting == 2
        other = cluster.begin("admin", line, 16, b'{"priority": -2}')
        wait_for(lambda: database.writers.waiting == 3)
    revision = other.answer()[1]["revision"]
    assert sum(each.answer()[1]["revision"] < revision for each in flood) == 1


def test_dry_runs_go_one_at_a_time_and_by_turns(cluster, stall):
    entered, body = stall(submit, "dry_run"), b'{"image": "tick"}'
    lock = cluster.server.gateway._dry_runs
    flood = [cluster.begin("eve", "POST /v1/dry-run", len(body), body) for _ in range(6)]
    wait_for(lambda: entered and lock.waiting == 1)
    other = cluster.begin("ada", "POST /v1/dry-run", len(body), body)
    wait_for(lambda: lock.waiting == 2)
    stall.end()
    assert {each.answer()[0] for each in (*flood, other)} == {200}
    assert [caller.name for _, caller, _ in entered] == ["eve", "ada", *["eve"] * 5]


def test_each_user_converts_one_image_at_a_time_and_all_a_few(tmp_path, stall):
    entered = stall(disk_images, "needs_uefi")
    with open_cluster(tmp_path, conversions=2, conversion="1s") as cluster:

        def upload(user, name):
            return cluster.begin(user, f"PUT /v1/images/{name}", len(DISK), DISK)

        converting = [upload("eve", "first")]
        wait_for(lambda: len(entered) == 1)
        assert upload("eve", "second").answer()[0] == 429
        converting.append(upload("ada", "third"))
        wait_for(lambda: len(entered) == 2)
        status, body = upload("bob", "fourth").answer()
        assert (status, "limits.conversions" in body["detail"]) == (429, True)
        stall.end()
        assert [each.answer()[0] for each in converting] == [201, 201]
        assert not any((tmp_path / "data" / "incoming").iterdir())


def test_callers_without_a_token_keep_out_no_user_host_or_probe(tmp_path, monkeypatch):
    monkeypatch.setattr(admission, "open_file_limit", lambda: 16 * 20)
    with open_cluster(tmp_path) as cluster:
        cluster.tokens["stranger"] = "vmq_unknown"
        callers = [None] * 6 + ["stranger"] * 5
        stalled = [cluster.begin(caller, "POST /v1/jobs", 100, b"half") for caller in callers]
        assert "127.0.0.1 has 10 open requests without a valid token" in refusal_among(*stalled)
        for caller, path in (("ada", "/v1/jobs"), (None, "/healthz"), (None, "/readyz/api")):
            assert cluster.begin(caller, f"GET {path}").answer()[0] == 200
        assert post_as_host(cluster) == (200, [])


def test_the_oldest_idle_connection_makes_room_for_the_newest(tmp_path, monkeypatch):
    monkeypatch.setattr(http, "_MAX_IDLE", 5)
    with open_cluster(tmp_path, stall="1h") as cluster, ExitStack() as stack:
        cluster.run("web")
        (waiting,) = fill_with_waiters(cluster, "ada", 1)
        silent = [stack.enter_context(closing(RawRequest(cluster.url))) for _ in range(20)]
        assert [each.await_close() for each in silent[:15]] == [0] * 15
        cluster.act("web", "pause")
        assert waiting.answer()[0] == 200


def test_a_token_that_was_just_revoked_submits_nothing(cluster):
    def submit_as_ada():
        headers = {"Authorization": f"Bearer {cluster.tokens['ada']}"}
        return httpx2.post(f"{cluster.url}/v1/jobs", json={"image": "tick"}, headers=headers)

    assert submit_as_ada().status_code == 201
    with cluster.plane.write() as tx:
        tx.session.execute(delete(Token).filter_by(user="ada"))
    assert submit_as_ada().status_code == 401
    assert [job.id for job in cluster.client().jobs.list()] == [1]


@pytest.mark.parametrize("body", [{"image": "tick"}, {"cpus": "many"}])
def test_a_strangers_submission_is_refused_without_the_writers_lock(cluster, body):
    with cluster.plane.database.writers:
        headers = {"Authorization": "Bearer vmq_unknown"}
        answer = httpx2.post(f"{cluster.url}/v1/jobs", json=body, headers=headers, timeout=30)
    assert answer.status_code == 401
