"""Jobs, their VMs, and what happens to them."""

from dataclasses import dataclass, field
from datetime import datetime

from vmq.model.dependencies import Condition
from vmq.model.jobs import Quota
from vmq.model.operations import OperationKind, OperationState
from vmq.model.platforms import Platform
from vmq.model.results import Result
from vmq.model.states import State
from vmq.model.vms import NetworkKind


@dataclass(frozen=True, kw_only=True)
class VmView:
    id: str
    name: str
    state: State
    host: str | None
    """Where it runs, where its disk is, or where it last ran."""
    addresses: tuple[str, ...]
    macs: tuple[str, ...]
    cpu_model: str | None
    has_host_cpu: bool = False
    """Whether it has the whole CPU of a host, of which `cpu_model` is the closest name."""
    machine: str | None
    network_kinds: tuple[NetworkKind, ...] = ()
    exit_status: int | None = None
    """Of the job's command, once that has ended."""
    pci_functions: tuple[str, ...] = ()
    """The addresses on its host of the devices that it holds, with the rest of their groups."""
    disk_warning: str | None = None
    """For a VM that is off: why its disk may hold a damaged file system."""


@dataclass(frozen=True, kw_only=True)
class DependencyView:
    job: int
    name: str
    condition: Condition
    result: Result | None
    """That of the job which is awaited."""
    is_met: bool


@dataclass(frozen=True, kw_only=True)
class JobView:
    id: int
    name: str
    state: State
    project: str
    user: str
    reason: str | None
    """The first that it has of `wait_reason`, `pause_reason` and `stop_reason`."""
    estimated_start: datetime | None
    """When it will start or resume, if every job runs to its limit and no other arrives."""
    in_queue: bool
    """Whether it waits for room. A suspended job does once it is to be resumed."""
    image: str
    count: int
    cpus: int
    memory_mib: int
    disk_mib: int
    quota: Quota
    keep: bool
    priority: int
    time_s: float | None
    time_used_s: float
    submitted_at: datetime
    started_at: datetime | None
    """When it last began to run. `start` and `resume` clear it."""
    ended_at: datetime | None
    disk_expires_at: datetime | None
    """Until then, `start` can queue an ended job again."""
    revision: int
    """Rises with each change."""
    vms: tuple[VmView, ...]
    command: tuple[str, ...] = ()
    results: tuple[str, ...] = ()
    """The paths that the command sends back."""
    zone: str | None = None
    """The zone that it was handed to. Its hosts are then shown as `zone/host`."""
    pause_reason: str | None = None
    """Why a guest is paused although nobody asked vmq for that. Its time does not count."""
    hint: str | None = None
    """What seems to be wrong with a job that runs."""
    stop_reason: str | None = None
    """Why it is no longer running, or why its last start or suspension failed."""
    wait_reason: str | None = None
    """What it waits for."""
    devices: dict[str, int] = field(default_factory=dict, hash=False)
    """How many of each kind each VM has."""
    estimate_is_rough: bool = False
    estimated_suspension: datetime | None = None
    """When it will have to make way for a reservation or for maintenance."""
    platform: Platform | None = None
    """What its first VM has, or is to have. Null until a job's zone has said."""
    result: Result | None = None
    exit_status: int | None = None
    """Of its command: the first that is not 0, once each VM has given one."""
    first_started_at: datetime | None = None
    """When this attempt first began to run."""
    attempt: int = 0
    """From 1. A server that knows no results leaves it at 0."""
    retries: int = 0
    earlier_attempts: tuple[int, ...] = ()
    """The ids under which they can be shown, with their output."""
    retry_until: datetime | None = None
    awaits: tuple[DependencyView, ...] = ()
    waits_for_dependency: bool = False
    """Whether nothing of it can run until a job that it awaits has gone further."""
    tasks: dict[str, int] | None = field(default=None, hash=False)
    """For an array: how many of its tasks have each result or, lacking one, each state."""
    indices: str | None = None
    throttle: int | None = None
    array: int | None = None
    """For a task: its array's id, and then its own index and entry."""
    index: int | None = None
    entry: str | None = None
    datasets: tuple[str, ...] = ()
    """Each is `NAME:PATH`, as are the inputs and the caches."""
    inputs: tuple[str, ...] = ()
    caches: tuple[str, ...] = ()
    reservation: str | None = None
    suspend_idle_s: float | None = None
    idle_suspension: datetime | None = None
    """Set once its owner has been warned: when it will be suspended, unless it is used."""
    wakes_on_use: bool = False
    """Whether it is suspended, or being suspended, for being idle."""
    warm: bool = False
    """Whether its VMs are clones of a template, or are to be."""
    cold_reason: str | None = None
    """Why not, if that was wanted."""


