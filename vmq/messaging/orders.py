"""What the control plane asks of a host: an action on one VM, carried out as a chain of steps."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from vmq.model.vms import GuestPort, VmSpec


class Action(StrEnum):
    """The actions that code refers to. Any other order's action is its operation's kind."""

    PREFETCH = "prefetch"
    """Bring the VM's image into the cache, and nothing else."""
    BUILD_TEMPLATE = "build_template"
    """Make sure that the host has the template, of which the VM is then to be a clone."""
    START = "start"
    SHUTDOWN = "shutdown"
    """Stop the command, or press the power button. It is sent again until the guest is off."""
    RELEASE = "release"
    """Remove the domain, by force if need be, and keep its disks and saved memory."""
    DESTROY = "destroy"
    """Remove the domain and all its files."""
    SUSPEND = "suspend"
    RESUME = "resume"
    EXPORT = "export"
    """Upload the files of a VM that is not in memory, for another host to import."""
    IMPORT = "import"
    PREPARE_MIGRATION = "prepare_migration"
    MIGRATE = "migrate"
    ABORT_MIGRATION = "abort_migration"
    CONFIRM_MIGRATION = "confirm_migration"
    """Say whether the guest has arrived, and if it has, take it over."""
    SAVE_IMAGE = "save_image"
    CHANGE_CDROM = "change_cdrom"
    MEASURE_DISKS = "measure_disks"
    """Prune, and say how large a snapshot would be."""
    TAKE_SNAPSHOT = "take_snapshot"
    PRUNE_SNAPSHOTS = "prune_snapshots"
    """Delete the files of all snapshots but those that the order's VM names."""
    REPLACE_DISKS = "replace_disks"
    """Force the guest off, discard its memory, and give it a snapshot's disks or new ones."""
    EXPORT_READ_ONLY = "export_read_only"
    """Upload what a live migration would leave behind."""
    IMPORT_READ_ONLY = "import_read_only"


NUMBER_BITS = 31
"""An order's number is the cluster's epoch, shifted left by this much, plus the VM's count."""

REPORT = "report"

_STEPS: Mapping[str, tuple[str, ...]] = {
    Action.PREFETCH: ("fetch_image",),
    Action.BUILD_TEMPLATE: ("fetch_image", "build_template"),
    Action.START: ("fetch_image", "make_disks", "boot"),
    Action.SHUTDOWN: ("power_off",),
    Action.RELEASE: ("remove_domain",),
    Action.DESTROY: ("remove_domain", "remove_files"),
    Action.SUSPEND: ("save_memory",),
    Action.RESUME: ("fetch_image", "restore_memory"),
    Action.EXPORT: ("upload_files",),
    Action.IMPORT: ("fetch_image", "download_files"),
    Action.PREPARE_MIGRATION: ("fetch_image", "make_disks", "await_migration"),
    Action.SAVE_IMAGE: ("upload_image",),
    Action.CHANGE_CDROM: ("fetch_image", "change_cdrom"),
}


def chain_of(action: str) -> tuple[str, ...]:
    """The steps of an order. An action that is not listed above has one step, of the same name."""
    return (*_STEPS.get(action, (action,)), REPORT)


@dataclass(frozen=True, slots=True, order=True)
class Resync:
    """After a restore, asks a host to drop orders of earlier epochs and then report its VMs."""

    epoch: int
    round: int


@dataclass(frozen=True, slots=True)
class Discard:
    """Asks a host to remove templates. An id is never used again, so this may come at any time."""

    templates: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class SentFile:
    """One of a VM's files on its way between two hosts."""

    name: str
    size_bytes: int
    sha256: str


@dataclass(frozen=True, slots=True)
class MigrationTarget:
    """What the destination tells the source, by way of the control plane."""

    libvirt_uri: str
    migrate_uri: str
    places: dict[str, str]
    """The paths and addresses in a domain's XML that differ from host to host."""
    synchronous_writes: bool = False
    """Whether its libvirt takes `VIR_MIGRATE_NON_SHARED_SYNCHRONOUS_WRITES`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Details:
    """What only some actions need."""

    force: bool = False
    """SHUTDOWN: the grace time is over."""
    grace_s: float = 0.0
    """SHUTDOWN: how much of it is left."""
    if_idle_s: float | None = None
    """SUSPEND: refuse unless the guest has been idle for this long."""
    has_disks: bool = False
    """START: the VM has run before, so missing disks are an error and are not made anew."""
    template: str | None = None
    """BUILD_TEMPLATE, and the START of a clone: the template's id."""
    timeout_s: float = 0.0
    """BUILD_TEMPLATE: for the boot and the user data together."""
    shared_storage: bool = False
    """The other host of a move sees the same disks: neither copy, make nor delete them."""
    everywhere: bool = False
    """DESTROY: no host is to keep the VM's disks, so shared ones are deleted too."""
    moving: bool = False
    """DESTROY: the VM lives on at another host, which the hooks are told."""
    files: tuple[SentFile, ...] = ()
    """IMPORT and IMPORT_READ_ONLY."""
    snapshot: str | None = None
    """TAKE_SNAPSHOT and REPLACE_DISKS: its id."""
    clean: bool = False
    """SAVE_IMAGE: remove the VM's identity from the image."""
    target: MigrationTarget | None = None
    """MIGRATE."""
    command: str | None = None
    """MONITOR: QMP if it begins with a brace, and otherwise the human monitor's language."""
    password: str | None = field(default=None, repr=False)
    """OPEN_DISPLAY."""
    door: GuestPort = GuestPort.CONSOLE
    """OPEN_TUNNEL."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Order:
    host: str
    incarnation: int
    """The run of the worker that the order is for. A later run ignores the order."""
    operation: int
    number: int
    """Rises with each order for this VM. A host ignores any below the highest it has seen."""
    action: str
    vm: VmSpec
    details: Details = Details()

    def __str__(self) -> str:
        """What logs show: never user data or a password."""
        return f"{self.action} {self.vm.name} (job {self.vm.job_id}, operation {self.operation})"
