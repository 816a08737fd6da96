"""The state table: jobs, their VMs, and what each VM holds on which host.

Only `vmq.control.lifecycle` writes states, gates, reasons and bookings.
"""

from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from sqlalchemy import ColumnElement, ForeignKey, Index, type_coerce
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import Mapped, mapped_column, relationship

from vmq.messaging.reports import Cause
from vmq.model.jobs import JobSpec
from vmq.model.names import vm_name
from vmq.model.platforms import Platform
from vmq.model.resources import Resources
from vmq.model.results import Result, exit_status_of
from vmq.model.snapshots import DiskSnapshot
from vmq.model.states import ENDED, WAITING, State
from vmq.model.vms import Attachment, Hardware, ImageRef, Interface
from vmq.scheduling.snapshot import Slot
from vmq.store.columns import Json, SpecJson, Table

if TYPE_CHECKING:
    from vmq.store.tables.operations import Operation

_Row = TypeVar("_Row", bound=Table)

_UNLISTED_GATES = ("hold", "suspension", "reservation", "array", "turn")
"""A job behind one of these waits for its owner, its tasks or its array, and not in the queue."""


class Job(Table):
    __tablename__ = "jobs"
    __table_args__ = (
        Index(None, "user", "idempotency_key", unique=True),
        Index(None, "name", "project"),
        Index(None, "user", "state", "zone", "gate"),  # to count a user's jobs in the queue
        Index(None, "reservation", "state"),
    )

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    name: Mapped[str]
    project: Mapped[str]
    user: Mapped[str]
    submitted_at: Mapped[float]
    idempotency_key: Mapped[str | None]
    request_digest: Mapped[str]

    spec: Mapped[JobSpec] = mapped_column(SpecJson())
    """With its defaults filled in, and without the name and user data."""
    user_data: Mapped[str | None]
    size: Mapped[Resources] = mapped_column(Json(Resources))
    """Of one VM, with all its disks."""
    image: Mapped[ImageRef] = mapped_column(Json(ImageRef))
    attachments: Mapped[tuple[Attachment, ...] | None] = mapped_column(Json(tuple[Attachment, ...]))
    arch: Mapped[str]
    platform: Mapped[Platform | None] = mapped_column(Json(Platform))
    """What it and its image ask for. None for a job that the first release took."""
    needs: Mapped[frozenset[str]] = mapped_column(Json(frozenset[str]))
    template_digest: Mapped[str | None]
    """Set if it is to start warm."""
    cold_reason: Mapped[str | None]
    """Why it starts cold, though warm was wanted."""
    zone: Mapped[str | None]
    """If set, the job has a `Delegation`, and its state mirrors that in the zone."""
    reservation: Mapped[str | None]
    """As in its spec. There may no longer be a reservation of that name."""

    state: Mapped[State] = mapped_column(index=True)
    desired_state: Mapped[State]
    """`running`, or `suspended` if the job is to stay so until its owner resumes it."""
    gate: Mapped[str | None] = mapped_column(index=True)
    """The name of the gate that keeps a waiting job from the planner."""
    stop_reason: Mapped[str | None] = mapped_column("reason", key="stop_reason")
    """Why it stopped running, or why its last start or suspension failed."""
    wait_reason: Mapped[str | None]
    pause_reason: Mapped[str | None]
    """Why a guest is paused without anyone having asked vmq. The job's clock is then stopped."""
    started_at: Mapped[float | None]
    first_started_at: Mapped[float | None]
    ended_at: Mapped[float | None]

    result: Mapped[Result | None]
    stop_cause: Mapped[Result | None]
    """The result that it is to have, since it was stopped before its work was over."""
    status_due_at: Mapped[float | None] = mapped_column(index=True)
    """Set while it is down, and the exit status of its command may still arrive."""
    retries_used: Mapped[int] = mapped_column(default=0)
    retry_until: Mapped[float | None] = mapped_column(index=True)
    earlier_attempts: Mapped[tuple[int, ...] | None] = mapped_column(Json(tuple[int, ...]))
    attempt_of: Mapped[int | None]
    """Set if this row only keeps an earlier attempt of that job, with its VMs."""
    has_dependencies: Mapped[bool] = mapped_column(default=False)
    is_awaited: Mapped[bool] = mapped_column(default=False)

    is_array: Mapped[bool] = mapped_column(default=False)
    """If so it has an `Array` and no VMs, and its state follows from those of its tasks."""
    array_id: Mapped[int | None]
    """Set for a task, as is its index."""
    array_index: Mapped[int | None]
    array_entry: Mapped[str | None]
    awaits_turn: Mapped[bool] = mapped_column(default=False)
    """It is a task that its array has yet to let into the queue."""

    revision: Mapped[int]
    changed_at: Mapped[float]
    change: Mapped[int] = mapped_column(default=0, index=True)
    """Rises across all jobs with each commit that changes any, so a cache can ask what changed."""

    queued_at: Mapped[float]
    """Its age counts from here. A retry or a preemption keeps it; `start` and `resume` do not."""
    slot: Mapped[Slot | None] = mapped_column(Json(Slot))
    granted_hosts: Mapped[tuple[str, ...] | None] = mapped_column(index=True)
    """Where an outside scheduler has started it, while the room is not yet free."""
    estimated_start: Mapped[float | None]
    failed_on: Mapped[tuple[str, ...]]
    """The host of each failed attempt to start or resume it since it last ran."""
    start_retry_at: Mapped[float | None] = mapped_column(index=True)
    """Set when a pass raised an error in starting it."""
    suspensions: Mapped[int]
    preemptible_at: Mapped[float | None] = mapped_column("spared_until", key="preemptible_at")
    """After a failed save, the planner does not try to suspend it again until then."""

    used_s: Mapped[float]
    clock_since: Mapped[float | None]
    """Set while its time limit is running; `used_s` is what went before."""
    warns_at: Mapped[float | None] = mapped_column(index=True)
    expires_at: Mapped[float | None] = mapped_column(index=True)
    disk_expires_at: Mapped[float | None] = mapped_column(index=True)
    secrets_expire_at: Mapped[float | None] = mapped_column(index=True)

    idle_check_at: Mapped[float | None] = mapped_column(index=True)
    """Set while it runs with `--suspend-idle`: when to look at what its hosts have measured."""
    idle_suspend_at: Mapped[float | None]
    """Set once its owner has been warned."""
    idle_suspended: Mapped[bool] = mapped_column(default=False)
    """It is to stay suspended only until someone uses it."""

    vms: Mapped[list["Vm"]] = relationship(back_populates="job", order_by="Vm.index")

    @hybrid_property
    def in_queue(self) -> bool:
        return self.state in WAITING and self.zone is None and self.gate not in _UNLISTED_GATES

    @in_queue.inplace.expression
    @classmethod
    def _in_queue(cls) -> ColumnElement[bool]:
        is_listed = cls.gate.is_(None) | cls.gate.not_in(_UNLISTED_GATES)
        return cls.state.in_(sorted(WAITING)) & cls.zone.is_(None) & is_listed

    @hybrid_property
    def was_submitted(self) -> bool:
        """Whether it is neither a task nor an earlier attempt, and so has a name of its own."""
        return self.array_id is None and self.attempt_of is None

    @was_submitted.inplace.expression
    @classmethod
    def _was_submitted(cls) -> ColumnElement[bool]:
        return cls.array_id.is_(None) & cls.attempt_of.is_(None)

    @property
    def reason(self) -> str | None:
        return self.wait_reason or self.pause_reason or self.stop_reason

    @property
    def exit_status(self) -> int | None:
        return exit_status_of([vm.exit_status for vm in self.vms])

    @property
    def waiting_vms(self) -> list["Vm"]:
        return [vm for vm in self.vms if vm.state in WAITING]

    @property
    def ended_vms_with_disks(self) -> list["Vm"]:
        return [vm for vm in self.vms if vm.state in ENDED and vm.bookings]

    def time_used_s(self, now: float) -> float:
        return time_used_s(self.used_s, self.clock_since, now)


