"""Hosts and jobs as Maui wants them described.

Two fields are left out on purpose: Maui purges a job whose UPDATETIME is older than a poll, and
takes NAME for the job's id.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from vmq.wiki.names import JobLabel, safe_word

MAX_LIMIT_S = 2_000_000_000
"""Maui starts no job with a much longer limit, and gives one with none about 100 days."""

_Value = str | int | datetime | tuple[str, ...] | None


class NodeState(StrEnum):
    USABLE = "Unknown"
    """Maui then works the load out from the jobs."""
    DRAINING = "Draining"
    DOWN = "Down"


class JobState(StrEnum):
    IDLE = "Idle"
    HOLD = "Hold"
    STARTING = "Starting"
    RUNNING = "Running"
    SUSPENDED = "Suspended"
    """Maui resumes such a job by itself as soon as there is room."""
    COMPLETED = "Completed"
    REMOVED = "Removed"


@dataclass(frozen=True, slots=True, kw_only=True)
class NodeRecord:
    name: str
    state: NodeState
    cpus: int
    memory_mib: int

    def __str__(self) -> str:
        fields: dict[str, _Value] = {
            "STATE": self.state,
            "CPROC": self.cpus,
            "CMEMORY": self.memory_mib,
        }
        return _record(safe_word(self.name), fields)


@dataclass(frozen=True, slots=True, kw_only=True)
class JobRecord:
    """CPUs and memory are those of each VM."""

    label: JobLabel
    state: JobState
    user: str
    project: str
    queued_at: datetime
    limit_s: int | None
    vms: int
    cpus: int
    memory_mib: int
    apart: bool = False
    allowed_hosts: tuple[str, ...] = ()
    not_before: datetime | None = None
    deadline: datetime | None = None
    qos: str | None = None
    hosts: tuple[str, ...] = ()
    """One for each VM, once it has started."""
    freed_hosts: tuple[str, ...] = ()
    """Where its other VMs ran, which have ended. They are not sent."""
    started_at: datetime | None = None
    ended_at: datetime | None = None

    def __str__(self) -> str:
        limit_s = MAX_LIMIT_S if self.limit_s is None else self.limit_s
        fields: dict[str, _Value] = {
            "STATE": self.state,
            "UNAME": self.user,
            "GNAME": self.project,
            "QUEUETIME": self.queued_at,
            "WCLIMIT": max(1, min(limit_s, MAX_LIMIT_S)),
            "TASKS": self.vms,
            # Maui takes TASKPERNODE for a minimum, so only NODES keeps the tasks apart.
            "NODES": self.vms if self.apart else None,
            "TASKPERNODE": 1 if self.apart else None,
            "DPROCS": self.cpus,
            "DMEM": self.memory_mib,
            "HOSTLIST": self.allowed_hosts,
            "STARTDATE": self.not_before,
            "ENDDATE": self.deadline,
            "QOS": self.qos,
            "TASKLIST": self.hosts,
            "STARTTIME": self.started_at,
            "COMPLETETIME": self.ended_at,
        }
        return _record(safe_word(str(self.label)), fields)


def _record(name: str, fields: Mapping[str, _Value]) -> str:
    # Maui misreads an empty value, and drops a last field that lacks its semicolon.
    texts = ((field, _text(value)) for field, value in fields.items())
    return f"{name}:" + "".join(f"{field}={text};" for field, text in texts if text)


def _text(value: _Value) -> str:
    match value:
        case None:
            return ""
        case str():
            return safe_word(value)
        case int():
            return str(value)
        case datetime():
            return str(int(value.timestamp()))
        case tuple():
            return ":".join(map(safe_word, value))
