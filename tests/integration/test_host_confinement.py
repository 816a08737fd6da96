"""What a host can do with its own credentials, on a real Redis under a real control worker.

The test plays the host `a`. The host `host1` has a real worker.
"""

import base64
import itertools
import json
import pickle
import time
from contextlib import closing

import pytest
import redis

from tests.fakes.orders import make_order, make_vm
from tests.lab.cluster import local_cluster
from tests.lab.waiting import wait_for
from vmq.messaging.envelopes import seal, signing_key
from vmq.messaging.orders import Action
from vmq.messaging.queues import PLACE_TASK, REPORTS_TASK, step_task
from vmq.messaging.reports import SERIAL_BITS, Heartbeat
from vmq.model.hosts import Capabilities, Capacity
from vmq.model.vms import ImageFormat, ImageRef
from vmq.settings.loading import read_table

MARK = "planted"
CALLBACK = {"task": MARK, "args": [], "kwargs": {}, "options": {"queue": MARK}}


class Rogue:
    def __init__(self, cluster, name):
        credentials = cluster.client.hosts.add(name)
        self.name, self.key = name, signing_key(credentials.host_token)
        self.redis = redis.Redis.from_url(credentials.broker_url)
        self._cluster = cluster
        self._serials = itertools.count(1 << (SERIAL_BITS + 31))

    def close(self):
        self.redis.close()

    def heartbeat(self, name, label):
        beat = Heartbeat(
            serial=next(self._serials),
            sent_at=time.time(),
            capacity=Capacity(cpus=1, memory_mib=1, disk_mib=1),
            capabilities=Capabilities(labels={"said": label}),
        )
        return seal(name, self.key, [beat])

    def report(self, raw):
        self.redis.lpush("reports", raw)

    def be_heard(self):
        """Return once the control worker has applied a proper report, sent after all others."""
        label = str(next(self._serials))
        self.report(message([self.heartbeat(self.name, label)]))
        hosts = self._cluster.client.hosts
        wait_for(lambda: hosts.get(self.name).labels.get("said") == label, "a's heartbeat")


def message(arguments, *, canvas=None, content_type="application/json", body=None, **headers):
    """A Celery message as it lies in Redis."""
    body = body or json.dumps([arguments, {}, canvas or {}]).encode()
    delivery = {"exchange": "", "routing_key": "control"}
    return json.dumps(
        {
            "body": base64.b64encode(body).decode(),
            "content-type": content_type,
            "content-encoding": "utf-8",
            "headers": {"task": REPORTS_TASK, "id": MARK} | headers,
            "properties": {"body_encoding": "base64", "delivery_tag": MARK}
            | {"delivery_info": delivery},
        }
    )


def log_of(cluster, name):
    return (cluster.home / f"logs/{name}.log").read_text()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    settings = {"timing": {"host_timeout": "10m"}}
    with local_cluster(tmp_path_factory.mktemp("home"), driver="test", control=settings) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def a(cluster):
    with closing(Rogue(cluster, "a")) as rogue:
        rogue.be_heard()
        cluster.client.hosts.drain("a")
        yield rogue


@pytest.fixture(scope="module")
def admin(cluster):
    with redis.Redis.from_url(
        read_table(cluster.home / "generated/control.toml")["broker_url"]
    ) as r:
        yield r


@pytest.mark.parametrize(
    "command",
    [
        *(f"{verb} {queue}" for queue in ("host.host1", "control") for verb in ("RPOP", "LLEN")),
        *(f"{end}PUSH {queue} order" for end in "LR" for queue in ("host.host1", "control")),
        "RPUSH reports first",
        "BRPOP host.a host.host1 1",
        "LRANGE host.host1 0 -1",
        "RPOPLPUSH host.a host.host1",
        "SADD _kombu.binding.host.host1 host.a",
        *("RPOP reports", "BRPOP reports 1", "LRANGE reports 0 -1", "LTRIM reports 1 0"),
        *("DEL reports", "EXPIRE reports 1", "RENAME reports host.a"),
        *("SADD reports spoilt", "SADD host.a spoilt", "LPUSH _kombu.binding.reports spoilt"),
        *("KEYS *", "SCAN 0", "FLUSHALL", "MONITOR", "CONFIG GET *", "CLIENT LIST", "SHUTDOWN"),
        *("ACL LIST", "ACL SETUSER vmq-host.a +@all", "EVAL return 0", "PSUBSCRIBE *"),
        "PUBLISH /0.celery.pidbox shutdown",
    ],
)
def test_redis_refuses_a_host_all_that_is_not_its_own_business(a, command):
    with pytest.raises(redis.exceptions.NoPermissionError):
        a.redis.execute_command(*command.split())


