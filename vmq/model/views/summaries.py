"""Jobs as a table or a line shows them. Each field is that of the same name in the whole view.

These are not dataclasses, which take several times as long to make, to send and to read.
"""

from datetime import datetime

from msgspec import Struct

from vmq.model.results import Result
from vmq.model.states import State


class VmSummary(Struct, frozen=True, gc=False):
    host: str | None
    addresses: tuple[str, ...]


class JobSummary(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    id: int
    name: str
    state: State
    project: str
    user: str
    count: int
    cpus: int
    memory_mib: int
    time_s: float | None
    time_used_s: float
    revision: int
    vms: tuple[VmSummary, ...] = ()
    """May be empty if none has a host."""
    command: tuple[str, ...] = ()
    result: Result | None = None
    exit_status: int | None = None
    tasks: dict[str, int] | None = None
    entry: str | None = None


class VmStatus(Struct, frozen=True, gc=False):
    host: str | None
    state: State


class JobStatus(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """How a job stands, in one line."""

    id: int
    name: str
    state: State
    vms: tuple[VmStatus, ...]
    reason: str | None = None
    pause_reason: str | None = None
    hint: str | None = None
    tasks: dict[str, int] | None = None
    estimated_start: datetime | None = None
    estimate_is_rough: bool = False


class QueueRow(Struct, frozen=True, kw_only=True, gc=False):
    """All of a `QueueEntry`, and the same in JSON."""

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
