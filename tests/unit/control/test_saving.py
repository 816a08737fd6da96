"""What the planner is told about saves, which must be what it is told in a simulation."""

import pytest

from tests.lab.memory_broker import Step
from vmq.control.planner_input.snapshots import build_snapshot
from vmq.messaging.reports import Result
from vmq.scheduling.decisions import Plan, Suspend
from vmq.scheduling.virtual.cluster import Overheads, VirtualCluster
from vmq_workers.steps import memory

VM_MIB = 128


def snapshot_of(cluster):
    with cluster.plane.read() as tx:
        return build_snapshot(tx)


def set_save_rate(cluster, mib_s):
    with cluster.plane.write() as tx:
        tx.host("a").save_mib_s = mib_s


@pytest.mark.parametrize("measured_mib_s", [None, 16])
def test_saves_queue_at_a_hosts_disk_as_they_do_in_a_simulation(make_cluster, measured_mib_s):
    cluster = make_cluster(1)
    set_save_rate(cluster, measured_mib_s)
    jobs = [cluster.run(count=count, keep=True).id for count in (3, 1)]
    now = cluster.clock.now
    virtual = VirtualCluster(snapshot_of(cluster), now, Overheads())
    virtual.apply(Plan(suspends=[Suspend(job, None) for job in jobs]))
    for job in jobs:
        cluster.act(job, "suspend")
    cluster.deliver(until=lambda message: isinstance(message, Step))

    each_s = VM_MIB / (measured_mib_s or 50)
    for snapshot in (snapshot_of(cluster), virtual.snapshot()):
        spans_s = [each.ends_at - now for each in snapshot.active if each.is_saving]
        assert spans_s == pytest.approx([3 * each_s, 4 * each_s])


@pytest.mark.parametrize(
    ("count", "known_mib_s", "learnt_mib_s"),
    [(1, 32, 8), (4, 32, 32), (4, 100, 32), (4, None, 32), (1, 4, 5.2)],
)
def test_a_host_is_not_taken_to_be_slower_for_saving_several_guests_at_once(
    make_cluster, monkeypatch, count, known_mib_s, learnt_mib_s
):
    monkeypatch.setattr(memory, "Result", lambda duration_s: Result(duration_s=16))
    cluster = make_cluster(1)
    set_save_rate(cluster, known_mib_s)
    cluster.run("web", count=count, keep=True)
    cluster.act("web", "suspend")
    cluster.deliver()
    assert cluster.state("web") == "suspended"
    assert snapshot_of(cluster).hosts[0].save_mib_s == pytest.approx(learnt_mib_s)
