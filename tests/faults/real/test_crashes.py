"""Each process of a real cluster on PostgreSQL is killed in mid-operation.

The supervisor of `vmq up` brings it back, as systemd would. Nobody else does anything.
"""

from contextlib import ExitStack, contextmanager

import psutil
import pytest
import redis

from tests.faults.real.barriers import Barriers
from tests.lab.cluster import local_cluster
from tests.lab.linux_guest import linux_image
from tests.lab.postgres import postgres_server
from tests.lab.waiting import wait_for
from vmq.client import Verb
from vmq.local.home import Home
from vmq.settings.loading import read_table

HOSTS = ("host1", "host2")
SMALL = {"memory_mib": 4, "networks": ()}
SLOW_MIB_S, FAST_MIB_S = 1, 10_000


@pytest.fixture(scope="module")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(scope="module")
def barriers(tmp_path_factory):
    return Barriers(tmp_path_factory.mktemp("barriers"))


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory, postgres, barriers):
    timing = {"resend": "2s", "host_timeout": "5m"}
    with local_cluster(
        tmp_path_factory.mktemp("home"),
        control={"database_url": postgres.new_database(), "timing": timing},
        worker={"hooks": {"before_create": [barriers.hook]}},
        hosts=len(HOSTS),
        host_cpus=8,
        host_memory="256M",
    ) as cluster:
        cluster.submit("bystander", host="host1", **SMALL)
        cluster.wait_for_more_counts("bystander")
        yield cluster


@pytest.fixture
def cluster(running_cluster):
    """After each test: the bystander never noticed, and no log has a traceback."""
    cluster = running_cluster
    logs = {log: log.stat().st_size for log in cluster.home.glob("logs/*.log")}
    yield cluster
    for job in cluster.client.with_retries(cluster.client.jobs.list):
        if job.name != "bystander":
            cluster.client.jobs.act(job.id, Verb.DESTROY)
            cluster.wait_for_state(job.id, "cancelled")
    assert_runs_once(cluster, "bystander")
    assert len(cluster.guest_pids()) == 1
    for log, start in logs.items():
        assert b"Traceback" not in log.read_bytes()[start:], log.read_bytes()[start:].decode()


@contextmanager
def dead(cluster, role, host=None):
    """SIGKILL a process, and keep the supervisor from replacing it until the block ends."""
    (victim,) = map(psutil.Process, cluster.pids(role, host))
    supervisor = victim.parent()
    supervisor.suspend()
    try:
        victim.kill()
        wait_for(lambda: victim.status() == psutil.STATUS_ZOMBIE)
        yield
    finally:
        supervisor.resume()
    wait_for(lambda: set(cluster.pids(role, host)) - {victim.pid}, f"a new {role}")
    cluster.client.with_retries(cluster.client.about)


def guests_of(cluster, job):
    """The QEMU processes of a job's one VM, by host."""
    home, name = Home(cluster.home), f"vmq-{job.vms[0].id}"
    return {host: found for host in HOSTS if (found := home.daemon(host).guests(name))}


def assert_runs_once(cluster, name):
    """It runs where vmq says and nowhere else, and has never booted a second time."""
    job = cluster.wait_for_state(name, "running")
    assert list(guests_of(cluster, job)) == [job.vms[0].host]
    cluster.assert_count_goes_on(name)
    return job


def broker_of(cluster):
    return redis.Redis.from_url(read_table(cluster.home / "generated/control.toml")["broker_url"])


@pytest.mark.parametrize(
    ("role", "host"),
    [
        *((role, None) for role in ("api", "control", "beat", "redis")),
        *((role, "host1") for role in ("worker", "libvirtd")),
    ],
)
def test_a_start_outlives_a_kill(cluster, barriers, role, host):
    with barriers.closed("web"):
        job = cluster.submit("web", host="host1", **SMALL)
        barriers.wait_until_held("web")
        with dead(cluster, role, host):
            barriers.open("web")
            if host is None:
                wait_for(lambda: guests_of(cluster, job), "the host to go on alone")
    assert_runs_once(cluster, "web")


@pytest.mark.parametrize("role", ["worker", "libvirtd"])
def test_a_resumption_outlives_a_kill(cluster, barriers, role):
    cluster.submit("web", host="host2", **SMALL)
    cluster.wait_for_more_counts("web")
    cluster.client.jobs.act("web", Verb.SUSPEND)
    cluster.wait_for_state("web", "suspended")
    with barriers.closed("web"):
        cluster.client.jobs.act("web", Verb.RESUME)
        barriers.wait_until_held("web")
        with dead(cluster, role, "host2"):
            barriers.open("web")
    assert_runs_once(cluster, "web")


