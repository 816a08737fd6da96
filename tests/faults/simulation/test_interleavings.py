"""Faults that other systems met, each at an exact point between two messages."""

import pytest

from tests.fakes.faults import Killed
from tests.fakes.host import host_settings
from tests.faults.simulation.scenario_steps import deliver_some, deliver_up_to
from tests.lab.memory_cluster import MemoryCluster
from vmq.messaging.orders import Action
from vmq_workers.virt.hypervisor import HypervisorError

MESSAGES_OF_A_START = 6
MESSAGES_OF_A_MIGRATION = 15


@pytest.mark.parametrize("done", range(MESSAGES_OF_A_START))
def test_a_vm_runs_once_though_its_worker_is_killed_after_any_step_of_its_start(cluster, done):
    cluster.submit("web", host="a")
    assert deliver_some(cluster, done)
    cluster.hosts["a"].restart_worker()
    cluster.advance(3)

    assert (cluster.state("web"), cluster.running_on("web")) == ("running", ["a"])
    assert cluster.hosts["a"].faults.calls.count("hypervisor.start") == 1


@pytest.mark.parametrize("done", range(MESSAGES_OF_A_START))
def test_a_half_built_vm_that_is_destroyed_twice_leaves_nothing(cluster, done):
    cluster.submit("web", keep=True)
    assert deliver_some(cluster, done)
    cluster.act("web", "destroy")
    deliver_some(cluster, 2)
    cluster.act("web", "destroy")
    cluster.deliver()

    assert cluster.state("web") == "cancelled"
    cluster.assert_empty()


@pytest.mark.parametrize("done", range(MESSAGES_OF_A_MIGRATION))
def test_a_vm_that_is_destroyed_in_any_phase_of_a_migration_frees_both_hosts(cluster, done):
    cluster.run("web", image="small")
    cluster.migrate("web")
    assert deliver_some(cluster, done)
    cluster.act("web", "destroy")
    cluster.deliver()

    assert cluster.state("web") == "cancelled"
    cluster.assert_empty()


def test_a_vm_that_is_destroyed_as_a_move_begins_leaves_no_shared_disk(shared_cluster):
    shared_cluster.run("web")
    shared_cluster.migrate("web")
    shared_cluster.act("web", "destroy")
    shared_cluster.deliver()

    shared_cluster.assert_empty()


def test_a_vm_that_is_destroyed_while_its_memory_is_on_the_wire_frees_both_hosts(cluster):
    cluster.run("web", host="a")
    cluster.hosts["a"].fail("hypervisor.begin_migration", after=True, error=Killed())
    cluster.migrate("web")
    cluster.deliver()
    assert cluster.running_on("web") == ["a", "b"]

    cluster.act("web", "destroy")
    cluster.advance(2)

    assert cluster.state("web") == "cancelled"
    cluster.assert_empty()


def test_the_true_host_is_recorded_when_libvirt_raises_for_a_migration_that_worked(cluster):
    vm = cluster.run("web", host="a").vms[0].id
    source = cluster.hosts["a"]
    source.hypervisor.migration_errors[vm] = "libvirt: the connection was reset"
    source.fail("hypervisor.begin_migration", after=True, error=HypervisorError("libvirt: EOF"))
    migration = cluster.migrate("web")
    cluster.advance(15)

    assert cluster.operation(migration).state == "succeeded"
    assert cluster.running_on("web") == cluster.disks_on("web") == ["b"]
    assert cluster.job("web").vms[0].host == "b"


def test_a_guest_that_ends_on_arrival_keeps_its_disk_though_the_cancel_came_too_late(cluster):
    cluster.run("web", host="a", keep=True)
    cluster.migrate("web")
    deliver_up_to(cluster, "migrate")
    deliver_some(cluster, 1)
    cluster.cancel_migration("web")
    cluster.power_off("web")
    cluster.deliver()

    assert (cluster.state("web"), cluster.disks_on("web")) == ("stopped", ["b"])


def test_every_message_twice_and_all_again_an_hour_late_give_the_same_end(cluster):
    carried = []

    def deliver_twice():
        while message := cluster.deliver(until=lambda _: True):
            cluster.broker.messages.remove(message)
            cluster.carry(message)
            if not any(str(message) == str(earlier) for earlier in carried[-3:]):
                cluster.carry(message)
            carried.append(message)

    cluster.submit("gone")
    cluster.submit("web", keep=True, host="a")
    deliver_twice()
    for job, verb in [
        ("gone", "destroy"),
        ("web", "reboot"),
        ("web", "suspend"),
        ("web", "resume"),
    ]:
        cluster.act(job, verb)
        deliver_twice()
    cluster.migrate("web")
    deliver_twice()
    cluster.advance(3600, step_s=1800)
    cluster.broker.messages += reversed(carried)
    cluster.advance(2)

    assert (cluster.state("gone"), cluster.disks_on("gone")) == ("cancelled", [])
    assert cluster.state("web") == "running"
    assert cluster.running_on("web") == cluster.disks_on("web") == ["b"]
    assert cluster.hosts["a"].faults.calls.count("hypervisor.reboot") == 1


