"""A pass that starts many jobs leaves what starting them one by one would have."""

import math
from contextlib import suppress

import pytest
from sqlalchemy import select

from tests.lab import memory_cluster
from tests.lab.memory_cluster import MemoryCluster
from vmq.control.operations.dispatch import send_outbox
from vmq.control.placement import bulk, passes
from vmq.control.placement.passes import place
from vmq.control.planner_input import snapshots
from vmq.model.jobs import Quota
from vmq.scheduling.planner import plan
from vmq.store.tables import Booking, Cluster, Event, Job, Operation, Vm


@pytest.fixture
def cluster(database_url):
    with MemoryCluster(2, database_url=database_url, cpus=32, memory="8G") as cluster:
        cluster.add_project("lab", private_cpus=2, private_memory_mib=512)
        yield cluster


def what_a_pass_would_leave(cluster, monkeypatch, least_starts):
    monkeypatch.setattr(bulk, "MIN_STARTS", least_starts)
    with suppress(InterruptedError), cluster.plane.write() as tx:
        passes.enact(tx, plan(snapshots.build_snapshot(tx), tx.now))
        through_the_orm = len(tx.outbox)
        send_outbox(tx)
        tables = (each.__table__ for each in (Cluster, Job, Vm, Booking, Operation, Event))
        rows = [tx.query(select(table).order_by(*table.primary_key)) for table in tables]
        raise InterruptedError
    return through_the_orm, (rows, tx.events, tx.orders, tx.wakes_placement)


def test_the_rows_events_and_orders_are_the_same(cluster, monkeypatch):
    blocker = cluster.run(count=2, cpus=30, apart=True)
    cluster.submit(cpus=8, count=3, user_data="#cloud-config", ssh_keys=("ssh-ed25519 A",))
    cluster.deliver()  # which gives that one a booking and a reason
    cluster.act(blocker.id, "destroy")
    with monkeypatch.context() as no_passes:
        no_passes.setattr(memory_cluster, "place", lambda _: None)
        cluster.deliver()
    cluster.submit(count=2, apart=True, keep=True, vnc=True, data_disks_mib=(5,))
    cluster.submit(project="lab", quota=Quota.PRIVATE)
    for _ in range(20):
        cluster.submit(time_s=600)

    in_bulk, left = what_a_pass_would_leave(cluster, monkeypatch, 1)
    one_by_one, expected = what_a_pass_would_leave(cluster, monkeypatch, math.inf)

    assert (in_bulk, one_by_one) == (0, 26)
    assert left == expected


def test_a_job_with_a_past_starts_among_them_on_its_own_disk(cluster):
    kept = cluster.run("kept", keep=True, host="b")
    cluster.power_off("kept")
    cluster.deliver()
    cluster.act("kept", "start")
    jobs = [kept, *(cluster.submit() for _ in range(bulk.MIN_STARTS))]
    place(cluster.plane)
    assert [order.details.has_disks for order in cluster.broker.sent[-21:]] == [False] * 20 + [True]

    cluster.deliver()
    assert {cluster.state(job.id) for job in jobs} == {"running"}
