from dataclasses import replace

import pytest

from tests.fakes.faults import Moment
from tests.fakes.hypervisor import HARDWARE
from vmq.messaging.orders import Action
from vmq.messaging.reports import Change, Heartbeat, Power
from vmq.model.errors import Unreachable
from vmq.model.operations import OperationKind
from vmq.model.vms import Interface, NetworkKind
from vmq.settings.hooks import HookFailed
from vmq_workers.virt.hypervisor import DomainState, HypervisorError


def test_a_first_start_reports_the_hardware_and_a_later_one_requires_it(host, vm):
    assert host.do(Action.START, vm).observed.hardware == HARDWARE
    host.do(Action.RELEASE, vm)
    exotic = replace(vm, hardware=replace(HARDWARE, cpu_model="EPYC"))
    assert "lacks the CPU model EPYC" in host.ask(Action.START, exotic, has_disks=True).error


def test_a_vm_that_has_run_never_starts_on_a_blank_disk(host, vm):
    outcome = host.ask(Action.START, vm, has_disks=True)
    assert "disk0.qcow2 is missing" in outcome.error
    assert outcome.observed.power is Power.ABSENT


def test_a_shutdown_presses_the_button_until_it_is_forced(host, vm):
    host.hypervisor.obeys_power_button = False
    host.do(OperationKind.PAUSE, host.start(vm))
    order = host.order(Action.SHUTDOWN, vm)
    assert host.run(order) is host.run(order) is None
    assert host.faults.calls.count("hypervisor.press_power_button") == 2
    outcome = host.run(replace(order, details=replace(order.details, force=True)))
    assert (outcome.error, outcome.observed.power) == (None, Power.OFF)


def test_a_guest_that_goes_down_just_before_the_button_is_no_error(host, vm):
    host.start(vm)
    host.faults.once(
        "hypervisor.press_power_button",
        Moment.BEFORE,
        lambda: host.hypervisor.end_guest(vm.id, DomainState.POWERED_OFF),
    )
    assert host.do(Action.SHUTDOWN, vm).observed.power is Power.OFF


@pytest.mark.parametrize(
    ("how", "power"),
    [
        (DomainState.POWERED_OFF, Power.OFF),
        (DomainState.CRASHED, Power.CRASHED),
        (DomainState.STOPPED, Power.CRASHED),
    ],
)
def test_how_a_guest_went_down_is_reported_at_once_and_remembered(host, vm, how, power):
    host.hypervisor.end_guest(host.start(vm).id, how)
    assert host.changes() == [power]
    host.hypervisor.restart_daemon()
    host.restart_worker()
    assert host.power(vm) is power
    assert host.do(Action.RELEASE, vm).observed.power is power
    assert host.do(Action.START, vm, has_disks=True).observed.power is Power.RUNNING


def test_a_reboot_of_the_host_crashes_its_running_guests_and_no_others(rig, host):
    running, saved = host.start(rig.vm()), host.start(rig.vm())
    host.do(Action.SUSPEND, saved)
    host.hypervisor.reboot_host()
    host.restart_worker()
    assert (host.power(running), host.power(saved)) == (Power.CRASHED, Power.SAVED)


def test_no_heartbeat_is_sent_while_libvirt_cannot_be_read(host, vm):
    host.start(vm)
    host.hypervisor.is_up = False
    with pytest.raises(Unreachable):
        host.worker.send_heartbeat()
    assert host.reports(Heartbeat) == []


def test_a_guest_that_starts_during_a_heartbeat_is_not_taken_for_crashed(host, vm):
    host.faults.once("hypervisor.list_domains", Moment.AFTER, lambda: host.start(vm))
    assert host.power(vm) is Power.RUNNING
    assert host.changes() == []


def test_a_worker_that_has_lost_its_ledger_lists_its_guests_and_leaves_them_running(host, vm):
    host.start(vm)
    host.restart_worker(lose_ledger=True)
    assert host.power(vm) is Power.RUNNING


@pytest.mark.parametrize("power", [Power.RUNNING, Power.PAUSED])
@pytest.mark.parametrize("trouble", ["full disk", "files.sync"])
def test_a_failed_save_leaves_the_guest_as_it_was(host, vm, power, trouble):
    host.do(OperationKind.PAUSE if power is Power.PAUSED else OperationKind.UNPAUSE, host.start(vm))
    if trouble == "full disk":
        host.volume.size_bytes = 0
    else:
        host.faults.once(trouble, Moment.BEFORE, OSError(28, "No space left on device"))
    outcome = host.ask(Action.SUSPEND, vm)
    assert "No space left on device" in outcome.error
    assert (outcome.observed.power, host.changes()) == (power, [])
    assert host.files_of(vm) == ["disk0.qcow2", "seed.iso"]


@pytest.mark.parametrize("moment", Moment)
def test_a_failed_resume_stays_saved_and_can_be_tried_again(host, vm, moment):
    host.do(Action.SUSPEND, host.start(vm))
    host.faults.once("hypervisor.restore_paused", moment, HypervisorError("no memory"))
    outcome = host.ask(Action.RESUME, vm)
    assert (outcome.error, outcome.observed.power) == ("no memory", Power.SAVED)
    assert host.hypervisor.guests == {}
    assert host.do(Action.RESUME, vm).observed.power is Power.RUNNING
    assert "memory" not in host.files_of(vm)


def test_a_new_address_is_reported_at_once(rig, host):
    nic = Interface("lan", NetworkKind.BRIDGE, "br0", "52:54:00:00:00:01")
    vm = host.start(rig.vm(interfaces=(nic,)))
    assert host.addresses.bridges == {nic.mac: "br0"}
    host.addresses.seen[nic.mac] = ("192.0.2.7",)
    host.worker.address_changed(nic.mac)
    host.worker.flush()
    assert [change.observed.addresses for change in host.reports(Change)] == [("192.0.2.7",)]
    host.do(Action.DESTROY, vm)
    assert host.addresses.bridges == {}


class Recorder(list):
    def run(self, facts):
        self.append(facts)


class Refuser:
    def run(self, facts):
        raise HookFailed("hook ipam failed: no address left")


def test_hooks_are_told_of_each_domain_and_whether_its_vm_lives_on(rig, vm):
    calls = Recorder()
    host = rig.host(hooks=[calls])
    for action in (Action.START, Action.SUSPEND, Action.RESUME, Action.RELEASE, Action.DESTROY):
        host.do(action, vm)
    assert [(facts["event"], facts["moving"]) for facts in calls] == [
        *[("before_create", False), ("after_destroy", True)] * 2,
        ("after_destroy", False),
    ]
    assert calls[0].items() >= {"vm": vm.name, "vm_id": vm.id, "host": "a", "user": "ada"}.items()


def test_a_failing_hook_fails_a_start_but_not_a_destruction(rig, vm):
    calls = Recorder()
    host = rig.host(hooks=[Refuser(), calls])
    assert host.ask(Action.START, vm).error == "hook ipam failed: no address left"
    assert (calls, host.hypervisor.guests) == ([], {})
    host.do(Action.DESTROY, vm)
    assert [facts["event"] for facts in calls] == ["after_destroy"]
    host.assert_empty()
