"""Clients that stop halfway hold no thread, and are dropped."""

import threading
from contextlib import ExitStack, closing
from itertools import repeat
from pathlib import Path

import pytest

from tests.lab.raw_http import RawRequest
from tests.lab.served_cluster import ServedCluster
from tests.lab.waiting import wait_for
from vmq.messaging.transfers import CONSOLE
from vmq.model.errors import TooLarge
from vmq.model.units import MIB

UPLOADS = ("POST /v1/folders", "PUT /v1/images/base", "PUT /v1/datasets/set")
OTHER_BODIES = ("POST /v1/workflows", "POST /v1/jobs", "POST /v1/projects/default/roster")


@pytest.fixture
def begin():
    with ExitStack() as requests:

        def begin(cluster, *request):
            raw = RawRequest.begin(cluster.url, cluster.tokens["admin"], *request)
            return requests.enter_context(closing(raw))

        yield begin


@pytest.fixture(scope="module")
def impatient(tmp_path_factory):
    settings = {"limits": {"stall": "1s"}}
    with ServedCluster(tmp_path_factory.mktemp("api"), settings=settings) as cluster:
        yield cluster


def scratch_files(cluster):
    return list((cluster.plane.settings.data_dir / "incoming").iterdir())


def test_200_stalled_uploads_hold_no_thread(tmp_path, begin):
    with ServedCluster(tmp_path) as cluster:
        before = threading.active_count()
        stalled = []
        for number in range(200):
            stalled.append(begin(cluster, UPLOADS[number % 3], MIB, b"half"))
            wait_for(lambda: len(scratch_files(cluster)) >= len(stalled) - 10)
        wait_for(lambda: len(scratch_files(cluster)) == 200)
        assert cluster.client().jobs.list() == []
        assert threading.active_count() - before < 20
        for request in stalled:
            request.close()
        wait_for(lambda: not scratch_files(cluster), "the uploads to be cleaned up")


def test_a_body_that_stalls_times_out_and_leaves_nothing(impatient, begin):
    for request in [begin(impatient, line, 1000, b"half") for line in UPLOADS + OTHER_BODIES]:
        detail = "no more of the request came for 1s; send it again"
        assert request.answer() == (408, {"detail": detail})
    assert not scratch_files(impatient)


@pytest.mark.parametrize("line", UPLOADS + OTHER_BODIES)
def test_a_declared_size_is_refused_before_any_of_the_body_is_sent(impatient, begin, line):
    status, body = begin(impatient, line, (5 if "folders" in line else 500) * 1024 * MIB).answer()
    assert (status, "limit" in body["detail"]) == (413, True)


def test_a_client_that_sends_on_after_a_refusal_gets_to_read_it(impatient):
    with pytest.raises(TooLarge, match="limit of 4 GiB"):
        impatient.client()._api.request(
            "POST", "/v1/folders", query={"size_bytes": 5 << 30}, upload=repeat(b"x" * 1000)
        )


def test_a_connection_without_whole_headers_is_closed(impatient, begin):
    used = begin(impatient, "GET /v1/jobs")
    assert used.answer() == (200, [])
    used.socket.sendall(b"GET /v1/jo")
    for request in (used, RawRequest(impatient.url), RawRequest(impatient.url, b"GET /v1/jo")):
        with closing(request):
            assert request.await_close() == 0


def test_a_request_that_waits_for_its_answer_has_not_stalled(impatient):
    impatient.run("quiet")
    jobs = impatient.client().jobs
    assert jobs.changed("quiet", jobs.get("quiet").revision, 1.5).name == "quiet"


def test_a_download_that_stalls_is_dropped(impatient, begin):
    impatient.run("web")
    impatient.print_to_console("web", bytes(4 * MIB), CONSOLE)
    request = begin(impatient, "GET /v1/vms/web/logs")
    request.socket.recv(1)
    wait_for(lambda: not is_known_to_the_kernel(request), "the API to drop the connection")
    assert request.await_close() < 4 * MIB


def is_known_to_the_kernel(request):
    """Whether the server's end exists. It may be closed and still hold what is unsent."""
    ours, theirs = request.socket.getsockname()[1], request.socket.getpeername()[1]
    return f":{theirs:04X} 0100007F:{ours:04X}" in Path("/proc/net/tcp").read_text()
