"""A VM goes to another host, live or as files."""

from dataclasses import replace

import pytest

from tests.fakes.faults import Killed, Moment
from tests.fakes.files import Volume
from vmq.messaging.orders import Action, SentFile
from vmq.messaging.reports import Power, Progress
from vmq.model.operations import OperationKind
from vmq.model.units import HOUR_S
from vmq_workers.orders.chain import ChainAction
from vmq_workers.virt.hypervisor import DomainState


def migration(host, other, vm, **details):
    target = other.do(Action.PREPARE_MIGRATION, vm, **details).result.target
    return host.order(Action.MIGRATE, vm, target=target, **details)


def kill_during_migration(host, order):
    host.faults.once("publisher.publish", Moment.BEFORE, Killed())
    with pytest.raises(Killed):
        host.run(order)
    host.restart_worker()


@pytest.mark.parametrize("power", [Power.RUNNING, Power.PAUSED])
def test_a_guest_migrates_as_it_is_with_progress_each_second(host, other, vm, power):
    host.do(OperationKind.PAUSE if power is Power.PAUSED else OperationKind.UNPAUSE, host.start(vm))
    assert host.run(migration(host, other, vm)).observed.power is Power.OFF
    assert other.do(Action.CONFIRM_MIGRATION, vm).observed.power is power
    assert [round(report.fraction, 1) for report in host.reports(Progress)] == [0, 0.4, 0.8]
    assert host.changes() == other.changes() == []


def test_a_restarted_worker_waits_for_the_migration_that_it_began(host, other, vm):
    order = migration(host, other, host.start(vm))
    kill_during_migration(host, order)
    assert (host.power(vm), other.power(vm)) == (Power.RUNNING, Power.OFF)
    assert host.run(order).error is None
    assert host.faults.calls.count("hypervisor.begin_migration") == 1


@pytest.mark.parametrize(
    ("action", "power"), [(Action.ABORT_MIGRATION, Power.RUNNING), (Action.RELEASE, Power.OFF)]
)
def test_a_higher_order_on_the_source_ends_a_migration(host, other, vm, action, power):
    kill_during_migration(host, migration(host, other, host.start(vm)))
    assert host.do(action, vm).observed.power is power
    assert other.do(Action.CONFIRM_MIGRATION, vm).observed.power is Power.OFF
    assert other.changes() == []


def test_a_confirmation_waits_until_the_guest_has_arrived(host, other, vm):
    kill_during_migration(host, migration(host, other, host.start(vm)))
    assert other.do(Action.CONFIRM_MIGRATION, vm).observed.power is Power.RUNNING


def test_a_failed_migration_says_why_and_leaves_the_guest_running(host, other, vm):
    order = migration(host, other, host.start(vm))
    other.volume.size_bytes = 0
    outcome = host.run(order)
    assert "No space left on device" in outcome.error
    assert outcome.observed.power is Power.RUNNING


@pytest.mark.parametrize(("memory_mib", "span"), [(16, "12m"), (16 * 1024 - 1, "42m")])
def test_a_migration_has_time_for_what_it_must_copy(rig, host, other, memory_mib, span):
    rig.migration_network.migration_s = 2 * HOUR_S
    vm = host.start(rig.vm(memory_mib=memory_mib))
    order = migration(host, other, vm)
    kill_during_migration(host, order)
    rig.clock.sleep(HOUR_S)  # a restart of the worker does not set the deadline back
    outcome = host.run(order)
    assert f"it was 50% done after {span}; " in outcome.error
    assert outcome.observed.power is Power.RUNNING
    assert other.do(Action.CONFIRM_MIGRATION, vm).observed.power is Power.OFF


