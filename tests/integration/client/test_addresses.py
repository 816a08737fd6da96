"""Clients and hosts that are given several addresses, of which the first is of no use."""

import io
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

import pytest

from tests.integration.client.guests import send_output
from tests.lab.lossy_proxy import Loss, LossyProxy
from tests.lab.waiting import wait_for
from vmq.cli.main import run
from vmq.client import Client, Command, JobSpec, Verb
from vmq.client.commands import exit_status
from vmq.messaging.transfers import CONSOLE, Chunk
from vmq.model.addresses import addresses_of, split_urls
from vmq.model.errors import Invalid, Unreachable
from vmq.model.tick import tick_image, tick_sha256
from vmq.settings.worker import WorkerSettings
from vmq.store.database import DatabaseAway
from vmq_workers.network.api import HttpApi


@pytest.fixture(autouse=True)
def _no_address_is_known_to_fail():
    addresses_of.cache_clear()


@pytest.fixture
def other(cluster):
    return cluster.add_api()


@pytest.fixture
def useless(cluster, other, monkeypatch):
    """Gives the URL of an API that fails in the way named."""

    def no_database():
        raise DatabaseAway("it is away")

    def useless(how):
        if how == "lacks the database":
            monkeypatch.setattr(other.server.plane.database, "reading", no_database)
            return other.url
        if isinstance(how, Loss):
            proxy = stack.enter_context(LossyProxy(other.url))
            proxy.losses += [how] * 10
            return proxy.url
        port = stack.enter_context(socket.socket())
        port.bind(("127.0.0.1", 0))
        if how == "hangs":
            port.listen()
        return f"http://127.0.0.1:{port.getsockname()[1]}"

    cluster.client().about()  # the first answer of a process takes long
    with ExitStack() as stack:
        yield useless


FAULTS = ["refuses", "hangs", "lacks the database", Loss.HANG_UP, Loss.GATEWAY_TIMEOUT]


def job_ids(cluster):
    return [job.id for job in cluster.client().jobs.list(ended=True)]


@contextmanager
def new_client(*urls):
    addresses_of.cache_clear()
    with Client(urls, timeout_s=4) as client:
        yield client


@pytest.mark.parametrize("how", FAULTS)
def test_each_kind_of_request_moves_on_and_is_done_once(cluster, useless, how):
    urls = useless(how), cluster.url
    cluster.run("web", time_s=60)
    with new_client(*urls) as client:
        assert client.jobs.get("web").state == "running"
        assert client.current_url == cluster.url
    with new_client(*urls) as client:
        assert client.jobs.submit(JobSpec(image="tick")).id == 2
    with new_client(*urls) as client:
        assert client.jobs.extend("web", 60).time_s == 120
    assert job_ids(cluster) == [1, 2]


def test_a_write_without_a_key_whose_answer_is_lost_is_not_repeated(cluster, other):
    cluster.run("web", time_s=60)
    with LossyProxy(other.url) as proxy, new_client(proxy.url, cluster.url) as client:
        client.about()
        proxy.losses.append(Loss.HANG_UP)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("vmq.client.connection._READY_S", 3600)
            with pytest.raises(Unreachable, match="it may have taken the request"):
                client.jobs.extend("web", 60)
        assert (client.current_url, client.jobs.get("web").time_s) == (cluster.url, 120)


def test_a_submission_that_one_api_may_have_taken_says_so_though_the_last_refuses(cluster, useless):
    urls = [useless(Loss.HANG_UP), useless("refuses")]
    with Client(urls, outage_s=0) as client, pytest.raises(Unreachable) as failure:
        client.jobs.submit(JobSpec(image="tick"))
    assert "the job may have been taken" in str(failure.value)
    assert all(url in str(failure.value) for url in urls)
    assert job_ids(cluster) == [1]


@pytest.mark.parametrize("line", ["submit --image tick", "wait 1"])
def test_a_first_request_rides_out_an_outage_of_the_database(cluster, monkeypatch, line):
    cluster.run("web")
    cluster.power_off("web")
    cluster.deliver()
    reading, failures = cluster.plane.database.reading, [DatabaseAway("it is away")]

    def fail_once():
        if failures:
            raise failures.pop()
        return reading()

    monkeypatch.setattr(cluster.plane.database, "reading", fail_once)
    assert run_to_its_end(line) == 0
    assert (failures, job_ids(cluster)) == ([], [1, 2] if "submit" in line else [1])


