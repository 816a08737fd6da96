"""Two workers on two libvirt daemons, with guests that count."""

import json
import re
import signal
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import replace

import pytest

from tests.fakes.orders import make_vm
from tests.integration.workers.lab import real_host
from tests.lab.waiting import wait_for
from vmq.messaging.orders import Action
from vmq.messaging.reports import Change, Power, Progress
from vmq.model.operations import OperationKind
from vmq.model.vms import ImageFormat, Interface, NetworkKind


@pytest.fixture(scope="module")
def hosts(folder, broker, api_url, libvirtds):
    hosts = [real_host(folder, broker, api_url, libvirtd.daemon) for libvirtd in libvirtds]
    try:
        for host in hosts:
            host.await_registration()
        yield hosts
    finally:
        for host in hosts:
            host.kill()


@pytest.fixture
def console(api_storage):
    class Console:
        def counts(self, vm):
            return [
                int(count, 16) for count in re.findall(rb"tick (\w+)\s", api_storage.output(vm.id))
            ]

        def await_more(self, vm):
            seen = len(self.counts(vm))
            wait_for(lambda: len(self.counts(vm)) > seen + 2, f"{vm.name} to count on")

        def assert_unbroken(self, vm):
            counts = self.counts(vm)
            assert counts == list(range(len(counts)))

    return Console()


def await_change(host, vm):
    def change():
        return [seen.observed for seen in host.reports(Change) if seen.observed.vm == vm.id]

    return wait_for(change, f"a change of {vm.name}")[0].power


def assert_empty(host, libvirtd):
    assert host.next_heartbeat().vms == ()
    assert libvirtd.daemon.guests() == []
    assert list((host.state_dir / "vms").iterdir()) == []
    wait_for(lambda: not list((host.state_dir / "output").iterdir()), "the logs to go")


def test_a_guest_counts_on_through_a_suspension_a_move_and_a_migration(
    hosts, libvirtds, tick, console
):
    a, b = hosts
    nic = Interface("default", NetworkKind.USER, None, "52:54:00:00:00:01")
    vm = make_vm(tick, data_disks_mib=(2,), user_data="<&>", interfaces=(nic,), vnc=True)
    started = a.do(Action.START, vm).observed
    assert (started.power, started.memory_mib) == (Power.RUNNING, 16)
    assert re.fullmatch(r"pc-i440fx-\d.*", started.hardware.machine)
    vm = replace(vm, hardware=started.hardware)
    console.await_more(vm)

    assert a.do(OperationKind.PAUSE, vm).observed.power is Power.PAUSED
    assert a.do(Action.SUSPEND, vm).observed.power is Power.SAVED
    modes = {path.stat().st_mode & 0o777 for path in (a.state_dir / "vms" / vm.id).iterdir()}
    assert modes == {0o600}
    files = a.do(Action.EXPORT, vm).result.files
    assert b.do(Action.IMPORT, vm, files=files).observed.power is Power.SAVED
    assert a.do(Action.DESTROY, vm, moving=True).observed.power is Power.ABSENT
    assert b.do(Action.RESUME, vm).observed.power is Power.RUNNING
    console.await_more(vm)

    target = a.do(Action.PREPARE_MIGRATION, vm).result.target
    assert b.do(Action.MIGRATE, vm, target=target).observed.power is Power.OFF
    assert a.do(Action.CONFIRM_MIGRATION, vm).observed.power is Power.RUNNING
    b.do(Action.DESTROY, vm, moving=True)
    console.await_more(vm)
    console.assert_unbroken(vm)
    assert b.reports(Progress)
    assert not [seen for host in hosts for seen in host.reports(Change)]

    (sample,) = a.next_heartbeat().samples
    assert sample.memory_mib > 0
    shutdown = a.send(Action.SHUTDOWN, vm)
    assert await_change(a, vm) is Power.OFF
    a.resend(shutdown)
    assert a.await_outcome(shutdown).error is None
    a.do(Action.DESTROY, vm)
    for host, libvirtd in zip(hosts, libvirtds, strict=True):
        assert_empty(host, libvirtd)


@contextmanager
def held_migration(source, destination, libvirtd, vm):
    """A migration that has begun, and gets no further while the destination's daemon is held."""
    target = destination.do(Action.PREPARE_MIGRATION, vm).result.target
    libvirtd.popen.send_signal(signal.SIGSTOP)
    try:
        order = source.send(Action.MIGRATE, vm, target=target)
        await_progress(source, order)
        yield order
    finally:
        libvirtd.popen.send_signal(signal.SIGCONT)