def test_a_transfer_beyond_the_limit_waits_in_the_queue_with_its_guest_running(rig, vm):
    host = rig.host(libvirt={"connections": 4})
    orders = [host.order(Action.SUSPEND, host.start(each)) for each in (rig.vm(), rig.vm(), vm)]
    seen = []

    def save_next():
        if orders[1:]:
            host.faults.once("hypervisor.save", Moment.BEFORE, save_next)
        action = host.step("save_memory", orders.pop(0))
        seen.append((action, host.hypervisor.guests[vm.id].state))

    save_next()
    assert seen[0] == (ChainAction.REQUEUE, DomainState.RUNNING)
    assert host.do(Action.SUSPEND, vm).observed.power is Power.SAVED


def test_a_host_that_is_not_set_up_for_migration_says_what_to_set(rig, vm):
    assert "[migration]" in rig.host(migration={}).ask(Action.PREPARE_MIGRATION, vm).error


def test_old_files_are_not_mixed_into_an_arriving_vm(host, other, vm):
    other.do(Action.SUSPEND, other.start(vm))
    host.do(Action.RELEASE, host.start(vm))
    files = host.do(Action.EXPORT, vm).result.files
    assert other.do(Action.IMPORT, vm, files=files).observed.power is Power.OFF


def test_a_file_that_is_damaged_on_the_way_is_refused(rig, host, other, vm):
    host.do(Action.SUSPEND, host.start(vm))
    files = host.do(Action.EXPORT, vm).result.files
    rig.api_storage.files["memory"] = rig.api_storage.files["memory"][::-1]
    outcome = other.ask(Action.IMPORT, vm, files=files)
    assert "memory arrived damaged" in outcome.error
    assert outcome.observed.power is Power.OFF


def test_an_upload_is_checked_against_what_the_api_received(host, vm, monkeypatch):
    host.do(Action.RELEASE, host.start(vm))
    put_file = host.ports.api.put_file
    monkeypatch.setattr(host.ports.api, "put_file", lambda *a: replace(put_file(*a), sha256="0"))
    assert "reached the API damaged" in host.ask(Action.EXPORT, vm).error


def test_only_a_vms_own_files_are_imported(host, vm):
    files = (SentFile("../../ledger.db", 0, ""),)
    assert "is not one of" in host.ask(Action.IMPORT, vm, files=files).error


@pytest.mark.parametrize("action", [Action.EXPORT, Action.SAVE_IMAGE, Action.PREPARE_MIGRATION])
def test_the_disks_of_a_running_guest_are_left_alone(host, vm, action):
    assert "still in memory" in host.ask(action, host.start(vm)).error


def test_shared_disks_are_neither_copied_nor_deleted_by_a_move(rig, vm):
    nas = Volume()
    a, b = rig.host("a", shared=nas), rig.host("b", shared=nas)
    a.do(Action.SUSPEND, a.start(vm))
    b.do(Action.DESTROY, vm)
    assert b.heartbeat().vms == ()
    assert a.do(Action.EXPORT, vm, shared_storage=True).result.files == ()
    b.do(Action.IMPORT, vm, shared_storage=True)
    a.do(Action.DESTROY, vm, shared_storage=True)
    assert (a.power(vm), b.do(Action.RESUME, vm).observed.power) == (Power.ABSENT, Power.RUNNING)

    assert b.run(migration(b, a, vm, shared_storage=True)).error is None
    assert a.do(Action.CONFIRM_MIGRATION, vm).observed.power is Power.RUNNING
    b.do(Action.DESTROY, vm, shared_storage=True)
    assert a.files_of(vm) == ["disk0.qcow2", "seed.iso"]
    a.do(Action.DESTROY, vm)
    a.assert_empty()
    assert rig.api_storage.files == {}


def test_hosts_that_share_a_folder_by_mistake_do_not_wipe_each_others_disks(rig, vm):
    nas = Volume()
    a, b = rig.host("a", shared=nas), rig.host("b", shared=nas)
    assert "shared_storage.name" in b.ask(Action.PREPARE_MIGRATION, a.start(vm)).error
    b.do(Action.DESTROY, vm)
    assert "disk0.qcow2" in a.files_of(vm)
