"""Clients and hosts that are answered with 429."""

from contextlib import closing

import httpx2
import pytest

from tests.lab.raw_http import RawRequest
from tests.lab.served_cluster import ServedCluster
from tests.lab.waiting import wait_for
from vmq.client import Client, JobSpec, Verb, retry
from vmq.client.failover import Failover
from vmq.client.failures import error_of
from vmq.control.core import access
from vmq.model.errors import Busy, Unreachable
from vmq.model.units import MIB
from vmq_workers.network import api as host_api


class Clock:
    """Stands in for the module `time`."""

    def __init__(self):
        self.pauses_s, self.on_sleep = [], lambda: None

    def monotonic(self):
        return sum(self.pauses_s)

    def sleep(self, span_s):
        self.pauses_s.append(span_s)
        self.on_sleep()


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(retry, "time", clock := Clock())
    monkeypatch.setattr(host_api, "time", clock)
    return clock


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    settings = {"limits": {"connections_per_user": 2, "uploads_per_user": 1}}
    with ServedCluster(tmp_path_factory.mktemp("api"), settings=settings) as cluster:
        cluster.run("web")
        yield cluster


@pytest.fixture
def occupy(cluster):
    """Opens requests that never end, and returns what closes them."""
    incoming, waiters = cluster.plane.settings.data_dir / "incoming", cluster.server.waiters
    requests = []

    def await_count():
        wait_for(lambda: len(list(incoming.iterdir())) + waiters.count == len(requests))

    def free():
        while requests:
            requests.pop().close()
        await_count()

    def occupy(*, only_uploads=False):
        job = cluster.client().jobs.get("web")
        wait = (f"GET /v1/jobs/web/change?revision={job.revision}&timeout_s=60",)
        for request in [("POST /v1/folders", MIB, b"half"), wait][: 2 - only_uploads]:
            requests.append(RawRequest.begin(cluster.url, cluster.tokens["admin"], *request))
        await_count()
        return free

    yield occupy
    free()


@pytest.mark.parametrize(
    "ask",
    [
        lambda client: client.jobs.get("web").name == "web",
        lambda client: client.jobs.submit(JobSpec(image="tick", name="new")).name == "new",
        lambda client: client.jobs.act("web", Verb.PAUSE),
    ],
)
def test_a_request_is_sent_again_after_the_pause_that_was_asked_for(cluster, occupy, clock, ask):
    clock.on_sleep = occupy()
    assert ask(cluster.client())
    assert 2 <= clock.pauses_s[0] <= 3


def test_a_folder_is_packed_again_but_a_stream_is_not_resent(cluster, occupy, clock, tmp_path):
    clock.on_sleep, client = occupy(only_uploads=True), cluster.client()
    with pytest.raises(Busy, match=r"limits\.uploads_per_user"):
        client._api.request("PUT", "/v1/images/base", upload=iter([b"disk"]))
    assert not clock.pauses_s

    (tmp_path / "file").write_text("text")
    sent = client.commands.send_folder(tmp_path)
    assert clock.pauses_s
    assert client.commands.send_folder(tmp_path) == sent


@pytest.mark.parametrize(
    "ask", [lambda jobs: jobs.submit(JobSpec(image="tick")), lambda jobs: next(jobs.watch("web"))]
)
def test_a_client_says_that_it_waits_and_gives_up_with_the_limit(cluster, occupy, clock, ask):
    occupy()
    notes, token = [], cluster.tokens["admin"]
    with Client(cluster.url, token, outage_s=10, on_outage=notes.append) as client:
        client._api.retrier.has_had_answer = True
        with pytest.raises(Busy, match=r"raise limits\.connections_per_user$"):
            ask(client.jobs)
    assert 10 <= clock.monotonic() <= 13
    assert notes == [
        "user admin has 2 open requests already, which is the limit; trying for up to 10s"
    ]


def test_a_busy_api_is_passed_over_but_not_given_up(cluster, occupy, clock):
    occupy()
    with Client([cluster.url, cluster.add_api().url], cluster.tokens["admin"]) as client:
        assert client.jobs.get("web").name == "web"
        assert (client.current_url, clock.pauses_s) == (cluster.url, [])


@pytest.mark.parametrize(
    ("header", "pause_s"),
    [
        ("7", 7),
        ("0", 0.1),
        ("9" * 400, 60),
        ("-1", 2),
        ("Fri, 1 Jan 2100", 2),
        ("", 2),
    ],
    ids=lambda value: str(value)[:5],
)
def test_a_proxys_429_is_waited_out_too(header, pause_s):
    request, headers = httpx2.Request("POST", "http://proxy"), {"Retry-After": header}
    error = error_of("proxy", httpx2.Response(429, headers=headers, html="<p>", request=request))
    assert isinstance(error, Busy)
    assert pause_s <= error.pause_s <= 1.5 * pause_s


def test_a_first_long_poll_is_not_given_up_early_since_nothing_would_repeat_it():
    retrier = retry.Retrier(30, print)
    failover = Failover("http://only", 60, retrier)

    def patience_s():
        return failover.run(lambda attempt: attempt.answer_s, is_repeatable=True, poll_s=2)

    assert patience_s() == 60
    retrier.has_had_answer = True
    assert patience_s() == 12


def test_a_host_sends_nothing_until_the_pause_is_over(cluster, clock, monkeypatch):
    def refuse(*_):
        raise Busy("no room")

    token = cluster.hosts["a"].settings.host_token.get_secret_value()
    with closing(host_api.HttpApi(cluster.url, token, None)) as api:
        with monkeypatch.context() as patch:
            patch.setattr(access, "authenticate_host", refuse)
            with pytest.raises(Unreachable, match="429"):
                api.post_output([])
        clock.sleep(1.9)
        with pytest.raises(Unreachable, match="asked for a pause"):
            api.post_output([])
        clock.sleep(1.2)
        assert api.post_output([]) == []
