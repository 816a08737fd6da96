"""libvirt and QEMU, in memory. `test_hypervisor_contract.py` holds it to the real ones."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from tests.fakes.faults import injectable
from tests.fakes.files import FakeDiskTool, FakeFiles
from tests.fakes.guest_shell import FakeShell
from tests.fakes.migration_network import ActiveMigration, MigrationNetwork
from tests.fakes.network import EchoStream
from vmq.messaging.orders import MigrationTarget
from vmq.messaging.reports import Cause
from vmq.model.errors import Unreachable
from vmq.model.hosts import Capabilities, Feature
from vmq.model.vms import GuestPort, Hardware, NetworkKind, VmSpec, files_of
from vmq_workers.layout import VM_ID, ImageFile, VmPaths, lasting_files
from vmq_workers.virt.hypervisor import (
    Counters,
    Domain,
    DomainList,
    DomainState,
    GuestStream,
    HypervisorError,
    Migration,
    Nic,
    Node,
    UefiBuild,
)

HARDWARE = Hardware("tcg", "Westmere", "pc-i440fx-7.2")
Q35 = "pc-q35-7.2"
UEFI_BUILDS = tuple(
    UefiBuild(loader=name, variables=Path("/vars"), has_secure_boot=secure, needs_smm=secure)
    for name, secure in (("/plain.fd", False), ("/secure.fd", True))
)
SWTPM_DIR = Path("/state/swtpm")
RUNNING, PAUSED, IN_TRANSIT = DomainState.RUNNING, DomainState.PAUSED, DomainState.IN_TRANSIT


@dataclass
class Guest:
    vm: VmSpec
    hardware: Hardware
    paths: VmPaths
    state: DomainState = DomainState.STOPPED
    is_persistent: bool = True
    cdrom: ImageFile | None = None
    cause: Cause | None = None
    pci_functions: tuple[str, ...] = ()
    failed_write: bytes = b""
    """What QEMU tries again when the guest is unpaused."""
    used: Counters = field(default_factory=lambda: Counters(connections=0))
    """A test raises these."""
    copies: dict[Path, Path] = field(default_factory=dict)
    """Where each disk is being copied to."""
    requests: dict[str, str] = field(default_factory=dict)
    """What its shell has been sent, by name."""


class FakeHypervisor:
    PART = "hypervisor"

    def __init__(self, uri: str, network: MigrationNetwork, files: FakeFiles) -> None:
        network.hypervisors[uri] = self
        self.faults = files.faults
        self.files = files
        self.on_changed: Callable[[str], None] = lambda vm: None
        self.is_up = True
        self.broken_functions: set[str] = set()
        self.obeys_power_button = True
        self.boots_guests = True
        """If not, they read no more than a BIOS does."""
        self.has_io_errors = False
        self.shell_answers: dict[str, str | None] = {}
        """By the request's name, where that is not `ok`. None stands for silence."""
        self.has_known_save_format = True
        self.templates: list[Guest] = []
        """Each that was ever booted here."""
        self.clones: list[tuple[Guest, str]] = []
        """Each that was ever made here, with the id of the VM whose memory it got."""
        self.guests: dict[str, Guest] = {}
        self.migration_errors: dict[str, str] = {}
        self.corruptions: list[str] = []
        """The VMs whose memory was restored onto a disk that had changed since."""
        self.lost_states: list[str] = []
        """The VMs that were booted with a variable store or a TPM that does not match the disk."""
        offered = Capabilities(
            cpu_models=(HARDWARE.cpu_model,),
            machines=(HARDWARE.machine, Q35),
            loaders=tuple(build.loader for build in UEFI_BUILDS),
            features=(Feature.UEFI, Feature.SECURE_BOOT, Feature.TPM),
        )
        self.machine = Node(8, 16384, offered, HARDWARE, uefi_builds=UEFI_BUILDS, q35_machine=Q35)
        self._network = network

    # Events and faults that a test causes.

    def end_guest(self, vm: str, how: DomainState, cause: Cause | None = None) -> None:
        guest = self.guests[vm]
        if (migration := self._network.migrations.get(vm)) and self in (
            migration.source,
            migration.destination,
        ):
            self._network.cancel(vm, "the guest went down")
        guest.state, guest.failed_write, guest.copies = how, b"", {}
        guest.cause = Cause.POWERED_OFF if how is DomainState.POWERED_OFF else cause
        if not guest.is_persistent:
            self.guests.pop(vm, None)
        self._emit_change(vm)

    def pause_guest(self, vm: str, cause: Cause | None = None) -> None:
        self.guests[vm].state, self.guests[vm].cause = PAUSED, cause
        self._emit_change(vm)

    def write(self, vm: str, data: bytes) -> None:
        """The guest adds to its disk, or is paused if that fails."""
        guest = self.guests[vm]
        guest.failed_write, disk = data, guest.paths.overlay
        if self.has_io_errors:
            self.pause_guest(vm, Cause.IO_ERROR)
            return
        try:
            self.files.put(disk, (self.files.get(disk) or b"") + data)
            guest.failed_write = b""
        except OSError:
            self.pause_guest(vm, Cause.NO_SPACE)

    def use(self, vm: str, **amounts: float) -> None:
        """Add to the guest's counters."""
        guest = self.guests[vm]
        raised = {name: getattr(guest.used, name) + amount for name, amount in amounts.items()}
        guest.used = replace(guest.used, **raised)

    def vanish(self, vm: str) -> None:
        del self.guests[vm]
        self._emit_change(vm)

    def print(self, vm: str, data: bytes) -> None:
        log = self.guests[vm].paths.log()
        self.files.put(log, (self.files.get(log) or b"") + data)

    def tpm_state(self, vm: str) -> bytes | None:
        return self.files.get(_tpm_file(vm))

    def put_tpm_state(self, vm: str, state: bytes) -> None:
        for folder in reversed(_tpm_file(vm).parents[:3]):
            self.files.put_folder(folder)
        self.files.put(_tpm_file(vm), state)

    def remove_tpm_state(self, vm: str) -> None:
        self.files.delete(SWTPM_DIR / vm)

    def restart_daemon(self) -> None:
        """Guests live on, migrations do not, and why a guest went down is forgotten."""
        for vm, migration in list(self._network.migrations.items()):
            if self in (migration.source, migration.destination):
                self._network.cancel(vm, "libvirtd restarted")
        for guest in self.guests.values():
            if not guest.state.is_active:
                guest.state, guest.cause = DomainState.STOPPED, None

    def reboot_host(self) -> None:
        self.restart_daemon()
        self.guests = {
            vm: replace(guest, state=DomainState.STOPPED, cause=None, failed_write=b"", copies={})
            for vm, guest in self.guests.items()
            if guest.is_persistent
        }

    # The `Hypervisor` protocol.

    @injectable
    def node(self) -> Node:
        self._connect()
        return self.machine

    def bridges(self) -> tuple[str, ...]:
        return ()

    def networks(self) -> tuple[str, ...]:
        return ()

    def leases(self, vm: str) -> tuple[str, ...]:
        return ()

    @injectable
    def list_domains(self) -> DomainList:
        self._connect()
        return DomainList({vm: _describe(guest) for vm, guest in self.guests.items()})

    @injectable
    def counters(self) -> dict[str, Counters]:
        self._connect()
        read = 2**25 if self.boots_guests else 512
        return {
            vm: replace(
                guest.used,
                memory_mib=guest.vm.memory_mib,
                disk_read_bytes=read,
                connections=guest.used.connections if guest.vm.suspends_idle else None,
            )
            for vm, guest in self.guests.items()
            if guest.state.is_active
        }

    @injectable
    def domain(self, vm: str) -> Domain | None:
        self._connect()
        return _describe(self.guests[vm]) if vm in self.guests else None

    @injectable
    def define(self, vm: VmSpec, hardware: Hardware, paths: VmPaths, pci_functions=()) -> None:
        self._connect()
        if vm.id not in self.guests:
            self.guests[vm.id] = Guest(vm, hardware, paths)
        if not (guest := self.guests[vm.id]).state.is_active:
            guest.paths, guest.pci_functions = paths, tuple(pci_functions)

    @injectable
    def persist(self, vm: str) -> None:
        self._guest(vm).is_persistent = True

    @injectable
    def undefine(self, vm: str) -> None:
        guest = self._guest(vm)
        guest.is_persistent = False
        if not guest.state.is_active:
            del self.guests[vm]

    @injectable
    def start(self, vm: str) -> None:
        guest = self._guest(vm, *(state for state in DomainState if not state.is_active))
        self._open_disks(guest)
        # Unlike libvirt, this gives a function to two guests if asked, so that tests can see it.
        if broken := self.broken_functions.intersection(guest.pci_functions):
            raise HypervisorError(f"vfio {min(broken)}: failed to open the device")
        self._check_states(guest)
        self._run(guest)
        if guest.vm.name == "template":
            self.templates.append(guest)

    @injectable
    def destroy(self, vm: str) -> None:
        self._guest(vm, RUNNING, PAUSED, IN_TRANSIT)
        self.end_guest(vm, DomainState.STOPPED, Cause.DESTROYED)

    @injectable
    def press_power_button(self, vm: str) -> None:
        self._guest(vm, RUNNING)
        if self.obeys_power_button:
            self.end_guest(vm, DomainState.POWERED_OFF)

    @injectable
    def stop_command(self, vm: str, within_s: float) -> bool:
        if not self._guest(vm, RUNNING).hardware.platform.channels:
            return False
        if self.obeys_power_button:
            self.end_guest(vm, DomainState.POWERED_OFF)
        return True

    @injectable
    def reboot(self, vm: str) -> None:
        self._guest(vm, RUNNING)

    @injectable
    def reset(self, vm: str) -> None:
        self._guest(vm, RUNNING, PAUSED)

    @injectable
    def pause(self, vm: str) -> None:
        if self._guest(vm, RUNNING, PAUSED).state is RUNNING:
            self.pause_guest(vm)

    @injectable
    def unpause(self, vm: str) -> None:
        guest = self._guest(vm, PAUSED)
        self._run(guest)
        self._emit_change(vm)
        if guest.failed_write:
            self.write(vm, guest.failed_write)

    @injectable
    def save(self, vm: str, path: Path) -> None:
        guest = self._without_copies(vm)
        try:
            self.files.put(path, self._memory_of(guest))
        except OSError as error:
            raise HypervisorError(f"libvirt: {error}") from None
        self.end_guest(vm, DomainState.STOPPED, Cause.SAVED)

    @injectable
    def is_whole_save(self, vm: str, path: Path) -> bool:
        self._connect()
        return vm.encode() in (self.files.get(path) or b"")

    @injectable
    def restore_paused(self, vm: VmSpec, hardware: Hardware, paths: VmPaths, path: Path) -> None:
        self._connect()
        old, memory = self.guests.get(vm.id), self.files.get(path) or b""
        if vm.id.encode() not in memory or (old and old.state.is_active):
            raise HypervisorError(f"libvirt: cannot restore {path}")
        guest = Guest(vm, hardware, paths, PAUSED, is_persistent=old is not None)
        self._open_disks(guest)
        if memory != self._memory_of(guest):
            self.corruptions.append(vm.id)
        self._check_states(guest)
        self.guests[vm.id] = guest

    @injectable
    def can_clone(self, memory: Path) -> bool:
        return self.has_known_save_format

    @injectable
    def clone_paused(self, vm: VmSpec, hardware: Hardware, paths: VmPaths, memory: Path) -> None:
        guest = self._guest(vm.id, *(state for state in DomainState if not state.is_active))
        saved = self.files.get(memory) or b""
        if not (match := VM_ID.match(saved.decode())):
            raise HypervisorError(f"libvirt: cannot restore {memory}")
        self._open_disks(guest)
        is_new = self.files.get(paths.overlay) == FakeDiskTool.BLANK
        if not is_new or saved[match.end() :] != self.files.get(paths.disks / "base0.qcow2"):
            self.corruptions.append(vm.id)
        guest.state, guest.cause = PAUSED, None
        self.clones.append((guest, match[0]))

    @injectable
    def open_shell(self, vm: str) -> FakeShell:
        return FakeShell(self, self._guest(vm, RUNNING, PAUSED), self.files.clock)

    @injectable
    def begin_migration(self, vm: str, target: MigrationTarget, *, copy_disks: bool) -> None:
        guest, network = self._without_copies(vm), self._network
        paths = VmPaths.from_text(target.places)
        arriving = replace(guest, paths=paths, state=IN_TRANSIT, is_persistent=False, cause=None)
        destination = network.hypervisors.get(target.libvirt_uri)
        try:
            if destination is None or not destination.is_up or vm in destination.guests:
                raise HypervisorError(f"{target.libvirt_uri} does not take the guest")
            destination._open_disks(arriving)
        except HypervisorError as error:
            self.migration_errors[vm] = str(error)
            return
        destination.guests[vm] = arriving
        ends_at = network.clock.monotonic() + network.migration_s
        network.migrations[vm] = ActiveMigration(self, destination, ends_at, copy_disks)

    @injectable
    def migration(self, vm: str) -> Migration:
        self._connect()
        if (migration := self._network.migrations.get(vm)) and migration.source is self:
            left_s = migration.ends_at - self._network.clock.monotonic()
            return Migration(is_active=True, fraction=1 - left_s / self._network.migration_s)
        return Migration(is_active=False, error=self.migration_errors.pop(vm, None))

    @injectable
    def abort_migration(self, vm: str) -> None:
        self._connect()
        if (migration := self._network.migrations.get(vm)) and migration.source is self:
            self._network.cancel(vm, "canceled by client")

    @injectable
    def begin_copy(self, vm: str, disk: Path, path: Path) -> None:
        copies = self._guest(vm, RUNNING, PAUSED).copies
        if disk in copies or self.files.get(path):
            raise HypervisorError(f"libvirt: {disk} has a block job, or {path} is not empty")
        copies[disk] = path

    @injectable
    def copy_progress(self, vm: str, disk: Path) -> float | None:
        return 1.0 if disk in self._guest(vm, RUNNING, PAUSED).copies else None

    @injectable
    def end_copy(self, vm: str, disk: Path) -> None:
        if (path := self._guest(vm, RUNNING, PAUSED).copies.pop(disk, None)) is None:
            raise HypervisorError(f"libvirt: {disk} has no block job")
        try:
            self.files.put(path, self.files.get(disk) or b"")
        except OSError as error:
            raise HypervisorError(f"libvirt: {error}") from None

    @injectable
    def monitor(self, vm: str, command: str) -> str:
        return f"VM status: {self._guest(vm, RUNNING, PAUSED).state.name.lower()}"

    @injectable
    def change_cdrom(self, vm: VmSpec, image: ImageFile | None) -> None:
        self._guest(vm.id, RUNNING, PAUSED).cdrom = image

    @injectable
    def open_display(self, vm: str, password: str, until: float) -> str:
        return f"{self._guest(vm, RUNNING, PAUSED).paths.vnc_listen}:5900"

    @injectable
    def open_port(self, vm: str, port: GuestPort) -> GuestStream:
        self._guest(vm, RUNNING, PAUSED)
        return EchoStream()

    def _connect(self) -> None:
        if not self.is_up:
            raise Unreachable("cannot reach libvirt")
        self._network.advance()

    def _guest(self, vm: str, *states: DomainState) -> Guest:
        self._connect()
        if vm not in self.guests or (states and self.guests[vm].state not in states):
            raise HypervisorError("libvirt: the domain is missing, or its state forbids that")
        return self.guests[vm]

    def _without_copies(self, vm: str) -> Guest:
        if (guest := self._guest(vm, RUNNING, PAUSED)).copies:
            raise HypervisorError("libvirt: the domain has an active block job")
        return guest

    def _open_disks(self, guest: Guest) -> None:
        disks = (guest.paths.disks / name for name in lasting_files(guest.vm))
        image = guest.paths.base(guest.vm)
        attached = (guest.paths.image(file).path for file in files_of(guest.vm.attachments))
        for path in (*disks, *([image.path] if image else []), *attached):
            if self.files.get(path) is None:
                raise HypervisorError(f"libvirt: cannot access storage file {path}")

    def _check_states(self, guest: Guest) -> None:
        """Like libvirt, this makes a TPM where there is none."""
        vm, stamp = guest.vm, self._stamp_of(guest)
        if vm.platform.tpm and self.tpm_state(vm.id) is None:
            try:
                self.put_tpm_state(vm.id, FakeDiskTool.BLANK)
            except OSError as error:
                raise HypervisorError(f"libvirt: swtpm_setup: {error}") from None
        if any(self.files.get(path) != stamp for path in _state_files(guest)):
            self.lost_states.append(vm.id)

    def _stamp_of(self, guest: Guest) -> bytes:
        """How often it has run on its disk, in a fixed size so that a full disk has room."""
        runs = (self.files.get(guest.paths.overlay) or b"").count(b".")
        return b"%05d" % runs if runs else FakeDiskTool.BLANK

    def _memory_of(self, guest: Guest) -> bytes:
        return guest.vm.id.encode() + (self.files.get(guest.paths.overlay) or b"")

    def _run(self, guest: Guest) -> None:
        guest.state, guest.cause = RUNNING, None
        with suppress(OSError):  # a guest runs on a full disk, too
            self.files.put(guest.paths.overlay, (self.files.get(guest.paths.overlay) or b"") + b".")
            for path in _state_files(guest):
                self.files.put(path, self._stamp_of(guest))

    def _emit_change(self, vm: str) -> None:
        if self.is_up:
            self.on_changed(vm)


def _tpm_file(vm: str) -> Path:
    return SWTPM_DIR / vm / "tpm2/tpm2-00.permall"


def _state_files(guest: Guest) -> list[Path]:
    platform = guest.vm.platform
    has = {guest.paths.variables: platform.is_uefi, _tpm_file(guest.vm.id): platform.tpm}
    return [path for path in has if has[path]]


def _describe(guest: Guest) -> Domain:
    vm = guest.vm
    nics = tuple(
        Nic(nic.mac, nic.source if nic.kind is NetworkKind.BRIDGE else None, has_leases=False)
        for nic in vm.interfaces
    )
    size = vm.cpus, vm.memory_mib
    return Domain(vm.id, guest.state, *size, guest.hardware, nics, guest.cause, guest.pci_functions)
