"""A restored database meets hosts that have gone on without it."""

import pytest

from tests.fakes.faults import Killed
from tests.faults.simulation.scenario_steps import (
    deliver_some,
    deliver_up_to,
    disk_of,
    write_to_disk,
)
from vmq.control.hosts import resync
from vmq.messaging.orders import Action
from vmq.model.errors import Refused


def restore(cluster, backup):
    """Return the actions that were ordered until all was at rest again."""
    before = len(cluster.broker.sent)
    cluster.restore(backup)
    cluster.advance(4)
    return {order.action for order in cluster.broker.sent[before:]}


def test_what_happened_since_the_backup_is_adopted_and_nothing_is_destroyed(cluster):
    for name in ("moved", "slept", "crashed", "gone"):
        cluster.run(name, host="a", image="small")
    cluster.submit("started", host="b")
    backup = cluster.backup()
    cluster.migrate("moved")
    cluster.act("slept", "suspend")
    cluster.crash("crashed")
    cluster.power_off("gone")
    stray = cluster.run("unknown", host="b").vms[0].id

    assert restore(cluster, backup) == set()

    for name in ("moved", "started"):
        assert (cluster.state(name), cluster.job(name).vms[0].host) == ("running", "b")
    states = [cluster.state(name) for name in ("slept", "crashed", "gone")]
    assert states == ["suspended", "failed", "done"]
    assert cluster.host("b").strays == (stray,)
    assert (cluster.host("a").booked.cpus, cluster.host("b").booked.cpus) == (0, 2)
    cluster.act("slept", "resume")
    cluster.act("crashed", "start")
    cluster.deliver()
    assert cluster.state("slept") == cluster.state("crashed") == "running"


@pytest.mark.parametrize("restarts", [False, True])
def test_the_hardware_of_a_vm_that_started_since_the_backup_is_learnt(cluster, restarts):
    cluster.submit("web", host="a")
    backup = cluster.backup()
    cluster.deliver()
    machine = cluster.job("web").vms[0].machine
    cluster.restore(backup)
    for _ in range(resync.ROUNDS):
        cluster.tick()
        for host in cluster.hosts.values():
            host.beat()
        cluster.deliver()
    if restarts:
        cluster.hosts["a"].restart_worker()
        cluster.hosts["a"].beat()
        cluster.deliver()
    assert cluster.job("web").vms[0].machine is None

    cluster.advance(4)
    assert cluster.job("web").vms[0].machine == machine is not None


def test_a_start_that_the_lost_database_ordered_cannot_make_a_second_copy(cluster):
    cluster.submit("web")
    backup = cluster.backup()
    deliver_up_to(cluster, "boot")
    (late,) = cluster.broker.messages
    cluster.broker.wipe()
    cluster.restore(backup)
    cluster.drain(late.host)
    cluster.advance(4)
    cluster.carry(late)

    assert late.host not in cluster.running_on("web")


def test_a_save_that_the_lost_database_never_finished_does_not_hide_a_dead_guest(cluster):
    cluster.run("web", host="a")
    backup = cluster.backup()
    cluster.hosts["a"].fail("hypervisor.save", error=Killed())
    cluster.act("web", "suspend")
    cluster.deliver()
    cluster.hosts["a"].cut_power()
    cluster.hosts["a"].power_on()

    restore(cluster, backup)

    assert cluster.state("web") == "failed"


def test_heartbeats_from_before_the_restore_do_not_end_the_recovery(cluster):
    cluster.submit("web", host="a")
    backup = cluster.backup()
    for host in cluster.hosts.values():
        host.beat()
    stale = cluster.broker.messages[-2:]
    cluster.deliver()
    cluster.restore(backup)
    for message in stale:
        cluster.carry(message)
    for _ in range(3):
        cluster.tick()

    with pytest.raises(Refused, match="restored from a backup"):
        cluster.act("web", "destroy")


@pytest.mark.parametrize("done", range(12))
def test_a_move_that_a_restore_cuts_short_keeps_the_true_disk(cluster, done):
    cluster.run("web", keep=True, host="a", image="small")
    backup = cluster.backup()
    cluster.migrate("web", "b")
    cluster.deliver()
    write_to_disk(cluster, "web", b"a thesis")
    cluster.act("web", "shutdown")
    cluster.advance(2)
    cluster.migrate("web", "a")
    deliver_some(cluster, done)
    cluster.broker.wipe()

    assert Action.DESTROY not in restore(cluster, backup)
    assert cluster.state("web") == "stopped"
    assert b"a thesis" in disk_of(cluster, "web")


