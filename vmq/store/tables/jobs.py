"""The state table's jobs.

Only `vmq.control.lifecycle` writes states, gates and reasons.
"""

from typing import TYPE_CHECKING

import msgspec
from sqlalchemy import ColumnElement, Index, type_coerce
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import Mapped, mapped_column, relationship

from vmq.model.jobs import JobSpec
from vmq.model.platforms import Platform
from vmq.model.resources import Resources
from vmq.model.results import Result, exit_status_of
from vmq.model.states import ENDED, WAITING, State
from vmq.model.vms import Attachment, ImageRef
from vmq.scheduling.snapshot import Slot
from vmq.store.columns import Json, SpecJson, Table

if TYPE_CHECKING:
    from vmq.store.tables.vms import Vm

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
