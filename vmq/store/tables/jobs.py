"""The state table: jobs, their VMs, what each holds on which host, and what is being done to it."""

from sqlalchemy import ForeignKey, Index, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from vmq.messaging.orders import Details
from vmq.messaging.reports import Power
from vmq.model.jobs import JobSpec
from vmq.model.operations import OperationKind, OperationState
from vmq.model.resources import Resources
from vmq.model.states import State
from vmq.model.vms import Hardware, ImageRef, Interface
from vmq.scheduling.snapshot import Slot
from vmq.store.columns import Json, Table


class Job(Table):
    __tablename__ = "jobs"
    __table_args__ = (
        Index(None, "user", "idempotency_key", unique=True),
        Index(None, "name", "project"),
        Index(None, "in_queue", "user"),
    )

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    name: Mapped[str]
    project: Mapped[str]
    user: Mapped[str]
    submitted_at: Mapped[float]
    idempotency_key: Mapped[str | None]
    request_digest: Mapped[str]

    spec: Mapped[JobSpec] = mapped_column(Json(JobSpec))
    """With its defaults filled in, and without the name and user data."""
    user_data: Mapped[str | None]
    size: Mapped[Resources] = mapped_column(Json(Resources))
    """Of one VM, with all its disks."""
    image: Mapped[ImageRef] = mapped_column(Json(ImageRef))
    arch: Mapped[str]
    needs: Mapped[frozenset[str]] = mapped_column(Json(frozenset[str]))
    zone: Mapped[str | None]
    """If set, the job has a `Delegation`, and its state mirrors that in the zone."""

    state: Mapped[State] = mapped_column(index=True)
    reason: Mapped[str | None]
    revision: Mapped[int]
    changed_at: Mapped[float]
    change: Mapped[int] = mapped_column(default=0, index=True)
    """Rises across all jobs with each commit that changes any, so a pass can ask for the news."""
    started_at: Mapped[float | None]
    ended_at: Mapped[float | None]

    in_queue: Mapped[bool]
    queued_at: Mapped[float]
    """Its age counts from here. A retry or a preemption keeps it; `start` and `resume` do not."""
    slot: Mapped[Slot | None] = mapped_column(Json(Slot))
    granted_hosts: Mapped[tuple[str, ...] | None] = mapped_column(index=True)
    """Where an outside scheduler has started it, while the room is not yet free."""
    estimated_start: Mapped[float | None]
    fresh: Mapped[bool]
    """None of its VMs has been given a host yet, so a pass need not read them."""
    has_run: Mapped[bool]
    """Its disks may hold work, so a failed start must not discard them."""
    failed_on: Mapped[tuple[str, ...]]
    resumes: Mapped[bool]
    """Once suspended, it waits for room and not for its owner."""
    fallback: Mapped[State | None]
    """Where all its VMs go back to if only some can be suspended, or resumed."""
    suspensions: Mapped[int]
    spared_until: Mapped[float | None]
    """After a failed save, the planner leaves it alone for a while."""

    used_s: Mapped[float]
    clock_since: Mapped[float | None]
    """Set while its time limit is running; `used_s` is what went before."""
    warns_at: Mapped[float | None] = mapped_column(index=True)
    expires_at: Mapped[float | None] = mapped_column(index=True)
    disk_expires_at: Mapped[float | None] = mapped_column(index=True)

    vms: Mapped[list["Vm"]] = relationship(back_populates="job", order_by="Vm.index")


class Vm(Table):
    __tablename__ = "vms"

    id: Mapped[str] = mapped_column(primary_key=True)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), index=True)
    index: Mapped[int]
    state: Mapped[State]
    host: Mapped[str | None]
    """The host whose copy is the true one, or the last that was."""
    orders: Mapped[int]
    """The low bits of the number of its latest order."""
    has_disks: Mapped[bool]
    may_be_unbuilt: Mapped[bool] = mapped_column(default=False)
    """Its host was lost during its first start, so its disks may be missing without any loss."""
    interfaces: Mapped[tuple[Interface, ...]] = mapped_column(Json(tuple[Interface, ...]))
    addresses: Mapped[tuple[str, ...]]
    hardware: Mapped[Hardware | None] = mapped_column(Json(Hardware))
    cdrom: Mapped[ImageRef | None] = mapped_column(Json(ImageRef))
    awaits_command: Mapped[bool] = mapped_column(default=False, index=True)
    """It has a command to run, and has not yet said that it will."""
    exit_status: Mapped[int | None]
    charged_since: Mapped[float | None]
    unmoved_until: Mapped[float | None]
    """After a failed move, an evacuation leaves it alone for a while."""

    job: Mapped[Job] = relationship(back_populates="vms")
    bookings: Mapped[list["Booking"]] = relationship(
        back_populates="vm", cascade="all, delete-orphan", order_by="Booking.host"
    )
    operation: Mapped["Operation | None"] = relationship(foreign_keys="Operation.occupies")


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
    """Of the host's last report on this VM that was believed."""
    presumed: Mapped[bool] = mapped_column(default=False)
    """The host was fenced during a recovery, and has yet to confirm that it has the VM."""

    vm: Mapped[Vm] = relationship(back_populates="bookings")


class Operation(Table):
    """One lifecycle action on one VM: a series of orders, of which the row holds the current."""

    __tablename__ = "operations"
    __table_args__ = (Index(None, "state", "host"),)

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    vm_id: Mapped[str] = mapped_column(ForeignKey("vms.id"), index=True)
    occupies: Mapped[str | None] = mapped_column(ForeignKey("vms.id"), index=True)
    """The VM again, while this is the one operation that it has under way."""
    kind: Mapped[OperationKind]
    state: Mapped[OperationState]
    created_at: Mapped[float]
    ended_at: Mapped[float | None] = mapped_column(index=True)
    progress: Mapped[float | None]
    error: Mapped[str | None]
    result: Mapped[str | None]

    # The current order
    action: Mapped[str] = mapped_column(String(32))
    host: Mapped[str]
    number: Mapped[int]
    details: Mapped[Details] = mapped_column(Json(Details))
    issued_at: Mapped[float]
    send_at: Mapped[float | None] = mapped_column(index=True)
    sends: Mapped[int]
    failures: Mapped[int]

    # For a move or a migration
    source: Mapped[str | None]
    target: Mapped[str | None]
    seen_power: Mapped[Power | None]
    """How the guest was last seen, on the host that has it."""
    was_paused: Mapped[bool | None]

    # For a stop
    fate: Mapped[State | None]
    keeps_disks: Mapped[bool | None]
    force_at: Mapped[float | None]

    # For a change of CD-ROM, or an image being saved
    image: Mapped[ImageRef | None] = mapped_column(Json(ImageRef))
    image_name: Mapped[str | None]

    vm: Mapped[Vm] = relationship(foreign_keys=[vm_id])
