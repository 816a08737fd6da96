"""Several processes of one service: which are alive, which leads, and what admins see."""

from dataclasses import replace

import pytest
from msgspec import structs

from tests.lab.memory_cluster import run_now
from vmq.control.monitoring import nodes
from vmq.control.monitoring.checkup import checkup
from vmq.control.monitoring.metrics import exposition
from vmq.control.runtime.periodic_runner import PeriodicRunner, PeriodicTask
from vmq.control.runtime.presence import Presence
from vmq.control.runtime.task_monitor import Service, TaskMonitor
from vmq.messaging.processes import SILENT_AFTER_S, Process
from vmq.model.errors import NotFound, Refused
from vmq.model.units import DAY_S
from vmq.store.database import DatabaseAway, DatabaseFull


@pytest.fixture
def start(cluster):
    def start(node, service="api", pid=1, version="1.0"):
        return Process(node, service, pid, version, "0001", cluster.clock.now)

    return start


def leads(cluster, process, skew_s=0.0):
    """Give one heartbeat."""
    with replace(cluster.plane, clock=lambda: cluster.clock.now + skew_s).write() as tx:
        return nodes.note_alive(tx, process, may_lead=True).leads


def listed(cluster):
    with cluster.plane.read() as tx:
        return [(p.node, p.pid, p.is_silent, p.leads) for p in nodes.list_processes(tx)]


def findings(cluster):
    return [
        f"{each.level}: {each.text}" for each in checkup(cluster.plane) if each.check == "nodes"
    ]


def test_the_first_of_each_service_leads_for_as_long_as_it_is_heard(cluster, start):
    a, b, control = start("a"), start("b"), start("b", "control")
    assert [leads(cluster, each) for each in (a, b, control)] == [True, False, True]
    for _ in range(10):
        cluster.clock.now += SILENT_AFTER_S - 1
        assert [leads(cluster, each) for each in (b, a)] == [False, True]


def test_another_takes_over_from_a_silent_leader_which_does_not_take_it_back(cluster, start):
    a, b = start("a"), start("b")
    cluster.clock.now += 1
    assert [leads(cluster, each) for each in (a, b)] == [True, False]
    cluster.clock.now += SILENT_AFTER_S + 1
    assert leads(cluster, b)
    assert listed(cluster) == [("a", 1, True, False), ("b", 1, False, True)]
    assert findings(cluster) == ["warning: silent: api on a (for 11s)"]
    with cluster.plane.read() as tx:
        assert b'vmq_node_processes{service="api"} 1.0' in exposition(tx)

    assert [leads(cluster, each) for each in (a, b)] == [False, True]
    assert findings(cluster) == ["ok: vmq 1.0 runs on a, b"]


def test_a_leader_that_is_stopped_hands_over_at_once(cluster, start):
    with Presence(cluster.plane, "api") as presence:
        assert (presence.leads(), leads(cluster, start("b"))) == (True, False)
    assert (presence.leads(), leads(cluster, start("b"))) == (False, True)
    assert listed(cluster) == [("b", 1, False, True)]


def test_clocks_that_differ_a_little_change_no_leader_and_are_reported(cluster, start):
    a, b = start("a"), start("b")
    for _ in range(5):
        cluster.clock.now += 2
        assert (leads(cluster, a), leads(cluster, b, skew_s=5)) == (True, False)
    assert findings(cluster) == [
        "warning: clocks that are behind another node's: a (by at least 3s)"
    ]


def test_a_dead_leader_whose_clock_was_ahead_is_replaced(cluster, start):
    assert leads(cluster, start("a"), skew_s=3600)
    assert leads(cluster, start("b"))


def test_a_process_that_died_is_listed_until_it_is_restarted_or_for_a_day(cluster, start):
    first, other = start("a", pid=1), start("b", "control")
    for each in (first, other):
        leads(cluster, each)
    cluster.clock.now += SILENT_AFTER_S + 1
    leads(cluster, second := start("a", pid=2))
    assert listed(cluster) == [("a", 2, False, True), ("b", 1, True, False)]
    cluster.clock.now += DAY_S
    leads(cluster, second)
    assert listed(cluster) == [("a", 2, False, True)]


def test_only_silent_processes_are_forgotten(cluster, start):
    leads(cluster, start("a"))
    with cluster.plane.write() as tx, pytest.raises(Refused, match="no process on a is silent"):
        nodes.forget(tx, "a")
    cluster.clock.now += SILENT_AFTER_S + 1
    with cluster.plane.write() as tx:
        nodes.forget(tx, "a")
    with cluster.plane.write() as tx, pytest.raises(NotFound, match="no control node 'a'"):
        nodes.forget(tx, "a")


@pytest.mark.parametrize("newer", [{"version": "1.1"}, {"schema": "0002"}])
def test_doctor_warns_of_an_unfinished_upgrade(cluster, start, newer):
    leads(cluster, start("a"))
    leads(cluster, structs.replace(start("b"), **newer))
    assert findings(cluster) == ["warning: they run different versions of vmq"]


@pytest.mark.parametrize(("error", "has_database"), [(DatabaseAway, False), (DatabaseFull, True)])
def test_a_process_knows_when_it_lacks_the_database(cluster, monkeypatch, error, has_database):
    def fail():
        raise error("no")

    presence = Presence(cluster.plane, "api")
    presence.renew()
    with monkeypatch.context() as patch:
        patch.setattr(cluster.plane.database, "writing", fail)
        presence.renew()
    assert (presence.has_database(), presence.leads()) == (has_database, True)
    presence.renew()
    assert presence.has_database()


def test_only_the_leader_runs_exclusive_tasks_and_delays_begin_anew_after_an_outage(cluster):
    ran, standing = [], {"leads": False}
    tasks = [
        PeriodicTask("shared", lambda _: ran.append("shared")),
        PeriodicTask("exclusive", lambda _: ran.append("exclusive"), exclusive=True),
        PeriodicTask("delayed", lambda _: ran.append("delayed"), start_delay_s=10),
    ]
    monitor = TaskMonitor(cluster.plane, Service.CONTROL)
    runner = PeriodicRunner(cluster.plane, tasks, monitor, run_now, lambda: standing["leads"])

    def tick():
        ran.clear()
        runner.tick()
        cluster.clock.now += 10
        return ran

    assert tick() == ["shared"]
    standing["leads"] = True
    assert tick() == ["shared", "exclusive", "delayed"]
    runner.restart_delays()
    assert tick() == ["shared", "exclusive"]