@pytest.mark.slow
def test_a_guest_outlives_kills_during_its_migration(cluster):
    cluster.client.images.upload("linux", [linux_image().read_bytes()])
    job = cluster.submit("web", image="linux", memory_mib=128, networks=())
    cluster.wait_for_more_counts("web")

    @contextmanager
    def domain(host):
        with cluster.libvirt(host) as connection:
            yield connection.lookupByUUIDString(job.vms[0].id)

    def begin():
        source = cluster.client.jobs.get("web").vms[0].host
        with domain(source) as guest:
            guest.migrateSetMaxSpeed(SLOW_MIB_S)
            operation = cluster.client.vms.migrate("web")
            wait_for(lambda: guest.jobStats().get("memory_processed"), "memory to move")
        return source, operation

    source, operation = begin()
    with dead(cluster, "control"), dead(cluster, "worker", source), domain(source) as guest:
        guest.migrateSetMaxSpeed(FAST_MIB_S)
        wait_for(lambda: source not in guests_of(cluster, job), "the guest to leave unattended")
    cluster.client.operations.wait(operation.id)
    assert assert_runs_once(cluster, "web").vms[0].host != source

    source, operation = begin()
    with dead(cluster, "libvirtd", source):
        pass
    wait_for(lambda: cluster.client.operations.get(operation.id).state != "pending")
    assert cluster.client.operations.get(operation.id).state == "failed"
    assert assert_runs_once(cluster, "web").vms[0].host == source


def test_idle_workers_take_work_after_redis_restarts(cluster):
    services = cluster.pids("worker") + cluster.pids("control") + cluster.pids("beat")
    with dead(cluster, "redis"):
        cluster.submit("web", host="host2", **SMALL)
    assert_runs_once(cluster, "web")
    with broker_of(cluster) as broker:
        assert {f"vmq-host.{host}" for host in HOSTS} <= set(broker.acl_users())
    assert cluster.pids("worker") + cluster.pids("control") + cluster.pids("beat") == services


def test_a_guest_that_powers_off_while_redis_is_down_is_reported_afterwards(cluster):
    job = cluster.submit("web", host="host2", **SMALL)
    cluster.wait_for_more_counts("web")
    cluster.wait_for_state("web", "running")
    with dead(cluster, "redis"):
        with cluster.libvirt("host2") as connection:
            connection.lookupByUUIDString(job.vms[0].id).shutdown()
        wait_for(lambda: not guests_of(cluster, job), "the guest to power off")
        assert cluster.client.jobs.get(job.id).state == "running"
    cluster.wait_for_state(job.id, "done")


def test_a_flush_of_redis_loses_no_work(cluster, barriers):
    """It takes an order that waits in a queue, and the report of another."""
    (worker,), (control,) = (
        map(psutil.Process, pids)
        for pids in (cluster.pids("worker", "host2"), cluster.pids("control"))
    )
    with broker_of(cluster) as broker, barriers.closed("booted"), ExitStack() as resume_later:
        booted = cluster.submit("booted", host="host1", **SMALL)
        barriers.wait_until_held("booted")
        worker.suspend()
        resume_later.callback(worker.resume)
        cluster.submit("ordered", host="host2", **SMALL)
        wait_for(lambda: broker.llen("host.host2"), "an order to wait")
        control.suspend()
        resume_later.callback(control.resume)
        barriers.open("booted")
        wait_for(lambda: guests_of(cluster, booted) and broker.llen("reports"), "a report to wait")
        broker.flushall()
    for name in ("booted", "ordered"):
        assert_runs_once(cluster, name)


def test_work_goes_on_after_postgresql_crashes(cluster, barriers, postgres):
    services, log = cluster.pids(), cluster.home / "logs/control.log"
    with barriers.closed("web"):
        job = cluster.submit("web", host="host2", **SMALL)
        barriers.wait_until_held("web")
        postgres.stop()
    try:
        wait_for(lambda: guests_of(cluster, job), "the host to go on alone")
        wait_for(lambda: "cannot use the database" in log.read_text())
        assert "cannot use the database" in cluster.refused("list")
    finally:
        postgres.start()
    assert_runs_once(cluster, "web")
    assert cluster.pids() == services


def test_two_beats_and_two_control_workers_book_no_room_twice(cluster):
    settings = cluster.home / "generated/control.toml"
    with ExitStack() as stack:
        for role in ("beat", "control"):
            log = stack.enter_context((cluster.home / f"logs/second-{role}.log").open("w"))
            second = cluster.start(role, "--config", settings, stdout=log, stderr=log)
            stack.enter_context(second)
            stack.callback(second.kill)
        second_log = cluster.home / "logs/second-control.log"
        wait_for(lambda: "ready" in second_log.read_text(), "the second control worker")

        jobs = [cluster.submit(host="host2", cpus=4, **SMALL) for _ in range(6)]
        while waiting := [job for job in cluster.client.jobs.list() if job.name != "bystander"]:
            assert cluster.client.hosts.get("host2").booked.cpus <= 8
            assert len(cluster.domains("host2")) <= 2
            assert_runs_once(cluster, waiting[0].id)
            cluster.client.jobs.act(waiting[0].id, Verb.SHUTDOWN)
            cluster.wait_for_state(waiting[0].id, "done")
    for job in jobs:
        states = [event.state for event in cluster.client.reports.events(job.id)]
        assert (states.count("starting"), states.count("done")) == (1, 1)
    assert "vmq.control.core.effects" in second_log.read_text(), "it did some of the work"
    assert "Traceback" not in second_log.read_text()