def test_nothing_is_placed_or_timed_out_until_the_last_host_is_fenced(cluster):
    cluster.run("short", host="a", time_s=60)
    cluster.run("lost", host="b")
    backup = cluster.backup()
    cluster.hosts["b"].cut_power()
    cluster.restore(backup)
    cluster.submit("new")
    cluster.advance(120, step_s=30)
    assert [cluster.state(name) for name in ("short", "lost", "new")] == [
        "running",
        "unknown",
        "queued",
    ]

    cluster.fence("b")
    cluster.advance(5)
    states = [cluster.state(name) for name in ("short", "lost", "new")]
    assert states == ["done", "failed", "running"]


def test_a_job_on_a_host_that_is_fenced_is_unknown_until_the_recovery_is_over(cluster):
    cluster.run("lost", host="b", time_s=600)
    cluster.hosts["b"].cut_power()
    cluster.restore(cluster.backup())
    cluster.fence("b")
    cluster.extend("lost", 60)
    job = cluster.job("lost")
    assert (job.state, job.vms[0].state) == ("unknown", "unknown")
    cluster.advance(3)
    assert cluster.state("lost") == "failed"


def test_a_job_stays_suspended_on_a_host_that_is_fenced_during_the_recovery(cluster):
    cluster.run("web", host="b")
    cluster.act("web", "suspend")
    cluster.deliver()
    cluster.hosts["b"].cut_power()
    cluster.restore(cluster.backup())
    cluster.fence("b")
    cluster.advance(3)
    cluster.act("web", "resume")
    cluster.hosts["b"].power_on()
    cluster.advance(2)

    assert cluster.running_on("web") == ["b"]


@pytest.mark.parametrize(
    ("verb", "undoing"), [("shutdown", "start"), ("suspend", "resume"), ("pause", "unpause")]
)
@pytest.mark.parametrize("since", ["destroyed", "moved"])
def test_a_job_fails_if_its_fenced_host_returns_without_it(cluster, verb, undoing, since):
    vm = cluster.run("web", keep=True, host="a", image="small").vms[0].id
    cluster.act("web", verb)
    cluster.advance(2)
    backup = cluster.backup()
    cluster.act("web", undoing)
    cluster.advance(2)
    if since == "destroyed":
        cluster.act("web", "destroy")
    else:
        cluster.migrate("web", "b")
        cluster.deliver()
        cluster.power_off("web")
    cluster.advance(2)
    cluster.hosts["a"].cut_power()
    cluster.restore(backup)
    cluster.fence("a")
    cluster.advance(3)

    cluster.hosts["a"].power_on()
    cluster.advance(3)

    job, is_on_b = cluster.job("web"), since == "moved"
    assert (job.state, cluster.host("a").booked.disk_mib) == ("failed", 0)
    assert job.reason.startswith("host a is back without web")
    assert job.reason.endswith(f"the stray {vm} on host b") == is_on_b
    assert cluster.disks_on("web") == ["b"] * is_on_b


def test_a_group_starts_though_a_fenced_host_had_not_yet_made_the_disk_of_one_vm(cluster):
    cluster.hosts["a"].ignores_queue = True
    cluster.submit("pair", count=2, apart=True, keep=True, requeue=True)
    cluster.deliver()
    cluster.hosts["a"].cut_power()
    cluster.restore(cluster.backup())
    cluster.fence("a")
    cluster.advance(5)

    cluster.hosts["a"].ignores_queue = False
    cluster.hosts["a"].power_on()
    cluster.advance(5)

    assert [vm.state for vm in cluster.job("pair").vms] == ["running", "running"]


def test_the_time_since_the_backup_does_not_count_against_a_job(cluster):
    cluster.run("web", time_s=100)
    cluster.tick()
    backup = cluster.backup()
    cluster.extend("web", 1000)
    cluster.advance(500, step_s=250)

    assert restore(cluster, backup) == set()
    assert cluster.state("web") == "running"


def test_ids_macs_and_orders_are_new_each_time_that_one_backup_is_restored(cluster):
    cluster.run("web")
    cluster.tick()
    backup = cluster.backup()
    issued = []
    for verb, state in [("pause", "paused"), ("unpause", "running"), ("pause", "paused")]:
        issued.append(cluster.submit(cpus=4, count=2))
        cluster.act("web", verb)
        cluster.advance(2)
        assert cluster.state("web") == state
        restore(cluster, backup)

    assert len({job.id for job in issued}) == len({job.vms[0].macs for job in issued}) == 3
