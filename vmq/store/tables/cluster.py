"""The cluster as a whole, and its hosts."""

import time
import uuid

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from vmq.messaging.reports import Heartbeat, Sample
from vmq.model.hosts import Capabilities, Capacity, HostState
from vmq.store.columns import Json, Serial, Table


class Cluster(Table):
    """The one row about the cluster itself."""

    __tablename__ = "cluster"

    id: Mapped[str] = mapped_column(primary_key=True)
    epoch: Mapped[int] = mapped_column(default=0)
    """The high bits of every order's number. Restoring a backup raises it."""
    recovering: Mapped[bool] = mapped_column(default=False)
    """After a restore, until every host has said what it really has."""
    resync_round: Mapped[int] = mapped_column("roll_call_round", default=0)
    oldest_code: Mapped[str | None]
    """The migration that a process's code must have, to understand what is stored."""

    # Ids are drawn here, under the lock, so that a pass can insert its rows in bulk.
    last_job: Mapped[int] = mapped_column(default=0)
    last_operation: Mapped[int] = mapped_column(default=0)
    last_mac: Mapped[int]

    wants_pass: Mapped[bool] = mapped_column(default=False)
    next_pass_at: Mapped[float] = mapped_column(default=0.0)
    last_pass_s: Mapped[float] = mapped_column(default=0.0)
    ticked_at: Mapped[float] = mapped_column(default=0.0)
    listening_since: Mapped[float] = mapped_column(default=0.0)
    """When the control plane last came back. Silence before then is not a host's fault."""


def _stamp() -> str:
    return uuid.uuid4().hex


class Host(Table):
    __tablename__ = "hosts"

    name: Mapped[str] = mapped_column(primary_key=True)
    stamp: Mapped[str] = mapped_column(default=_stamp, onupdate=_stamp)
    """Changes with any other column, so that a pass need read only the hosts that did."""
    changed_at: Mapped[float] = mapped_column(default=time.time, onupdate=time.time)
    token_digest: Mapped[str] = mapped_column(unique=True)
    signing_key: Mapped[str]
    broker_digest: Mapped[str]

    # What admins say
    draining: Mapped[bool] = mapped_column(default=False)
    evacuating: Mapped[bool] = mapped_column(default=False)
    note: Mapped[str] = mapped_column(default="")
    labels: Mapped[dict[str, str]] = mapped_column(Json(dict[str, str]), default=dict)
    projects: Mapped[tuple[str, ...]] = mapped_column(default=())

    # What the control plane concludes
    health: Mapped[HostState] = mapped_column(default=HostState.NEW, index=True)
    reason: Mapped[str | None]
    strays: Mapped[tuple[str, ...]] = mapped_column(default=())
    save_mib_s: Mapped[float | None]
    restore_mib_s: Mapped[float | None]

    # What its worker says
    incarnation: Mapped[int] = mapped_column(default=0)
    version: Mapped[str | None]
    capacity: Mapped[Capacity] = mapped_column(Json(Capacity), default=Capacity())
    capabilities: Mapped[Capabilities] = mapped_column(Json(Capabilities), default=Capabilities())
    foreign_cpus: Mapped[int] = mapped_column(default=0)
    foreign_memory_mib: Mapped[int] = mapped_column(default=0)
    images: Mapped[tuple[str, ...]] = mapped_column(default=())
    images_used_mib: Mapped[int] = mapped_column(default=0)
    templates: Mapped[dict[str, str] | None] = mapped_column(Json(dict[str, str]))
    """The key of each that is ready there, by its id."""
    problem: Mapped[str | None]
    """Why it can start no guest."""

    heartbeat: Mapped["HostHeartbeat"] = relationship(cascade="all, delete-orphan", lazy="joined")

    @property
    def state(self) -> HostState:
        return HostState.DRAINING if self.health is HostState.UP and self.draining else self.health

    @property
    def takes_jobs(self) -> bool:
        return self.state is HostState.UP and self.problem is None


class HostHeartbeat(Table):
    """The part of a host that every heartbeat changes."""

    __tablename__ = "pulses"

    host: Mapped[str] = mapped_column(ForeignKey("hosts.name"), primary_key=True)
    serial: Mapped[int] = mapped_column(default=0)
    cleared_serial: Mapped[int] = mapped_column(default=0)
    """Of the last report that a VM was destroyed there."""
    seen_at: Mapped[float | None]
    clock_offset_s: Mapped[float] = mapped_column(default=0.0)
    free_disk_mib: Mapped[int | None]
    fence_tried_at: Mapped[float | None]
    samples: Mapped[tuple[Sample, ...]] = mapped_column(
        Json(tuple[Sample, ...]), default=(), deferred=True
    )
    answered_round: Mapped[int] = mapped_column(default=0)
    answer: Mapped[Heartbeat | None] = mapped_column(Json(Heartbeat), deferred=True)
    """While the cluster recovers: its latest heartbeat since it answered a resync."""


class Maintenance(Table):
    __tablename__ = "maintenance"

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    host: Mapped[str] = mapped_column(ForeignKey("hosts.name", ondelete="CASCADE"))
    start_at: Mapped[float]
    end_at: Mapped[float]
    note: Mapped[str]