def time_used_s(used_s: float, clock_since: float | None, now: float) -> float:
    return used_s if clock_since is None else used_s + max(now - clock_since, 0.0)


class _BriefCommand(msgspec.Struct, frozen=True, gc=False):
    argv: tuple[str, ...]


class _BriefSpec(msgspec.Struct, frozen=True, gc=False):
    count: int = JobSpec.count
    time_s: float | None = JobSpec.time_s
    command: _BriefCommand | None = None


BRIEF_SPEC = type_coerce(Job.spec, Json(_BriefSpec)).label("brief_spec")
"""What lists show of a job's spec, which takes a fraction of the time to decode."""


class Vm(Table):
    __tablename__ = "vms"

    id: Mapped[str] = mapped_column(primary_key=True)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), index=True)
    index: Mapped[int]
    state: Mapped[State]
    target_state: Mapped[State | None]
    """Set while it is to be stopped: its state once every host has answered."""
    host: Mapped[str | None]
    """The host whose copy is the true one, or the last that was."""
    order_count: Mapped[int] = mapped_column("orders", key="order_count")
    """The low bits of the number of its latest order."""
    has_disks: Mapped[bool]
    may_be_unbuilt: Mapped[bool] = mapped_column(default=False)
    """It was rebuilt, or its host was lost during its first start, so no missing file is a loss."""
    snapshots: Mapped[tuple[DiskSnapshot, ...] | None] = mapped_column(
        Json(tuple[DiskSnapshot, ...])
    )
    snapshots_mib: Mapped[int] = mapped_column(default=0)
    """Their sum, which each of its bookings holds besides its disks."""
    interfaces: Mapped[tuple[Interface, ...]] = mapped_column(Json(tuple[Interface, ...]))
    addresses: Mapped[tuple[str, ...]]
    hardware: Mapped[Hardware | None] = mapped_column(Json(Hardware))
    pci_functions: Mapped[tuple[str, ...] | None]
    """Those of its host's devices that its guest has."""
    cdrom: Mapped[ImageRef | None] = mapped_column(Json(ImageRef))
    profile_keys: Mapped[tuple[str, ...] | None]
    """The ssh keys that it had from its owner's profile at its first boot."""
    awaits_command: Mapped[bool] = mapped_column(default=False, index=True)
    """It has a command to run, and has not yet said that it will."""
    exit_status: Mapped[int | None]
    status_bytes: Mapped[int | None]
    """How much of its guest's status stream has been applied."""
    pause_cause: Mapped[Cause | None]
    """Set while its guest is paused, unless that was asked of vmq."""
    is_mute: Mapped[bool] = mapped_column(default=False)
    """Since it was started, its guest has printed nothing and read next to nothing."""
    has_dirty_disk: Mapped[bool] = mapped_column(default=False)
    """Its guest has run, and has not powered itself off since."""
    charged_since: Mapped[float | None]
    retry_at: Mapped[float | None] = mapped_column("unmoved_until", key="retry_at")
    """After a failed move or prefetch, vmq does not try another by itself until then."""

    job: Mapped[Job] = relationship(back_populates="vms")
    bookings: Mapped[list["Booking"]] = relationship(
        back_populates="vm", cascade="all, delete-orphan", order_by="Booking.host"
    )
    operation: Mapped["Operation | None"] = relationship(foreign_keys="Operation.occupies")

    @property
    def name(self) -> str:
        return vm_name(self.job.name, self.index, self.job.spec.count)

    @property
    def home(self) -> str:
        """`host`, for a VM that is known to have been placed."""
        assert self.host is not None, "only a VM that has been placed is given orders"
        return self.host

    @property
    def platform(self) -> Platform:
        """What it had at its first start, or else what it is to have."""
        if self.hardware:
            return self.hardware.platform
        return self.job.platform or Platform(video=not self.has_disks)

    @property
    def has_booted(self) -> bool:
        """Whether it is known to have run on the disks that it has."""
        return self.has_disks and not self.may_be_unbuilt

    @property
    def is_active(self) -> bool:
        """Whether it holds CPUs and memory anywhere."""
        return self.charged_since is not None

    @property
    def is_saved(self) -> bool:
        """Whether it may have a memory file."""
        return any(booking.saved_mib for booking in self.bookings)

    def new_row(self, table: type[_Row], **values: Any) -> _Row:
        """Make a booking or an operation of this VM, as a row that can be attached to it."""
        return table(vm_id=self.id, **values)

    def booking_on(self, host: str | None) -> "Booking | None":
        return next((booking for booking in self.bookings if booking.host == host), None)


class Booking(Table):
    """What a VM holds on a host. It lasts as long as the VM may have anything there."""

    __tablename__ = "bookings"

    vm_id: Mapped[str] = mapped_column(ForeignKey("vms.id"), primary_key=True)
    host: Mapped[str] = mapped_column(ForeignKey("hosts.name"), primary_key=True, index=True)
    active: Mapped[bool]
    """Whether it holds CPUs, memory and extra resources besides its disks."""
    saved_mib: Mapped[int]
    """The disk that it holds for a memory file."""
    serial: Mapped[int]
    """Of the host's last report on this VM that was applied."""
    unconfirmed: Mapped[bool] = mapped_column("presumed", key="unconfirmed", default=False)
    """The host was fenced during a recovery, and has yet to confirm that it has the VM."""

    vm: Mapped[Vm] = relationship(back_populates="bookings")
