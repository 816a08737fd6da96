"""What a host tells the control plane.

Every report has a serial, which rises through all runs of a host's worker and is taken before
libvirt is read. Of two reports about a VM, the one with the higher serial is the newer.
"""

from enum import StrEnum

from msgspec import Struct, field

from vmq.messaging.orders import MigrationTarget, Resync, SentFile
from vmq.model.devices import Device
from vmq.model.hosts import Capabilities, Capacity
from vmq.model.vms import Hardware

SERIAL_BITS = 31
"""A serial is the worker's incarnation, shifted left by this much, plus a count."""


class Power(StrEnum):
    RUNNING = "running"
    PAUSED = "paused"
    SAVED = "saved"
    """No guest in memory, and a verified memory file."""
    OFF = "off"
    """The guest powered off or was stopped on an order, or has only disks here so far."""
    CRASHED = "crashed"
    """The guest went down in any other way, such as with its host."""
    ABSENT = "absent"
    """The host has neither a domain nor disks."""


class Cause(StrEnum):
    """Why a guest is paused or down, where the host can tell."""

    NO_SPACE = "no_space"
    IO_ERROR = "io_error"
    WATCHDOG = "watchdog"
    SNAPSHOT = "snapshot"
    """Someone is taking a snapshot or a dump through libvirt, or has gone back to a snapshot."""
    QEMU_ERROR = "qemu_error"
    """QEMU paused the guest without telling libvirt why, or libvirt lost control of it."""
    PAUSED = "paused"
    """Someone else asked for it. Only the control plane can conclude that."""
    POWERED_OFF = "powered_off"
    DESTROYED = "destroyed"
    """Forced off through libvirt: on an order if the guest is `OFF`, and else by someone else."""
    PANIC = "panic"
    QEMU_DIED = "qemu_died"
    QEMU_SIGNALLED = "qemu_signalled"
    SAVED = "saved"
    MIGRATED = "migrated"


STORAGE_CAUSES = (Cause.NO_SPACE, Cause.IO_ERROR)
"""A guest that was paused for one of these has lost nothing, and its host lets it try again."""


class ObservedState(Struct, frozen=True, omit_defaults=True):
    """One of our VMs, as libvirt and the host's folders have it."""

    vm: str
    power: Power
    cpus: int = 0
    memory_mib: int = 0
    addresses: tuple[str, ...] = ()
    hardware: Hardware | None = None
    """It would be most of a heartbeat, which has it only once its host has answered a resync."""
    is_partial: bool = False
    """The VM has a folder, but no disk in it yet."""
    cause: Cause | None = None
    pci_functions: tuple[str, ...] = ()
    is_mute: bool = False
    """Since it was started, the guest has printed nothing and read next to nothing."""

    @property
    def has_domain(self) -> bool:
        return self.cpus > 0


class Sample(Struct, frozen=True, array_like=True):
    """A guest's load since the previous sample, and its totals since it came to this host."""

    vm: str
    cpu_percent: float
    memory_mib: int
    disk_used_mib: int
    disk_read_bytes: int
    disk_written_bytes: int
    received_bytes: int
    sent_bytes: int
    idle_s: float | None = None
    """For a guest with `--suspend-idle`: how long it has been unused, if its host can tell."""


class TemplateFault(StrEnum):
    BUILD = "build"
    """The guest did not become a template, and would not on another host."""
    TIMEOUT = "timeout"
    """Likewise, unless it were given longer."""
    UNUSABLE = "unusable"
    """The template is gone, damaged or out of date. The job's command has not begun."""


class Result(Struct, frozen=True, omit_defaults=True):
    """What only some actions yield."""

    files: tuple[SentFile, ...] = ()
    """EXPORT, and SAVE_IMAGE, whose one file is a qcow2 without a backing file."""
    target: MigrationTarget | None = None
    """PREPARE_MIGRATION."""
    text: str | None = None
    """MONITOR: the answer. OPEN_DISPLAY: `address:port`. BUILD_TEMPLATE: why there is none."""
    duration_s: float | None = None
    """SUSPEND and RESUME: how long the memory took, from which the host's speed is estimated."""
    set_aside: tuple[Device, ...] = ()
    """START, with an error: the devices that are to blame."""
    size_mib: int = 0
    """BUILD_TEMPLATE, MEASURE_DISKS and TAKE_SNAPSHOT."""
    not_cleaned: tuple[str, ...] = ()
    """SAVE_IMAGE."""
    template_fault: TemplateFault | None = None
    """BUILD_TEMPLATE and START, with an error."""


class Outcome(Struct, frozen=True, tag=True, kw_only=True):
    """The end of an order."""

    serial: int
    operation: int
    number: int
    observed: ObservedState = field(name="sighting")
    error: str | None = None
    result: Result = Result()
    host_problem: str | None = None
    """With an error: why the host can start no guest at all."""


class Progress(Struct, frozen=True, tag=True, kw_only=True):
    serial: int
    operation: int
    number: int
    fraction: float


class Change(Struct, frozen=True, tag=True, kw_only=True):
    """Something happened to a guest that no order asked for, or it got an address."""

    serial: int
    observed: ObservedState = field(name="sighting")


class Heartbeat(Struct, frozen=True, tag=True, kw_only=True):
    """The full state of a host. The first heartbeat registers the host."""

    serial: int
    sent_at: float
    """By the host's clock, and so used only to notice that the clock is wrong."""
    capacity: Capacity
    capabilities: Capabilities
    vms: tuple[ObservedState, ...] = ()
    """Every VM with a domain or files here."""
    samples: tuple[Sample, ...] = ()
    foreign_cpus: int = 0
    foreign_memory_mib: int = 0
    """What the active domains that are not ours take."""
    images: tuple[str, ...] = ()
    templates: tuple[str, ...] = ()
    images_used_mib: int = 0
    """The size of the cached images and templates that cannot be evicted."""
    idle_s: float = 0.0
    """How long since the worker last took a message from its queue."""
    answers: Resync | None = None
    """No order from before this resync was still running when the heartbeat was collected."""
    free_disk_mib: int | None = None
    """What is really free where the disks lie."""
    problem: str | None = None
    """Why the host can start no guest."""


Report = Outcome | Progress | Change | Heartbeat
