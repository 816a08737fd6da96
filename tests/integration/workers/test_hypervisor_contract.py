"""The fake hypervisor and real libvirt, held to the same behaviour."""

from contextlib import ExitStack, closing, suppress

import libvirt
import pytest

from tests.fakes.orders import make_vm
from tests.integration.workers.worlds import FakeWorld, RealWorld
from tests.lab.waiting import wait_for
from vmq.messaging.orders import MigrationTarget
from vmq.messaging.reports import Cause
from vmq.model.errors import Unreachable
from vmq_workers.virt.hypervisor import DomainState, HypervisorError


@pytest.fixture(params=["fake", "real"])
def world(request):
    is_real = request.param == "real"
    with closing(
        RealWorld(request.getfixturevalue("libvirtds")) if is_real else FakeWorld()
    ) as world:
        yield world


def refuses(*calls, vm):
    for call in calls:
        with pytest.raises(HypervisorError):
            call(vm.id)


def test_a_domain_from_definition_to_power_off(world, tick):
    side, vm = world.sides[0], make_vm(tick)
    hypervisor = side.hypervisor
    assert side.state(vm) is None
    refuses(hypervisor.start, hypervisor.destroy, hypervisor.undefine, vm=vm)
    side.boot(vm)
    domain = hypervisor.list_domains().domains[vm.id]
    assert (domain.state, domain.cpus, domain.memory_mib) == (DomainState.RUNNING, 1, 16)
    assert domain.hardware == hypervisor.node().hardware
    assert list(hypervisor.counters()) == [vm.id]
    assert not hypervisor.migration(vm.id).is_active
    refuses(hypervisor.start, hypervisor.unpause, vm=vm)

    hypervisor.pause(vm.id)
    assert side.state(vm) is DomainState.PAUSED
    assert "VM status: paused" in hypervisor.monitor(vm.id, "info status")
    refuses(hypervisor.press_power_button, vm=vm)
    hypervisor.unpause(vm.id)

    def press_until_off():
        with suppress(HypervisorError):
            hypervisor.press_power_button(vm.id)
        return side.state(vm) is DomainState.POWERED_OFF

    wait_for(press_until_off)
    wait_for(lambda: side.changed.count(vm.id) >= 3, "an event for each change")
    assert hypervisor.domain(vm.id).cause is Cause.POWERED_OFF
    refuses(hypervisor.destroy, hypervisor.pause, hypervisor.reset, vm=vm)
    hypervisor.undefine(vm.id)
    assert hypervisor.list_domains().domains == {}


def test_a_restarted_daemon_adopts_guests_and_forgets_why_others_went_down(world, tick):
    side, victim, survivor = world.sides[0], make_vm(tick), make_vm(tick)
    side.boot(victim)
    side.boot(survivor)
    world.kill_guest(victim)
    wait_for(lambda: side.hypervisor.domain(victim.id).cause is Cause.QEMU_DIED)
    assert side.state(victim) is DomainState.CRASHED
    world.kill_daemon()
    with pytest.raises(Unreachable):
        side.hypervisor.list_domains()
    world.start_daemon()
    assert (side.state(victim), side.state(survivor)) == (DomainState.STOPPED, DomainState.RUNNING)


def test_saved_memory_comes_back_as_a_paused_and_transient_domain(world, tick):
    side, vm = world.sides[0], make_vm(tick)
    hypervisor, paths = side.hypervisor, side.boot(vm)
    hardware = hypervisor.node().hardware
    with pytest.raises(HypervisorError):
        hypervisor.save(vm.id, paths.home / "no folder" / "memory")
    assert side.state(vm) is DomainState.RUNNING
    side.files.write(paths.memory, ())
    assert not hypervisor.is_whole_save(vm.id, paths.memory)
    hypervisor.save(vm.id, paths.memory)
    assert hypervisor.is_whole_save(vm.id, paths.memory)
    assert side.state(vm) is DomainState.STOPPED
    hypervisor.undefine(vm.id)

    for state_after in (None, DomainState.STOPPED):
        hypervisor.restore_paused(vm, hardware, paths, paths.memory)
        assert side.state(vm) is DomainState.PAUSED
        if state_after:
            hypervisor.persist(vm.id)
        hypervisor.destroy(vm.id)
        assert side.state(vm) is state_after


def test_a_copy_of_a_disk_outlasts_the_daemon_and_bars_a_save_until_it_ends(world, tick):
    side, vm = world.sides[0], make_vm(tick)
    hypervisor, paths = side.hypervisor, side.boot(vm)
    disk, copy = paths.overlay, paths.disks / "copy"
    assert hypervisor.copy_progress(vm.id, disk) is None
    refuses(lambda vm: hypervisor.end_copy(vm, disk), vm=vm)
    side.files.write(copy, ())
    hypervisor.begin_copy(vm.id, disk, copy)
    wait_for(lambda: hypervisor.copy_progress(vm.id, disk) == 1, "a mirror")
    refuses(lambda vm: hypervisor.save(vm, paths.memory), vm=vm)

    world.kill_daemon()
    world.start_daemon()

    def progress():
        with suppress(Unreachable, HypervisorError):
            return hypervisor.copy_progress(vm.id, disk)

    assert wait_for(progress, "the daemon to adopt the copy") == 1
    hypervisor.end_copy(vm.id, disk)
    assert hypervisor.copy_progress(vm.id, disk) is None
    assert side.state(vm) is DomainState.RUNNING
    assert side.files.read(copy, 0, 4) == side.files.read(disk, 0, 4)