def test_a_heartbeat_makes_up_for_the_lost_news_that_a_guest_powered_off(cluster):
    cluster.run("web", host="a")
    cluster.power_off("web")
    cluster.hosts["a"].flush()
    cluster.broker.messages.clear()
    cluster.advance(1)

    assert cluster.state("web") == "done"


def test_a_worker_that_sends_heartbeats_but_takes_no_orders_is_noticed(cluster):
    cluster.hosts["a"].ignores_queue = True
    cluster.submit("web", host="a")
    cluster.advance(400, step_s=25)
    assert cluster.host("a").state == "down"
    assert "takes no orders" in cluster.host("a").reason

    cluster.hosts["a"].ignores_queue = False
    cluster.advance(2)
    assert (cluster.host("a").state, cluster.state("web")) == ("up", "running")


def test_a_worker_under_another_name_destroys_nothing_and_its_guests_are_strays(cluster):
    vm = cluster.run("web", host="a").vms[0].id
    renamed, machine = cluster.add_host("c"), cluster.hosts.pop("a")
    _become(machine, renamed, cluster)
    cluster.advance(100, step_s=25)

    assert cluster.host("c").strays == (vm,)
    assert (cluster.state("web"), machine.in_memory()) == ("unknown", [vm])
    assert cluster.host("c").bookable.memory_mib == 1024 - 128


def test_a_worker_against_an_empty_database_destroys_nothing(cluster):
    vm = cluster.run("web", host="a").vms[0].id
    machine = cluster.hosts.pop("a")
    with MemoryCluster(1, seed=1) as new:
        _become(machine, new.hosts["a"], new)
        new.advance(100, step_s=25)

        assert new.host("a").strays == (vm,)
        assert machine.in_memory() == [vm]
        assert new.broker.sent == []


def _become(machine, host, cluster):
    """Start the machine's worker with another host's name and credentials, and so its broker."""
    secrets = {"host_token": host.settings.host_token, "broker_url": host.settings.broker_url}
    capacity = host.settings.capacity
    machine.settings = host_settings(host.name, capacity=capacity, **secrets)
    machine.name, machine.broker = host.name, cluster.broker
    cluster.hosts[host.name] = machine
    host.close()
    machine.restart_worker()


def test_files_that_will_not_go_for_a_while_are_still_removed_and_hold_no_memory(cluster):
    cluster.run("web", host="a")
    cluster.hosts["a"].fail("hypervisor.undefine", times=5)
    cluster.act("web", "destroy")
    cluster.deliver()
    assert cluster.host("a").booked.memory_mib == 0

    cluster.advance(60, step_s=10)
    assert cluster.state("web") == "cancelled"
    cluster.assert_empty()


def test_files_that_never_go_are_reported_and_let_the_job_end(cluster):
    vm = cluster.run("web", host="a").vms[0].id
    cluster.hosts["a"].fail("hypervisor.undefine", times=1000)
    cluster.act("web", "destroy")
    cluster.advance(400, step_s=10)

    assert (cluster.state("web"), cluster.host("a").strays) == ("cancelled", (vm,))


def test_a_reservation_whose_start_fails_is_tried_again_at_once(cluster):
    cluster.submit("talk", at=cluster.time_in(60), time_s=600)
    for host in cluster.hosts.values():
        host.fail("hypervisor.start")
    cluster.advance(60, step_s=5)

    assert cluster.state("talk") == "running"
    assert [order.action for order in cluster.broker.sent].count(Action.START) == 3


def test_a_reservation_that_a_kept_disk_holds_up_says_so(cluster):
    cluster.add_project("lab", max_disk_mib=100)
    cluster.run("kept", project="lab", disk_mib=100, keep=True, time_s=10)
    cluster.submit("talk", project="lab", disk_mib=100, at=cluster.time_in(120), time_s=10)
    cluster.advance(150, step_s=25)

    assert cluster.state("kept") == "stopped"
    assert "the cap of project lab" in cluster.job("talk").reason


def test_a_group_is_suspended_without_the_vm_that_crashes_meanwhile(cluster):
    cluster.run("pair", count=2)
    cluster.act("pair", "suspend")
    cluster.crash("pair-1")
    cluster.deliver()
    assert [vm.state for vm in cluster.job("pair").vms] == ["suspended", "failed"]
    assert all(cluster.host(name).booked.cpus == 0 for name in cluster.hosts)

    cluster.act("pair", "resume")
    cluster.deliver()
    assert [vm.state for vm in cluster.job("pair").vms] == ["running", "failed"]

    cluster.power_off("pair-0")
    cluster.deliver()
    assert cluster.state("pair") == "failed"
    assert cluster.job("pair").reason.startswith("pair-1 had failed")


def test_a_group_of_which_one_cannot_resume_goes_back_and_tries_again(cluster):
    cluster.run("pair", count=2, apart=True)
    cluster.act("pair", "suspend")
    cluster.deliver()
    cluster.hosts["b"].fail("hypervisor.restore_paused")
    cluster.act("pair", "resume")
    cluster.deliver()

    assert [vm.state for vm in cluster.job("pair").vms] == ["running", "running"]
    assert [order.action for order in cluster.broker.sent].count(Action.SUSPEND) == 3
    assert [cluster.host(name).booked.disk_mib for name in "ab"] == [1, 1]
