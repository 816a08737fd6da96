"""A step of a gang costs in proportion to its VMs, and a heartbeat without news next to nothing."""

import re
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest
from sqlalchemy import event

from tests.lab.memory_broker import Reports
from tests.lab.memory_cluster import MemoryCluster
from vmq.control.hosts import known_vms
from vmq.store.tables import Vm
from vmq_workers.virt.hypervisor import DomainState

VMS = 24
_READS_ROWS = re.compile(r"SELECT (jobs|vms|bookings|operations)\.(vm_)?id\b")


@pytest.fixture
def cluster():
    with MemoryCluster(4, cpus=VMS, memory="8G") as cluster:
        yield cluster


@contextmanager
def counting(cluster):
    """How often a job is reconciled, and how many statements of each sort are run."""
    counts, plane = Counter(), cluster.plane

    def reconcile(tx, job):
        counts["reconciled"] += 1
        plane.hooks.reconcile_job(tx, job)

    def note(_connection, _cursor, statement, *_):
        counts["statements"] += 1
        counts["loads"] += bool(_READS_ROWS.match(statement))

    cluster.plane = replace(plane, hooks=replace(plane.hooks, reconcile_job=reconcile))
    event.listen(plane.database.engine, "before_cursor_execute", note)
    yield counts
    event.remove(plane.database.engine, "before_cursor_execute", note)
    cluster.plane = plane


def deliver_in_rounds(cluster):
    """The hosts carry out all their orders before any report is applied, as under load."""
    while cluster.broker.messages or any(host.flush() for host in cluster.hosts.values()):
        while others := [m for m in cluster.broker.messages if not isinstance(m, Reports)]:
            cluster.broker.messages.remove(others[0])
            cluster.carry(others[0])
        for host in cluster.hosts.values():
            host.flush()
        cluster.apply_reports(*cluster.take_waiting_reports())


def end_guests(cluster, how):
    for name, host in cluster.hosts.items():
        for vm in list(host.in_memory()):
            cluster.end_guest(name, vm, how)
        host.flush()


def cost_of(cluster, step, state):
    with counting(cluster) as counts:
        step()
        deliver_in_rounds(cluster)
    assert cluster.state("gang") == state
    return counts


@pytest.mark.parametrize(
    ("end", "state"),
    [
        (lambda cluster: cluster.act("gang", "shutdown"), "done"),
        (lambda cluster: cluster.act("gang", "destroy"), "cancelled"),
        (lambda cluster: end_guests(cluster, DomainState.POWERED_OFF), "done"),
        (lambda cluster: end_guests(cluster, DomainState.CRASHED), "failed"),
    ],
)
def test_a_gang_is_loaded_and_reconciled_a_few_times_and_not_for_each_vm(cluster, end, state):
    costs = [cost_of(cluster, lambda: cluster.submit("gang", count=VMS), "running")]
    if state == "cancelled":
        costs.append(cost_of(cluster, lambda: cluster.act("gang", "pause"), "paused"))
        costs.append(cost_of(cluster, lambda: cluster.act("gang", "unpause"), "running"))
        costs.append(cost_of(cluster, lambda: cluster.act("gang", "suspend"), "suspended"))
        costs.append(cost_of(cluster, lambda: cluster.act("gang", "resume"), "running"))
    costs.append(cost_of(cluster, lambda: end(cluster), state))

    assert max(cost["reconciled"] for cost in costs) <= 5
    assert max(cost["loads"] for cost in costs) < VMS


def test_a_waiting_gang_is_destroyed_in_as_many_statements_as_a_small_one(cluster):
    costs = []
    for name, count in (("small", 2), ("large", VMS)):
        cluster.submit(name, count=count)
        with counting(cluster) as counts:
            cluster.act(name, "destroy")
        assert cluster.state(name) == "cancelled"
        costs.append(counts["statements"])
    assert costs[0] == costs[1]


def test_guests_that_power_off_together_give_their_job_a_reason(cluster):
    cluster.run("gang", count=2)
    cost_of(cluster, lambda: end_guests(cluster, DomainState.POWERED_OFF), "done")
    assert cluster.job("gang").reason.endswith("powered off")


def beat(cluster, hosts, times=1):
    for host in hosts * times:
        cluster.hosts[host].beat()
    with counting(cluster) as counts:
        cluster.apply_reports(*cluster.take_waiting_reports())
    return counts


def test_heartbeats_without_news_share_their_statements_even_while_vms_stop(cluster):
    cluster.run("gang", count=VMS)
    beat(cluster, "abcd")
    alone = beat(cluster, "a")
    assert (alone["loads"], alone["reconciled"]) == (1, 0)  # it asks only which VMs have changed
    assert beat(cluster, "abcd", times=3) == alone

    cluster.act("gang", "shutdown")
    stopping = beat(cluster, "abcd")
    assert stopping == alone + Counter(statements=1, loads=1)  # the columns of the VMs that stop


def test_a_change_to_a_vm_that_is_rolled_back_is_not_remembered(cluster):
    vm = cluster.run("web").vms[0].id
    with suppress(ZeroDivisionError), cluster.plane.write() as tx:
        tx.session.get_one(Vm, vm).is_mute = True
        assert known_vms.recall(tx, [vm])[vm].is_mute
        raise ZeroDivisionError
    with cluster.plane.write() as tx:
        assert not known_vms.recall(tx, [vm])[vm].is_mute


def test_of_a_backlog_the_newest_heartbeat_counts_in_any_order(cluster):
    cluster.run("web", host="a")
    cluster.hosts["a"].beat()
    (older,) = cluster.take_waiting_reports()
    cluster.crash("web")
    cluster.hosts["a"].flush()
    cluster.take_waiting_reports()  # the change is lost
    cluster.hosts["a"].beat()

    cluster.apply_reports(*cluster.take_waiting_reports(), older)
    cluster.deliver()
    assert cluster.state("web") == "failed"