def test_a_paused_guest_stays_on_the_source_until_a_migration_completes(world, tick):
    (source, destination), vm = world.sides, make_vm(tick)
    source.boot(vm)
    source.hypervisor.pause(vm.id)
    paths = destination.prepare(vm)
    target = MigrationTarget(*destination.uris, paths.to_text())

    destination.files.remove(paths.overlay)
    source.hypervisor.begin_migration(vm.id, target, copy_disks=True)
    assert source.await_migration(vm).error
    assert source.state(vm) is DomainState.PAUSED
    wait_for(lambda: destination.state(vm) is None)

    destination.prepare(vm)
    with world.holding_migrations() as restarted:
        source.hypervisor.begin_migration(vm.id, target, copy_disks=True)
        wait_for(lambda: restarted.migration(vm.id).is_active)
        source.hypervisor.abort_migration(vm.id)
    assert "canceled" in source.await_migration(vm).error
    assert source.state(vm) is DomainState.PAUSED
    wait_for(lambda: destination.state(vm) is None)

    source.hypervisor.begin_migration(vm.id, target, copy_disks=True)
    assert wait_for(lambda: destination.state(vm)) in (DomainState.IN_TRANSIT, DomainState.PAUSED)
    assert source.await_migration(vm).error is None
    assert (source.state(vm), destination.state(vm)) == (None, DomainState.PAUSED)
    destination.hypervisor.destroy(vm.id)
    assert destination.state(vm) is DomainState.STOPPED


def test_a_domain_without_our_metadata_is_counted_and_never_touched(libvirtds, tick):
    vm = make_vm(tick)
    with ExitStack() as stack:
        side = stack.enter_context(closing(RealWorld(libvirtds))).sides[0]
        link = stack.enter_context(closing(libvirt.open(side.uris[0])))
        foreign = link.createXML(
            f"<domain type='qemu'><name>vmq-{vm.id}</name><uuid>{vm.id}</uuid><vcpu>2</vcpu>"
            "<memory unit='MiB'>8</memory><os><type>hvm</type></os></domain>",
            libvirt.VIR_DOMAIN_START_PAUSED,
        )
        stack.callback(foreign.destroy)
        listed = side.hypervisor.list_domains()
        assert (listed.domains, listed.foreign_cpus, listed.foreign_memory_mib) == ({}, 2, 8)
        with pytest.raises(HypervisorError, match="not made by vmq"):
            side.boot(vm)
        refuses(side.hypervisor.destroy, side.hypervisor.unpause, vm=vm)
        assert foreign.isActive()


def start_with_watchdog(link, side, vm, action):
    side.hypervisor.define(vm, side.hypervisor.node().hardware, side.prepare(vm))
    watchdog = f"<watchdog model='ib700' action='{action}'/></devices>"
    link.defineXML(link.lookupByUUIDString(vm.id).XMLDesc().replace("</devices>", watchdog))
    side.hypervisor.start(vm.id)


PANIC = "o/b 0x505 1"
WATCHDOG_SOON = "o/b 0x443 14"
"""In two seconds. libvirt may lose QEMU's last event if QEMU exits with a command unread."""


@pytest.mark.parametrize(
    ("action", "happens", "state", "cause"),
    [
        ("pause", PANIC, DomainState.CRASHED, Cause.PANIC),
        ("pause", WATCHDOG_SOON, DomainState.PAUSED, Cause.WATCHDOG),
        ("poweroff", WATCHDOG_SOON, DomainState.CRASHED, Cause.WATCHDOG),
        ("pause", "stop", DomainState.PAUSED, Cause.QEMU_ERROR),
        ("pause", libvirt.virDomain.suspend, DomainState.PAUSED, None),
        ("pause", libvirt.virDomain.destroy, DomainState.STOPPED, Cause.DESTROYED),
        ("pause", libvirt.virDomain.managedSave, DomainState.STOPPED, Cause.SAVED),
    ],
)
def test_what_happens_behind_our_back_has_a_cause(libvirtds, tick, action, happens, state, cause):
    """What happens is a call of libvirt's, or a monitor command that writes to a device's port."""
    vm = make_vm(tick, memory_mib=2)
    with closing(RealWorld(libvirtds)) as world:
        side = world.sides[0]
        with closing(libvirt.open(side.uris[0])) as link:
            start_with_watchdog(link, side, vm, action)
            side.changed.clear()
            if callable(happens):
                happens(link.lookupByUUIDString(vm.id))
            else:
                with suppress(HypervisorError):  # QEMU may be gone before it has answered
                    side.hypervisor.monitor(vm.id, happens)

        def has_the_cause():
            domain = side.hypervisor.domain(vm.id)
            return vm.id in side.changed and (domain.state, domain.cause) == (state, cause)

        wait_for(has_the_cause, f"{state} for {cause}", timeout_s=30)