def test_a_host_may_use_its_own_queue(a):
    a.redis.lpush("host.a", "step")
    assert a.redis.rpop("host.a") == b"step"


def test_new_credentials_end_the_connections_of_the_old(cluster):
    with closing(Rogue(cluster, "stolen")) as thief:
        assert thief.redis.llen("host.stolen") == 0
        cluster.client.hosts.renew("stolen")
        with pytest.raises(redis.ConnectionError):
            thief.redis.llen("host.stolen")


def test_a_report_in_the_name_of_another_host_changes_nothing(cluster, a):
    cluster.submit("web", host="host1")
    before = cluster.wait_for_state("web", "running")
    a.report(message([a.heartbeat("host1", "forged")]))
    wait_for(lambda: "not signed with the key of a host 'host1'" in log_of(cluster, "control"))
    assert "said" not in cluster.client.hosts.get("host1").labels
    assert cluster.client.jobs.get("web").revision == before.revision


def test_no_report_makes_the_control_worker_publish_or_run_anything_else(a, admin):
    def sealed():
        return [a.heartbeat("a", "with extras")]

    with admin.pubsub(ignore_subscribe_messages=True) as events:
        events.psubscribe("*")
        for part in ("callbacks", "errbacks", "chain"):
            a.report(message(sealed(), canvas={part: [CALLBACK]}))
            a.report(message(sealed(), **{part: [CALLBACK]}))
            a.report(message([], **{part: [CALLBACK]}))
        a.report(message(sealed(), canvas={"chord": CALLBACK}))
        for task in (PLACE_TASK, "celery.chain", step_task("boot")):
            a.report(message([], task=task))
        a.be_heard()
        admin.publish("end", "{}")
        published = itertools.takewhile(lambda each: each["channel"] != b"end", events.listen())
        bodies = [base64.b64decode(json.loads(each["data"])["body"]) for each in published]
    assert [body for body in bodies if MARK.encode() in body] == []
    assert admin.keys(f"*{MARK}*") == []


class Trap:
    """Makes a file when it is unpickled."""

    def __init__(self, path):
        self._path = path

    def __reduce__(self):
        return open, (str(self._path), "w")


def test_junk_is_dropped_and_the_control_worker_goes_on(cluster, a, tmp_path):
    worker = cluster.pids("control")
    pickled = pickle.dumps(([Trap(tmp_path / "sprung")], {}, {}))
    for junk in (
        *(b"", b"\xff\x00", b"not json", b"null", b"[]", b"{}", b"[" * 100_000, pickled),
        b'{"__type__": "unheard of", "__value__": 1}',
        message([], body=pickled, content_type="application/x-python-serialize"),
        message([], body=b"not json"),
        message([1]),
        message(["no envelope"]),
        message(["no envelope"], eta="never", expires=[], timelimit=7, compression="none"),
        message(["no envelope"], task=[]),
    ):
        a.report(junk)
    a.be_heard()
    assert cluster.pids("control") == worker
    assert not (tmp_path / "sprung").exists()
    assert "Traceback" not in log_of(cluster, "control")


def test_a_host_drops_an_order_that_is_signed_with_the_key_of_another(cluster, a, admin):
    """Even one that reaches its queue, as it could with `confine_hosts = false`."""
    image = ImageRef(sha256="0" * 64, format=ImageFormat.RAW, size_bytes=1)
    order = make_order("host1", 1, Action.START, vm := make_vm(image))
    admin.lpush("host.host1", message([seal("host1", a.key, order)], task=step_task("make_disks")))
    wait_for(lambda: "not signed with this host's key" in log_of(cluster, "worker-host1"))
    assert not (cluster.state_dir("host1") / "vms" / vm.id).exists()
