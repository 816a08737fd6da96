"""What a use case works with: the database at one moment, and what to send once it commits."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any, TypeVar, TypeVarTuple

from sqlalchemy import Executable, func, select
from sqlalchemy.orm import Session

from vmq.control.core.loading import IDS, in_portions
from vmq.control.core.memo import KnownJobs, Memos
from vmq.messaging.orders import Order, Resync
from vmq.model.hosts import HostState
from vmq.model.states import State
from vmq.settings.control import ControlSettings
from vmq.store.tables import Cluster, Host, Job, Operation

_T = TypeVar("_T")
_Arguments = TypeVarTuple("_Arguments")

_CLUSTER = select(Cluster).execution_options(autoflush=False)
_HOSTS = select(Host).where(Host.name.in_(IDS)).execution_options(autoflush=False)
_LAST_CHANGE = select(func.max(Job.change))
_SILENT = select(Host.name).where(
    (Host.health == HostState.DOWN) | (Host.health == HostState.INCOMPATIBLE)
)


@dataclass
class Transaction:
    session: Session
    now: float
    random: Random
    settings: ControlSettings
    memos: Memos = field(default_factory=Memos)
    actor: str | None = None
    """The user on whose behalf this runs, for the events."""
    outbox: dict[int, Operation] = field(default_factory=dict)
    orders: list[tuple[Order, str]] = field(default_factory=list)
    """Each with its host's key."""
    events: list[dict[str, object]] = field(default_factory=list)
    resyncs: list[tuple[str, Resync, str]] = field(default_factory=list)
    """Each with the host that it is for, and that host's key."""
    wakes_placement: bool = False
    has_changed_jobs: bool = False
    is_committed: bool = False
    known_jobs: KnownJobs = field(init=False)
    _hosts: dict[str, Host] = field(default_factory=dict)
    _found: dict[Hashable, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # Before the first query, so that it is no newer than what this transaction sees.
        self.known_jobs = self.memos.jobs

    @cached_property
    def last_change(self) -> int:
        """The highest `Job.change` before this transaction."""
        return self.session.connection().scalar(_LAST_CHANGE) or 0

    @cached_property
    def cluster(self) -> Cluster:
        return self.session.scalars(_CLUSTER).one()

    @cached_property
    def silent_hosts(self) -> set[str]:
        return set(self.session.connection().scalars(_SILENT))

    def host(self, name: str) -> Host:
        """A host that is known to exist, read at most once."""
        return self._hosts.get(name) or self.hosts([name])[name]

    def hosts(self, names: Iterable[str]) -> Mapping[str, Host]:
        """Read those that exist in one go, and return all that have been read."""
        for some in in_portions(set(names) - self._hosts.keys()):
            self._hosts |= {host.name: host for host in self.session.scalars(_HOSTS, some)}
        return self._hosts

    def once(self, find: Callable[["Transaction", *_Arguments], _T], *arguments: *_Arguments) -> _T:
        """Look up something that this transaction does not change, unless it already has."""
        if (key := (find, *arguments)) not in self._found:
            self._found[key] = find(self, *arguments)
        found: _T = self._found[key]
        return found

    def query(self, statement: Executable, **values: object) -> Sequence[Any]:
        """Plain rows, without the cost of the ORM."""
        self.session.flush()
        return self.session.connection().execute(statement, values).all()

    def note_change(self, job: Job) -> None:
        """Have every process read the job again for its next snapshot."""
        job.change, self.has_changed_jobs = self.last_change + 1, True

    def wake_placement(self) -> None:
        """Ask for a pass. While one is already asked for, no second message is sent."""
        if not self.cluster.wants_pass:
            self.cluster.wants_pass = self.wakes_placement = True

    def record(
        self,
        kind: str,
        message: str,
        job: Job | None = None,
        *,
        vm: str | None = None,
        host: str | None = None,
        state: State | None = None,
        notice: str | None = None,
    ) -> None:
        """Add an event. With a `notice` it is also passed to the notification hooks."""
        self.events.append(
            {
                "at": self.now,
                "kind": kind,
                "job_id": job and job.id,
                "vm": vm,
                "host": host,
                "user": self.actor,
                "state": state,
                "message": message,
                "notice": notice,
                "notify_at": self.now if notice and self.settings.hooks.notify else None,
            }
        )
