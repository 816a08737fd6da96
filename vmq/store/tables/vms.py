"""The state table's VMs, and what each holds on which host.

Only `vmq.control.lifecycle` writes states and bookings.
"""

from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from vmq.messaging.reports import Cause
from vmq.model.names import vm_name
from vmq.model.platforms import Platform
from vmq.model.snapshots import DiskSnapshot
from vmq.model.states import State
from vmq.model.vms import Hardware, ImageRef, Interface
from vmq.store.columns import Json, Table
from vmq.store.tables.jobs import Job

if TYPE_CHECKING:
    from vmq.store.tables.operations import Operation

_Row = TypeVar("_Row", bound=Table)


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
