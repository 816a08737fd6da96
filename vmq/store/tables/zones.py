"""The clusters to which this one may hand jobs, and the jobs that it has handed to them."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from vmq.model.resources import Resources
from vmq.model.views.jobs import JobView
from vmq.model.views.zones import Summary
from vmq.store.columns import Json, Table
from vmq.store.tables.jobs import Job


class Zone(Table):
    __tablename__ = "zones"

    cluster_id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    url: Mapped[str]
    token: Mapped[str]
    ca_file: Mapped[str | None]
    weight_offset: Mapped[float]
    weight_scale: Mapped[float]

    online: Mapped[bool]
    failures: Mapped[int]
    last_error: Mapped[str | None]
    last_error_at: Mapped[float | None]
    seen_at: Mapped[float]
    poll_at: Mapped[float]
    summary: Mapped[Summary] = mapped_column(Json(Summary))
    """The last that it gave."""


class Delegation(Table):
    """The part of a job that belongs to a zone. Such a job has no bookings and no operations."""

    __tablename__ = "delegations"

    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), primary_key=True)
    cluster_id: Mapped[str]
    """The zone's, which a new zone of the same name does not share."""
    is_open: Mapped[bool] = mapped_column(index=True)
    """Until the job has ended."""
    is_sent: Mapped[bool]
    """The zone may have the job, whether or not it has said so."""
    cancel_requested: Mapped[bool] = mapped_column("is_doomed", key="cancel_requested")
    """The job is to be destroyed as soon as the zone answers."""
    due_at: Mapped[float | None] = mapped_column(index=True)
    """When to try again to hand the job over, or to destroy it."""
    claim: Mapped[Resources] = mapped_column(Json(Resources))
    """What it counts for against its project's cap."""
    claimed_until: Mapped[float | None]
    """While a request that needs room is on its way, the claim stands whatever the zone reports."""
    remote: Mapped[JobView | None] = mapped_column(Json(JobView))
    """The job as the zone last showed it."""

    job: Mapped[Job] = relationship()


class RemoteOperation(Table):
    """A number of this cluster's for an operation in a zone."""

    __tablename__ = "remote_operations"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), index=True)
    remote_id: Mapped[int]