@dataclass(frozen=True)
class VmOfJob:
    vm: VmView
    job: JobView


@dataclass(frozen=True, kw_only=True)
class Waking:
    """The answer to a request to wake a VM."""

    vm: VmView
    job: JobView
    is_waking: bool = False
    """Whether it is on its way back from a suspension."""
    ready_at: datetime | None = None
    """When it should run, if every other job runs to its limit."""
    message: str


@dataclass(frozen=True, kw_only=True)
class OperationView:
    id: int
    kind: OperationKind
    state: OperationState
    job: int
    vm: str
    host: str
    target: str | None
    step: str
    """The action that a host is carrying out, or last did."""
    progress: float | None
    error: str | None
    result: str | None
    """A monitor's answer, or a display's `address:port`."""


@dataclass(frozen=True)
class Ticket:
    """The answer to a request that takes time: the job as it now is, and what was begun."""

    job: JobView
    operations: tuple[OperationView, ...]


@dataclass(frozen=True)
class Display:
    operation: OperationView
    password: str


@dataclass(frozen=True, kw_only=True)
class EventView:
    id: int
    at: datetime
    kind: str
    job: int | None
    job_name: str | None
    vm: str | None
    host: str | None
    user: str | None
    """Who asked for it, if anyone did."""
    state: State | None
    """The job's new state, for an event of the kind `state`."""
    message: str
    job_owner: str | None = None
    """Set for another user's job in an isolated project, which is named `OWNER~NAME`."""


@dataclass(frozen=True, kw_only=True)
class QueueEntry:
    position: int
    id: int
    name: str
    state: State
    project: str
    user: str
    count: int
    cpus: int
    memory_mib: int
    time_s: float | None
    submitted_at: datetime
    cause: str | None
    reason: str
    estimated_start: datetime | None
    estimate_is_rough: bool = False


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """Why a job waits or, for a dry run, what would become of it."""

    job: int | None
    name: str
    state: State
    cause: str | None
    reason: str
    position: int | None
    estimated_start: datetime | None
    hosts: tuple[str, ...]
    """Where it would start, if that is known."""
    removed: dict[str, int]
    """How many hosts each filter removed."""
    ahead: tuple[QueueEntry, ...]
    """The first few of the jobs that are ahead of it."""
    hint: str | None = None
    stop_reason: str | None = None
    """Why it is no longer running, or why its last start failed."""
    estimate_is_rough: bool = False
    estimated_suspension: datetime | None = None
    booked_start: datetime | None = None
    """The start of its booking, which allows for guests that are slow to shut down."""


@dataclass(frozen=True, kw_only=True)
class VmStats:
    vm: str
    job: int
    project: str
    host: str
    at: datetime
    cpu_percent: float
    memory_mib: int
    disk_used_mib: int
    disk_read_bytes: int
    disk_written_bytes: int
    received_bytes: int
    sent_bytes: int
    idle_s: float | None = None
    """With `--suspend-idle`: for how long its host has seen it unused."""
    owner: str | None = None
    """As `EventView.job_owner`."""