def await_progress(host, order):
    def reports():
        return [report for report in host.reports(Progress) if report.number == order.number]

    seen = len(reports())
    wait_for(lambda: len(reports()) > seen + 1, "progress")


def test_a_migration_outlasts_its_worker_and_ends_with_its_vm(hosts, libvirtds, tick):
    (a, b), vm = hosts, make_vm(tick)
    a.do(Action.START, vm)
    with held_migration(a, b, libvirtds[1], vm) as order:
        a.restart()
        a.resend(order)
        await_progress(a, order)
    outcome = a.await_outcome(order)
    assert (outcome.error, outcome.observed.power) == (None, Power.OFF)
    assert b.do(Action.CONFIRM_MIGRATION, vm).observed.power is Power.RUNNING
    a.do(Action.DESTROY, vm, moving=True)

    with held_migration(b, a, libvirtds[0], vm):
        orders = [(host, host.send(Action.DESTROY, vm)) for host in hosts]
    assert [host.await_outcome(order).error for host, order in orders] == [None, None]
    for host, libvirtd in zip(hosts, libvirtds, strict=True):
        assert_empty(host, libvirtd)


def test_the_monitor_the_cdrom_the_display_and_reboots_work(hosts, tick, api_storage, console):
    a, _ = hosts
    vm = make_vm(tick, vnc=True, memory_mib=2)
    a.do(Action.START, vm)
    console.await_more(vm)

    status = a.do(OperationKind.MONITOR, vm, command='{"execute": "query-status"}').result.text
    assert json.loads(status)["return"]["running"]
    disc = api_storage.add_image(b"disc".ljust(4096))
    for cdrom in (disc, None):
        a.do(Action.CHANGE_CDROM, replace(vm, cdrom=cdrom))
        drives = a.do(OperationKind.MONITOR, vm, command="info block").result.text
        assert (disc.sha256 in drives) == bool(cdrom)

    address, port = a.do(OperationKind.OPEN_DISPLAY, vm, password="s3cr<t&").result.text.split(":")
    assert address == "127.0.0.1"
    with socket.create_connection((address, int(port))) as display, display.makefile("rb") as says:
        display.sendall(says.read(12))
        assert says.read(2) == bytes((1, 2)), "the one way in is VNC's password"
    assert "s3cr" not in a.log.read_text()

    for boots, action in enumerate((OperationKind.RESET, OperationKind.REBOOT), start=2):
        a.do(action, vm)
        wait_for(lambda boots=boots: console.counts(vm).count(3) == boots, "another boot")
    a.do(Action.DESTROY, vm)


def test_a_stopped_guest_becomes_an_image_that_boots(hosts, tick, api_storage, console, tmp_path):
    a, b = hosts
    vm = make_vm(tick)
    a.do(Action.START, vm)
    assert a.do(Action.RELEASE, vm).observed.power is Power.OFF
    (sent,) = a.do(Action.SAVE_IMAGE, vm).result.files
    a.do(Action.DESTROY, vm)

    (tmp_path / "image").write_bytes(api_storage.files[sent.name])
    info = json.loads(
        subprocess.check_output(["qemu-img", "info", "--output=json", tmp_path / "image"])
    )
    assert (info["format"], info.get("backing-filename")) == ("qcow2", None)
    derived = make_vm(api_storage.add_image(api_storage.files[sent.name], ImageFormat.QCOW2))
    b.do(Action.START, derived)
    console.await_more(derived)
    b.do(Action.DESTROY, derived)


def test_guests_and_their_states_outlast_the_worker_and_libvirtd(hosts, libvirtds, tick, console):
    a, libvirtd = hosts[0], libvirtds[0]
    signals = {make_vm(tick): number for number in (signal.SIGKILL, signal.SIGTERM)}
    survivor = make_vm(tick)
    for order in [a.send(Action.START, vm) for vm in (*signals, survivor)]:
        assert a.await_outcome(order).error is None
    libvirtd.kill()
    libvirtd.start()
    a.next_heartbeat()
    for vm, number in signals.items():
        (qemu,) = libvirtd.daemon.guests(f"vmq-{vm.id}")
        qemu.send_signal(number)
        assert await_change(a, vm) is Power.CRASHED

    libvirtd.kill()
    a.popen.terminate()
    assert a.popen.wait() == 0
    a.start()
    libvirtd.start()
    a.await_registration()
    powers = {seen.vm: seen.power for seen in a.next_heartbeat().vms}
    assert powers == {survivor.id: Power.RUNNING} | {vm.id: Power.CRASHED for vm in signals}
    console.await_more(survivor)
    console.assert_unbroken(survivor)
    for vm in (*signals, survivor):
        a.do(Action.DESTROY, vm)
    assert_empty(a, libvirtd)