def run_to_its_end(line):
    try:
        return run(line.split())
    except SystemExit as ending:
        return ending.code


def test_output_is_followed_through_the_end_of_an_api_with_no_byte_lost_or_doubled(cluster, other):
    seen = []
    cluster.run("web")
    cluster.print_to_console("web", b"one ")
    with new_client(other.url, cluster.url) as client, ThreadPoolExecutor(1) as thread:
        following = thread.submit(seen.extend, client.vms.logs("web", follow=True))
        wait_for(lambda: seen)
        other.stop()
        cluster.print_to_console("web", b"two")
        cluster.power_off("web")
        cluster.deliver()
        following.result()
    assert b"".join(seen) == b"one two"


def test_a_status_is_awaited_though_only_the_host_has_lost_its_api(cluster):
    seen, views = [], []
    cluster.run("build", image="debian", command=Command(argv=("make",)))
    cluster.power_off("build")
    cluster.deliver()
    with ThreadPoolExecutor(1) as thread:
        follow = cluster.client().commands.follow
        following = thread.submit(follow, "build", lambda _, data: seen.append(data), views.append)
        wait_for(lambda: len(views) > 1 or following.done())
        send_output(cluster, "build", 3)
        assert (exit_status(following.result()), seen) == (3, [b"build\n"])


@pytest.mark.parametrize("how", [how for how in FAULTS if how != "hangs"])
def test_a_host_moves_on_too(cluster, useless, how):
    urls, token = f"{useless(how)},{cluster.url}", cluster.hosts["a"].settings.host_token
    cluster.run("web")
    with closing(HttpApi(urls, token.get_secret_value(), None)) as api:
        assert api.post_output([Chunk(cluster.vm_id("web"), CONSOLE, 0, 0, 0, b"once")]) == [4]
    cluster.submit()
    cluster.tick()  # a host may fetch only what its orders name
    with closing(HttpApi(urls, token.get_secret_value(), None)) as api:
        assert b"".join(api.get_image(tick_sha256())) == tick_image()
    assert b"".join(cluster.client().vms.logs("web")) == b"once"


def test_a_login_keeps_all_addresses_and_doctor_checks_each(
    cluster, other, monkeypatch, capsys, tmp_path
):
    monkeypatch.setenv("VMQ_HOME", str(tmp_path / "home"))
    for name in ("VMQ_URL", "VMQ_TOKEN"):
        monkeypatch.delenv(name)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(cluster.tokens["admin"].encode())))
    other.stop()
    assert run(["login", f"{other.url}/, {cluster.url}"]) == 0
    assert f"{other.url} does not answer now" in capsys.readouterr().err

    run(["doctor", "--json"])
    findings = [each for each in json.loads(capsys.readouterr().out) if each["check"] == "api"]
    assert [each["level"] for each in findings] == ["ok", "warning"]
    assert other.url in findings[1]["text"]

    other.start()
    with Client(other.url) as client:  # the saved token serves for any one of them
        client.jobs.act(client.jobs.submit(JobSpec(image="tick")).id, Verb.DESTROY)
    with pytest.raises(Unreachable, match="there is no token"):
        Client(f"{other.url},http://127.0.0.1:1")


@pytest.mark.parametrize(
    "given", ["http://a,http://b", " http://a/, http://b,\r\n", "http://a http://b http://a"]
)
def test_addresses_as_people_write_them(given):
    assert split_urls(given) == ["http://a", "http://b"]


def test_a_comma_in_a_path_parts_nothing():
    assert split_urls("http://a/x,y") == ["http://a/x,y"]


@pytest.mark.parametrize(
    "given",
    ["https://a:8642,b:8642", "https://a/, b", pytest.param("http://a," * 10_000, id="many")],
)
def test_what_is_no_list_of_addresses_is_refused(given):
    with pytest.raises(Invalid):
        split_urls(given)


def test_a_worker_takes_a_list():
    table = {"name": "a", "host_token": "", "broker_url": "redis://"}
    settings = WorkerSettings(**table, api_url=["http://a/", "http://b"])
    assert settings.api_url == "http://a,http://b"
