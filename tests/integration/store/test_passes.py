"""How a pass writes its decisions, on each database."""

from contextlib import suppress

import pytest
from sqlalchemy import select

from tests.lab.memory_cluster import MemoryCluster
from vmq.control.core.detached import editing_jobs
from vmq.control.core.loading import jobs_by_id
from vmq.control.lifecycle import bookings
from vmq.control.operations import dispatch, gangs
from vmq.control.operations.kinds.prefetch import Prefetch
from vmq.control.operations.kinds.start import Start
from vmq.control.runtime.task_monitor import TaskFailed
from vmq.store.tables import Booking, Charge, Cluster, Job, Operation, Vm


@pytest.fixture
def cluster(database_url):
    with MemoryCluster(2, database_url=database_url, cpus=32, memory="8G") as cluster:
        yield cluster


def test_jobs_outside_the_session_are_stored_as_the_session_would_store_them(cluster):
    running = cluster.run(count=2, apart=True).id
    stopped = cluster.run(keep=True, host="b").id
    discarded = cluster.run(keep=True, host="b").id
    for job in (stopped, discarded):
        cluster.act(job, "shutdown")
    cluster.deliver()
    cluster.act(stopped, "start")
    new = cluster.submit(count=3, user_data="#cloud-config", data_disks_mib=(5,)).id
    fetching = cluster.submit().id
    with cluster.plane.write() as tx:
        Prefetch("a").begin(tx, tx.session.get(Job, fetching).vms[0])
    ids = [running, stopped, discarded, new, fetching]

    def edit(tx, jobs):
        gangs.suspend(tx, jobs[running])
        gangs.launch(tx, jobs[stopped], ["a"])
        bookings.free_all(tx, jobs[discarded].vms[0], "b")
        gangs.launch(tx, jobs[new], ["a", "b", "b"])
        gangs.launch(tx, jobs[fetching], ["b"])

    def detached(tx):
        with editing_jobs(tx, ids) as jobs:
            edit(tx, jobs)

    def result_of(write):
        with suppress(InterruptedError), cluster.plane.write() as tx:
            write(tx)
            tx.prepare_commit()
            tables = (each.__table__ for each in (Cluster, Job, Vm, Booking, Operation, Charge))
            rows = [tx.query(select(table).order_by(*table.primary_key)) for table in tables]
            raise InterruptedError
        return rows, tx.effects

    rows, effects = result_of(detached)
    assert len(effects.orders) == 7
    assert (rows, effects) == result_of(lambda tx: edit(tx, jobs_by_id(tx.session, ids)))


def break_the_rules(monkeypatch, name):
    begin = Start.begin

    def begin_or_raise(self, tx, vm):
        operation = begin(self, tx, vm)
        if vm.name == name:
            raise KeyError("rack")
        return operation

    monkeypatch.setattr(Start, "begin", begin_or_raise)


def break_the_order(monkeypatch, name):
    spec = dispatch._spec
    monkeypatch.setattr(dispatch, "_spec", lambda vm: {}["rack"] if vm.name == name else spec(vm))


def break_the_insert(monkeypatch, name):
    begin = Start.begin

    def begin_badly(self, tx, vm):
        operation = begin(self, tx, vm)
        if vm.name == name:
            operation.created_at = None
        return operation

    monkeypatch.setattr(Start, "begin", begin_badly)


@pytest.mark.parametrize(
    ("damage", "error"),
    [
        (break_the_rules, "KeyError: 'rack'"),
        (break_the_order, "KeyError: 'rack'"),
        (break_the_insert, "IntegrityError"),
    ],
)
def test_an_error_in_starting_one_job_holds_up_only_that_job(cluster, monkeypatch, damage, error):
    """The job at fault is first in line for the whole of host a."""
    cluster.submit("bad", count=2, cpus=16, host="a", priority=9)
    others = [cluster.submit(host="b").id for _ in range(5)]
    behind = cluster.submit(cpus=32, host="a").id
    with monkeypatch.context() as patch:
        damage(patch, "bad-1")
        with pytest.raises(TaskFailed):
            cluster.deliver()
        cluster.advance(30)
    assert {cluster.state(job) for job in (*others, behind)} == {"running"}
    bad = cluster.job("bad")
    assert (bad.state, bad.in_queue, [vm.host for vm in bad.vms]) == ("queued", True, [None, None])
    assert f"vmq could not start it, and tries again each minute: {error}" in bad.reason
    assert bad.id not in {order.vm.job_id for order in cluster.broker.sent}
    assert cluster.events("bad") == ["job bad is queued", f"job bad waits: {bad.reason}"]

    cluster.act(behind, "destroy")
    cluster.advance(40)
    assert cluster.state("bad") == "running"


def test_an_order_that_cannot_be_published_holds_up_no_other(cluster, monkeypatch):
    send = cluster.broker.send

    def send_or_raise(order, key):
        if order.vm.name == "bad":
            raise ValueError("it cannot be encoded")
        send(order, key)

    monkeypatch.setattr(cluster.broker, "send", send_or_raise)
    cluster.submit("bad")
    cluster.submit("good")
    cluster.deliver()
    assert (cluster.state("bad"), cluster.state("good")) == ("starting", "running")
