"""The `Hypervisor` that runs real guests: QEMU, through libvirt."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

import libvirt
import libvirt_qemu

from vmq.messaging.orders import MigrationTarget
from vmq.messaging.reports import Cause
from vmq.model.vms import GuestPort, Hardware, VmSpec
from vmq.settings.worker import Libvirt
from vmq_workers.layout import ImageFile, VmPaths
from vmq_workers.virt import block_copy, channels, domain_xml, guest_ports, reading, save_files
from vmq_workers.virt.connection import Callbacks, Connection, ConnectionPool, ignoring
from vmq_workers.virt.cpu_xml import with_saved_cpu
from vmq_workers.virt.domain_cache import DomainCache
from vmq_workers.virt.domain_xml import PREFIX
from vmq_workers.virt.hypervisor import (
    Counters,
    Domain,
    DomainList,
    GuestLines,
    GuestStream,
    HypervisorError,
    Migration,
    Node,
)
from vmq_workers.virt.migration import WHOLE_XML, OutgoingMigration
from vmq_workers.virt.probing import ARCH, probe
from vmq_workers.virt.states import CRASH_EVENTS
from vmq_workers.virt.statistics import Statistics

_PIPE = "memory.pipe"
_GONE = libvirt.VIR_ERR_NO_DOMAIN
_CHANGES = (
    libvirt.VIR_DOMAIN_EVENT_STOPPED,
    libvirt.VIR_DOMAIN_EVENT_SUSPENDED,
    libvirt.VIR_DOMAIN_EVENT_RESUMED,
)


class Qemu:
    """`on_changed` is given the id of a VM whose guest has stopped, paused or gone on.

    A call that waits for a guest's QEMU may take any time, and so uses `_pool`. Events, and the
    calls that the daemon answers by itself, share `_connection`.
    """

    _ARCH = ARCH
    _UNDEFINE = libvirt.VIR_DOMAIN_UNDEFINE_MANAGED_SAVE | libvirt.VIR_DOMAIN_UNDEFINE_KEEP_NVRAM

    def __init__(
        self, settings: Libvirt, on_changed: Callable[[str], None], on_lost: Callable[[], None]
    ) -> None:
        self._settings = settings
        self._on_changed = on_changed
        callbacks = Callbacks(self._on_event, self._on_watchdog, on_lost)
        self._connection = Connection(settings.uri, callbacks)
        self._pool = ConnectionPool([self._new_connection() for _ in range(settings.connections)])
        self._starts = threading.Semaphore(settings.max_starts)
        self._probed: tuple[libvirt.virConnect, Node] | None = None
        self._outgoing: dict[str, OutgoingMigration] = {}
        self._domains = DomainCache()
        self._statistics = Statistics(self._pool, self._domains)
        self._channels = channels.ExecChannels()

    def close(self) -> None:
        self._statistics.close()
        self._pool.close()
        self._connection.close()

    def node(self) -> Node:
        with self._connection.use() as conn:
            if self._probed is None or self._probed[0] is not conn:  # an upgrade restarts libvirtd
                self._probed = conn, probe(conn, self._settings)
            return self._probed[1]

    def bridges(self) -> tuple[str, ...]:
        return tuple(sorted(path.parent.name for path in Path("/sys/class/net").glob("*/bridge")))

    def networks(self) -> tuple[str, ...]:
        # A daemon without the network driver has none.
        with suppress(HypervisorError), self._connection.use() as conn:
            return tuple(sorted(conn.listNetworks()))
        return ()

    def list_domains(self) -> DomainList:
        domains, cpus, memory_kib = {}, 0, 0
        with self._connection.use() as conn:
            for handle in conn.listAllDomains():
                with ignoring(_GONE):
                    if domain := self._domains.describe(handle):
                        domains[domain.vm] = domain
                    elif handle.isActive():
                        _, max_kib, _, vcpus, _ = handle.info()
                        cpus, memory_kib = cpus + vcpus, memory_kib + max_kib
        return DomainList(domains, cpus, memory_kib // 1024)

    def counters(self) -> dict[str, Counters]:
        return self._statistics.read()

    def domain(self, vm: str) -> Domain | None:
        with self._connection.use() as conn, ignoring(_GONE):
            return self._domains.describe(conn.lookupByUUIDString(vm))
        return None

    def leases(self, vm: str) -> tuple[str, ...]:
        # The guest may have stopped since it was seen, and then has none.
        with suppress(HypervisorError), self._ours(vm, self._connection) as handle:
            found = handle.interfaceAddresses(libvirt.VIR_DOMAIN_INTERFACE_ADDRESSES_SRC_LEASE)
            return tuple(lease["addr"] for nic in found.values() for lease in nic["addrs"] or ())
        return ()

    def define(
        self, vm: VmSpec, hardware: Hardware, paths: VmPaths, pci_functions: Sequence[str] = ()
    ) -> None:
        with self._connection.use() as conn:
            self._prepare_to_define(conn, vm.id)
            conn.defineXML(domain_xml.build(vm, hardware, paths, self._ARCH, pci_functions))

    def persist(self, vm: str) -> None:
        with self._ours(vm, self._connection) as handle:
            if not handle.isPersistent():
                handle.connect().defineXML(handle.XMLDesc(WHOLE_XML))

    def undefine(self, vm: str) -> None:
        with self._ours(vm, self._connection) as handle:
            handle.undefineFlags(self._UNDEFINE)
        self._domains.forget(vm)

    def start(self, vm: str) -> None:
        with self._starts, self._ours(vm, self._pool) as handle:
            handle.create()

    def destroy(self, vm: str) -> None:
        with self._ours(vm, self._pool) as handle:
            handle.destroy()

    def press_power_button(self, vm: str) -> None:
        with self._ours(vm, self._pool) as handle:
            handle.shutdown()

    def stop_command(self, vm: str, within_s: float) -> bool:
        return channels.stop_command(self._live_xml(vm), within_s)

    def reboot(self, vm: str) -> None:
        with self._ours(vm, self._pool) as handle:
            handle.reboot()

    def reset(self, vm: str) -> None:
        with self._ours(vm, self._pool) as handle:
            handle.reset()

    def pause(self, vm: str) -> None:
        with self._ours(vm, self._pool) as handle:
            handle.suspend()

    def unpause(self, vm: str) -> None:
        with self._ours(vm, self._pool) as handle:
            handle.resume()

    def save(self, vm: str, path: Path) -> None:
        with self._transfer(vm) as handle:
            handle.save(str(path))

    def is_whole_save(self, vm: str, path: Path) -> bool:
        """libvirt writes the mark in a memory file's header last, and reads none without it."""
        with self._pool.use() as conn, ignoring(libvirt.VIR_ERR_OPERATION_FAILED):
            return fromstring(conn.saveImageGetXMLDesc(str(path))).findtext("uuid") == vm
        return False

    def restore_paused(self, vm: VmSpec, hardware: Hardware, paths: VmPaths, path: Path) -> None:
        """The XML is built anew: another host may have written anything in the file's."""
        with self._pool.use() as conn:
            self._prepare_to_define(conn, vm.id)
            xml = domain_xml.build(vm, hardware, paths, self._ARCH)
            xml = with_saved_cpu(xml, conn.saveImageGetXMLDesc(str(path)))
            conn.restoreFlags(str(path), xml, libvirt.VIR_DOMAIN_SAVE_PAUSED)

    def can_clone(self, memory: Path) -> bool:
        return save_files.read_header(memory) is not None

    def clone_paused(self, vm: VmSpec, hardware: Hardware, paths: VmPaths, memory: Path) -> None:
        pipe, header = paths.home / _PIPE, save_files.require_header(memory)
        xml = with_saved_cpu(domain_xml.build(vm, hardware, paths, self._ARCH), header.xml)
        head = header.with_xml(xml)
        with (
            self._starts,
            self._pool.use() as conn,
            save_files.piped(memory, pipe, head, header.stream_offset),
        ):
            conn.restoreFlags(str(pipe), None, libvirt.VIR_DOMAIN_SAVE_PAUSED)

    def open_shell(self, vm: str) -> GuestLines:
        return channels.open_shell(self._live_xml(vm))

    def begin_migration(self, vm: str, target: MigrationTarget, *, copy_disks: bool) -> None:
        with self._ours(vm, self._connection) as handle:
            outgoing = OutgoingMigration(handle, target, self._transfer, copy_disks=copy_disks)
        outgoing.start()
        self._outgoing[vm] = outgoing

    def migration(self, vm: str) -> Migration:
        outgoing = self._outgoing.get(vm)
        is_ours_running = outgoing is not None and outgoing.is_alive()
        job = Migration(is_active=False)
        with self._pool.use() as conn, ignoring(_GONE):
            job = reading.read_migration(conn.lookupByName(PREFIX + vm))
        if job.is_active or is_ours_running:
            return Migration(is_active=True, fraction=job.fraction)
        self._outgoing.pop(vm, None)
        return Migration(is_active=False, error=outgoing.error if outgoing else None)

    def abort_migration(self, vm: str) -> None:
        with suppress(HypervisorError), self._ours(vm, self._pool) as handle:
            handle.abortJob()

    def begin_copy(self, vm: str, disk: Path, path: Path) -> None:
        with self._ours(vm, self._pool) as handle:
            block_copy.begin(handle, disk, path)

    def copy_progress(self, vm: str, disk: Path) -> float | None:
        with self._ours(vm, self._pool) as handle:
            return block_copy.progress(handle, disk)

    def end_copy(self, vm: str, disk: Path) -> None:
        with self._ours(vm, self._pool) as handle:
            handle.blockJobAbort(str(disk))

    def monitor(self, vm: str, command: str) -> str:
        is_qmp = command.lstrip().startswith("{")
        flags = 0 if is_qmp else libvirt_qemu.VIR_DOMAIN_QEMU_MONITOR_COMMAND_HMP
        with self._ours(vm, self._pool) as handle:
            return str(libvirt_qemu.qemuMonitorCommand(handle, command, flags))

    def change_cdrom(self, vm: VmSpec, image: ImageFile | None) -> None:
        flags = libvirt.VIR_DOMAIN_AFFECT_LIVE | libvirt.VIR_DOMAIN_DEVICE_MODIFY_FORCE
        drive = domain_xml.cdrom(vm.platform, image)
        with self._ours(vm.id, self._pool) as handle:
            handle.updateDeviceFlags(domain_xml.text_of(drive), flags)

    def open_port(self, vm: str, port: GuestPort) -> GuestStream:
        if port is GuestPort.EXEC:
            return self._channels.open(self._live_xml(vm))
        if port is GuestPort.CONSOLE:  # its stream stays on the connection
            with self._ours(vm, self._connection) as handle:
                return guest_ports.Console(handle)
        with self._ours(vm, self._pool) as handle:
            if port is GuestPort.DISPLAY:
                return guest_ports.DisplayPort(handle)
            return guest_ports.SshPort(handle)

    def open_display(self, vm: str, password: str, until: float) -> str:
        with self._ours(vm, self._pool) as handle:
            graphics = fromstring(handle.XMLDesc()).find("devices/graphics")
            if graphics is None:
                raise HypervisorError(f"domain {handle.name()} has no display")
            domain_xml.lock_display(graphics, password, until)
            handle.updateDeviceFlags(domain_xml.text_of(graphics), libvirt.VIR_DOMAIN_AFFECT_LIVE)
        address = graphics.attrib["listen"]
        return f"{f'[{address}]' if ':' in address else address}:{graphics.attrib['port']}"

    def _live_xml(self, vm: str) -> Element:
        with self._ours(vm, self._connection) as handle:
            return fromstring(handle.XMLDesc())

    def _new_connection(self) -> Connection:
        return Connection(self._settings.uri)

    @contextmanager
    def _ours(self, vm: str, through: Connection | ConnectionPool) -> Iterator[libvirt.virDomain]:
        with through.use() as conn:
            yield _require_ours(conn.lookupByUUIDString(vm))

    @contextmanager
    def _transfer(self, vm: str) -> Iterator[libvirt.virDomain]:
        with self._ours(vm, self._pool) as handle, self._domains.transferring(vm):
            yield handle

    def _prepare_to_define(self, conn: libvirt.virConnect, vm: str) -> None:
        """libvirt would replace a domain of the same name and UUID, whoever made it."""
        with ignoring(_GONE):
            _require_ours(conn.lookupByUUIDString(vm))
        self._domains.forget(vm)

    def _on_event(self, name: str, event: int, detail: int) -> None:
        if not name.startswith(PREFIX):
            return
        vm = name.removeprefix(PREFIX)
        if cause := CRASH_EVENTS.get((event, detail)):
            self._domains.mark_crashed(vm, cause)
        if event == libvirt.VIR_DOMAIN_EVENT_STOPPED:
            self._domains.mark_stopped(vm)
        if event in _CHANGES:
            self._on_changed(vm)

    def _on_watchdog(self, name: str, action: int) -> None:
        if name.startswith(PREFIX) and action == libvirt.VIR_DOMAIN_EVENT_WATCHDOG_POWEROFF:
            self._domains.mark_crashed(name.removeprefix(PREFIX), Cause.WATCHDOG)


def _require_ours(handle: libvirt.virDomain) -> libvirt.virDomain:
    if not reading.is_ours(handle):
        raise HypervisorError(f"domain {handle.name()} was not made by vmq, which leaves it alone")
    return handle
