"""Saves and migrations that take long, on real daemons with libvirt's default limits."""

import json
import signal
from contextlib import ExitStack, closing, contextmanager

import libvirt
import libvirt_qemu
import pytest

from tests.fakes.orders import make_vm
from tests.integration.workers.lab import real_host
from tests.lab.waiting import wait_for
from vmq.messaging.orders import Action
from vmq.messaging.reports import Change, Power
from vmq.model.operations import OperationKind

AT_ONCE = 8
DATA_MIB = 24
"""More than the 16 MiB that QEMU copies before it first heeds a speed limit."""


class Guest:
    """A running guest with data on its disk, and its QEMU's monitor."""

    def __init__(self, vm, conn):
        self.vm = vm
        self.domain = conn.lookupByUUIDString(vm.id)
        self.write(0x11, f"0 {DATA_MIB}M")

    def ask(self, command, **arguments):
        text = json.dumps({"execute": command, "arguments": arguments})
        return json.loads(libvirt_qemu.qemuMonitorCommand(self.domain, text, 0))["return"]

    def write(self, byte, extent):
        line = f'qemu-io -d virtio-disk1/virtio-backend "write -P {byte} {extent}"'
        assert self.ask("human-monitor-command", **{"command-line": line}) == ""

    def migrate_slowly(self, source, destination):
        self.domain.migrateSetMaxSpeed(1)
        target = destination.do(Action.PREPARE_MIGRATION, self.vm).result.target
        return source.send(Action.MIGRATE, self.vm, target=target)

    def hold_mirror(self):
        def mirrors():
            return [job for job in self.ask("query-block-jobs") if job["len"] >= DATA_MIB << 20]

        self.mirror = wait_for(mirrors, "the copy of the data disk")[0]["device"]
        self.ask("job-pause", id=self.mirror)

    def release_mirror(self):
        self.ask("block-job-set-speed", device=self.mirror, speed=0)
        self.ask("job-resume", id=self.mirror)


@pytest.fixture(scope="module")
def hosts(folder, broker, api_url, libvirtds):
    with ExitStack() as stack:
        a = real_host(folder, broker, api_url, libvirtds[0].daemon)
        stack.callback(a.kill)
        b = real_host(folder, broker, api_url, libvirtds[1].daemon, timeout="3s")
        stack.callback(b.kill)
        a.await_registration()
        b.await_registration()
        yield a, b


@pytest.fixture(scope="module")
def conns(libvirtds):
    with ExitStack() as stack:
        yield [stack.enter_context(closing(libvirt.open(each.daemon.uri))) for each in libvirtds]


def start(host, tick, count):
    vms = [make_vm(tick, memory_mib=2, data_disks_mib=(2 * DATA_MIB,)) for _ in range(count)]
    assert powers_after(host, [host.send(Action.START, vm) for vm in vms]) == {Power.RUNNING}
    return vms


def powers_after(host, orders):
    outcomes = [host.await_outcome(order) for order in orders]
    assert [outcome.error for outcome in outcomes] == [None] * len(orders)
    return {outcome.observed.power for outcome in outcomes}


def assert_responsive(host, bystander, busy):
    for _ in range(2):
        assert {seen.vm for seen in host.next_heartbeat().vms} >= {vm.id for vm in busy}
    assert host.do(OperationKind.PAUSE, bystander).observed.power is Power.PAUSED
    assert host.do(OperationKind.UNPAUSE, bystander).observed.power is Power.RUNNING


@contextmanager
def frozen(libvirtd, vms):
    qemus = [qemu for vm in vms for qemu in libvirtd.daemon.guests(f"vmq-{vm.id}")]
    for qemu in qemus:
        qemu.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        for qemu in qemus:
            qemu.send_signal(signal.SIGCONT)


def test_heartbeats_and_other_work_go_on_through_eight_migrations_and_eight_saves(
    hosts, libvirtds, conns, tick
):
    a, b = hosts
    on_a, *vms = start(a, tick, 1 + AT_ONCE)
    (on_b,) = start(b, tick, 1)
    guests, migrations = [Guest(vm, conns[0]) for vm in vms], []
    for guest in guests:
        migrations.append(guest.migrate_slowly(a, b))
        guest.hold_mirror()
    assert_responsive(a, on_a, vms)
    assert_responsive(b, on_b, vms)
    assert [a.outcome(order) for order in migrations] == [None] * AT_ONCE
    for guest in guests:
        guest.release_mirror()
    assert powers_after(a, migrations) == {Power.OFF}
    assert powers_after(b, [b.send(Action.CONFIRM_MIGRATION, vm) for vm in vms]) == {Power.RUNNING}

    with frozen(libvirtds[1], vms):
        saves = [b.send(Action.SUSPEND, vm) for vm in vms]
        homes = [b.state_dir / "vms" / vm.id for vm in vms]
        wait_for(lambda: all((home / "memory.partial").exists() for home in homes), "the saves")
        assert_responsive(b, on_b, vms)
        assert [b.outcome(order) for order in saves] == [None] * AT_ONCE
    assert powers_after(b, saves) == {Power.SAVED}
    for host, bystander in ((a, on_a), (b, on_b)):
        host.do(Action.DESTROY, bystander)
        assert not host.reports(Change)
        assert "lost libvirt" not in host.log.read_text()


def test_what_a_migrating_guest_writes_reaches_the_destination_at_once(hosts, conns, tick):
    a, b = hosts
    guest = Guest(*start(a, tick, 1), conns[0])
    order = guest.migrate_slowly(a, b)
    guest.hold_mirror()
    guest.write(0x5A, f"{2 * DATA_MIB - 1}M 64k")
    assert b"\x5a" * 65536 in (b.state_dir / "vms" / guest.vm.id / "disk1.qcow2").read_bytes()
    guest.release_mirror()
    assert powers_after(a, [order]) == {Power.OFF}
    b.do(Action.DESTROY, guest.vm)


def test_a_migration_that_runs_out_of_time_leaves_the_guest_running_at_its_source(
    hosts, libvirtds, conns, tick
):
    a, b = hosts
    guest = Guest(*start(b, tick, 1), conns[1])
    outcome = b.await_outcome(guest.migrate_slowly(b, a))
    assert "% done after 3s; suspend the job to move it" in outcome.error
    assert outcome.observed.power is Power.RUNNING
    assert (guest.ask("query-status")["running"], guest.ask("query-block-jobs")) == (True, [])
    assert a.do(Action.CONFIRM_MIGRATION, guest.vm).observed.power is Power.OFF
    assert libvirtds[0].daemon.guests(f"vmq-{guest.vm.id}") == []


@pytest.mark.slow
def test_a_qemu_that_does_not_answer_costs_heartbeats_only_its_statistics(hosts, libvirtds, tick):
    a, _ = hosts
    hung, healthy = start(a, tick, 2)
    with frozen(libvirtds[0], [hung]):
        wait_for(lambda: [sample.vm for sample in a.next_heartbeat().samples] == [healthy.id])
        assert {seen.vm for seen in a.next_heartbeat().vms} >= {hung.id, healthy.id}
