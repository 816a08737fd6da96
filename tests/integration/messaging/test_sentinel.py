"""Redis under real Sentinels, with TLS, passwords and hosts' users."""

import sys
from contextlib import ExitStack
from dataclasses import replace
from random import SystemRandom

import pytest

from tests.integration.messaging import probe
from tests.integration.messaging.test_broker_urls import read
from tests.lab.memory_cluster import MemoryCluster
from tests.lab.process import Process
from tests.lab.sentinel import MASTER_NAME, PASSWORD, sentinels
from tests.lab.waiting import wait_for
from vmq.control.hosts import admin, broker_users
from vmq.control.runtime.broker import CeleryBroker
from vmq.messaging.backlog import backlog
from vmq.messaging.calls import TaskCall
from vmq.messaging.celery_app import make_publisher
from vmq.messaging.celery_internals.queues import pooled_redis
from vmq.messaging.publisher import publish
from vmq.messaging.queues import REPORTS_QUEUE, REPORTS_TASK, host_queue
from vmq.messaging.sentinel import MasterFinder, SentinelUrl
from vmq.messaging.sentinel_checks import check_sentinels
from vmq.model.errors import Unreachable
from vmq.settings.worker import WorkerSettings


@pytest.fixture
def site(tmp_path):
    with sentinels(tmp_path) as site:
        yield site


@pytest.fixture(scope="module")
def steady_site(tmp_path_factory):
    """For tests that stop nothing."""
    with sentinels(tmp_path_factory.mktemp("sentinels")) as site:
        yield site


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def has_published(app, call):
    try:
        publish(app, call)
    except Unreachable:
        return False
    return True


def texts(url):
    return [finding.text for finding in check_sentinels(url, confines_hosts=True)]


def test_all_follow_the_new_master_when_the_old_and_a_sentinel_are_dead(site, stack, lab, tmp_path):
    url = read(site.url())
    control = stack.enter_context(make_publisher(url))
    broker = CeleryBroker(control, url, confines_hosts=True)
    plane = replace(
        stack.enter_context(MemoryCluster(0)).plane, broker=broker, random=SystemRandom()
    )
    issued = read(admin.add(plane, None, "a").broker_url, WorkerSettings)
    assert PASSWORD not in issued
    host = stack.enter_context(make_publisher(issued))
    command = (sys.executable, "-m", probe.__name__, "embedded", url, lab.url)
    worker = Process(command, tmp_path / "log")
    stack.callback(worker.kill)

    def report_arrives(text):
        wait_for(lambda: has_published(host, TaskCall(REPORTS_TASK, REPORTS_QUEUE, (text,))))
        wait_for(lambda: f"{REPORTS_TASK} {text}" in lab.ran(), f"the report {text}")

    report_arrives("before")
    site.master.kill()
    site.sentinels[0].kill()
    site.fail_over()
    with pytest.raises(Unreachable, match="invalid username-password"):
        backlog(host, host_queue("a"))  # Redis does not replicate users
    broker_users.add_missing(plane)
    site.master.client.lpush(REPORTS_QUEUE, "not JSON")
    report_arrives("after")
    with pytest.raises(Unreachable, match="permissions"):
        backlog(host, host_queue("b"))
    assert "not a plain report" in worker.log.read_text()
    assert "Traceback" not in worker.log.read_text()
    assert f"cannot ask 127.0.0.1:{site.sentinels[0].port}" in texts(url)[0]


@pytest.mark.slow
def test_a_publisher_leaves_a_master_that_has_become_a_replica(site, stack):
    app = stack.enter_context(make_publisher(site.url()))
    publish(app, call := TaskCall("first", probe.QUEUE))
    site.fail_over()
    site.replica.client.replicaof("127.0.0.1", site.master.port)  # without closing connections
    site.master.client.delete(probe.QUEUE)
    wait_for(lambda: has_published(app, call))
    assert site.master.client.llen(probe.QUEUE) == 1


def test_a_plain_url_connects_again_after_a_read_only_answer(lab):
    """So a name or a balancer can lead it to the new master."""
    with pooled_redis(lab.app) as redis:
        before = redis.client_id()
    lab.client.replicaof("127.0.0.1", lab.client.get_connection_kwargs()["port"])
    with pytest.raises(Unreachable, match="read only"):
        publish(lab.app, TaskCall("first", probe.QUEUE))
    with pooled_redis(lab.app) as redis:
        assert redis.client_id() != before


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("master_name=vmq", "master_name=other", "no Sentinel knows a master of other .*No such"),
        ("password=asking", "password=hunter2", "no Sentinel knows .*invalid username-password"),
        (f":{PASSWORD}@", ":hunter2@", "invalid username-password"),
        ("ssl_ca_certs", "unused", "name the CA that signed its certificate"),
    ],
)
def test_a_mistake_in_the_url_is_named(steady_site, right, wrong, cause):
    url = steady_site.url().replace(right, wrong)
    with make_publisher(url) as app, pytest.raises(Unreachable, match=cause) as caught:
        backlog(app, probe.QUEUE)
    assert "hunter2" not in str(caught.value)


def test_a_sentinel_that_has_failed_is_asked_last(steady_site, monkeypatch):
    url = SentinelUrl.parse(steady_site.url())
    asked, connect = [], SentinelUrl.connect

    def refuse_the_first(self, address):
        asked.append(url.addresses.index(address))
        client = connect(self, address)
        if not asked[-1]:
            client.connection_pool.connection_kwargs["password"] = "wrong"
        return client

    monkeypatch.setattr(SentinelUrl, "connect", refuse_the_first)
    finder = MasterFinder(url)
    masters = {finder.discover_master(MASTER_NAME) for _ in range(3)}
    assert (masters, asked) == ({("127.0.0.1", steady_site.master.port)}, [0, 1, 1, 1])


@pytest.mark.slow
def test_a_sentinel_without_a_quorum_is_believed_only_if_no_other_answers(site):
    finder, stale = MasterFinder(SentinelUrl.parse(site.url())), site.sentinels[0].client
    stale.sentinel_remove(MASTER_NAME)
    stale.sentinel_monitor(MASTER_NAME, "127.0.0.1", site.replica.port, 2)
    assert finder.discover_master(MASTER_NAME) == ("127.0.0.1", site.master.port)
    for other in site.sentinels[1:]:
        other.kill()
    assert finder.discover_master(MASTER_NAME) == ("127.0.0.1", site.replica.port)


def test_doctor_says_what_would_prevent_or_delay_a_failover(site):
    def tell_all(name, value):
        for each in site.sentinels:
            each.client.sentinel_set(MASTER_NAME, name, value)

    url = site.url()
    assert texts(url) == ["a dead master is noticed only after 1h"]
    tell_all("down-after-milliseconds", 10_000)
    wait_for(lambda: texts(url) == [f"3 Sentinels watch the master 127.0.0.1:{site.master.port}"])
    assert texts(site.url(f"sentinel_password={PASSWORD}")) == [
        "each host is given a login that may reconfigure the Sentinels"
    ]
    assert "names one Sentinel" in texts(url.replace(url[url.index(",") : url.index("/0")], ""))[0]
    site.replica.kill()
    site.sentinels[2].kill()
    wait_for(
        lambda: (
            texts(url)[1:]
            == [
                "no replica could take the master's place",
                "a failover takes 2 of the Sentinels, which are down to 2",
            ]
        )
    )
