"""What a use case works with: the database at one moment, and what to send once it commits."""

from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, TypeVar, TypeVarTuple

from sqlalchemy import Executable, bindparam, exists, func, insert, select, update
from sqlalchemy.orm import Session, joinedload

from vmq.control.core.changes import ChangedJobs
from vmq.control.core.effects import Effects
from vmq.control.core.loading import IDS, in_batches, jobs_by_vm
from vmq.model.hosts import HostState
from vmq.model.states import State
from vmq.settings.control import ControlSettings
from vmq.store import migrations
from vmq.store.bulk_inserts import rows_to_insert
from vmq.store.database import server_run
from vmq.store.tables import Array, Cluster, Event, Host, Job, Operation

_T = TypeVar("_T")
_Arguments = TypeVarTuple("_Arguments")

_CLUSTER = select(Cluster).execution_options(autoflush=False)
_HOSTS = select(Host).where(Host.name.in_(IDS)).execution_options(autoflush=False)
_ARRAY = (
    select(Array)
    .where(Array.job_id == bindparam("id"))
    .options(joinedload(Array.job, innerjoin=True))
    .execution_options(autoflush=False)
)
_LAST_CHANGE = select(func.max(Job.change))
_SILENT = select(Host.name).where(
    Host.health.in_([HostState.DOWN, HostState.INCOMPATIBLE])
    | (Host.health == HostState.FENCED) & exists().where(Cluster.recovering)
)
_ADD_EVENTS = insert(Event)
_WRITE_ANYTHING = update(Cluster).values(last_job=Cluster.last_job)
_MISSED_TICKS = 5
_MIN_TICK_TIMEOUT_S = 15.0
"""A long placement pass holds up the tick."""

Cache = dict[type, tuple[Hashable, Any]]
"""Immutable values that outlive a transaction, one of each type. A process's threads share it.

Each is kept with its `server_run`, and counts only in that: a failover can repeat change numbers.
"""


@dataclass(frozen=True)
class CommitHooks:
    """What the layers above do in every transaction, without the use case having to ask."""

    reconcile_job: Callable[["Transaction", Job], None]
    """Called for each job that has changed."""
    send_order: Callable[["Transaction", Operation], None]
    """Called for each operation in the outbox."""


class Transaction:
    def __init__(
        self,
        session: Session,
        now: float,
        random: Random,
        settings: ControlSettings,
        hooks: CommitHooks,
        cache: Cache,
        actor: str | None = None,
    ) -> None:
        self.session = session
        self.now = now
        self.random = random
        self.settings = settings
        self.actor = actor
        """The user on whose behalf this runs, for the events."""
        self.changed_jobs = ChangedJobs(session)
        self.outbox: dict[int, Operation] = {}
        """The operations whose current order is to be sent, by id."""
        self.effects = Effects()
        self.is_committed = False
        self._hooks = hooks
        self._shared_cache = cache
        # Copied before the first query, so that it is no newer than what this transaction sees.
        self._cache = cache.copy()
        self._hosts: dict[str, Host] = {}
        self._arrays: dict[int, Array] = {}
        self._loaded: list[Job] = []
        self._found: dict[Hashable, Any] = {}

    # Reading

    @cached_property
    def last_change(self) -> int:
        """The highest `Job.change` before this transaction."""
        return self.session.connection().scalar(_LAST_CHANGE) or 0

    @cached_property
    def _server_run(self) -> Hashable:
        return server_run(self.session)

    @cached_property
    def cluster(self) -> Cluster:
        cluster = self.session.scalars(_CLUSTER).one()
        migrations.check_code(cluster.oldest_code)  # it may have risen since this process began
        return cluster

    @cached_property
    def silent_hosts(self) -> set[str]:
        """Those whose VMs are `unknown`. A fenced host's are so only until a recovery is over."""
        return set(self.session.connection().scalars(_SILENT))

    @property
    def is_ticking(self) -> bool:
        """Whether beat and the control worker are running."""
        timeout_s = max(_MISSED_TICKS * self.settings.timing.tick_s, _MIN_TICK_TIMEOUT_S)
        return self.now - self.cluster.ticked_at <= timeout_s

    def host(self, name: str) -> Host:
        """A host that is known to exist, read at most once."""
        return self._hosts.get(name) or self.hosts([name])[name]

    def hosts(self, names: Iterable[str]) -> Mapping[str, Host]:
        """Read those that exist in one go, and return all that have been read."""
        for batch in in_batches(set(names) - self._hosts.keys()):
            self._hosts |= {host.name: host for host in self.session.scalars(_HOSTS, batch)}
        return self._hosts

    def load_jobs_of(self, vms: Collection[str]) -> None:
        """Read these VMs' jobs whole, and keep them, so that working on them needs no query."""
        self._loaded += jobs_by_vm(self.session, vms)

    def array(self, job_id: int) -> Array:
        """One that is known to exist, read at most once: its table of tasks may be large."""
        if job_id not in self._arrays:
            self._arrays[job_id] = self.session.scalars(_ARRAY, {"id": job_id}).one()
        return self._arrays[job_id]

    def array_of(self, task: Job) -> Array:
        assert task.array_id is not None, "only a task has an array"
        return self.array(task.array_id)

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

    def cached(self, kind: type[_T]) -> _T | None:
        run, value = self._cache.get(kind, (None, None))
        return value if run == self._server_run else None

    def follows(self, epoch: int | None, change: int) -> bool:
        """Whether what was read at that change can be brought up to date from later changes."""
        return epoch == self.cluster.epoch and change <= self.last_change

    def keep_in_cache(self, value: object) -> None:
        self._cache[type(value)] = self._shared_cache[type(value)] = self._server_run, value

    def shared(self, kind: type[_T]) -> _T:
        """The one instance in this process, which other transactions may be using meanwhile."""
        value: _T
        run, value = self._shared_cache.setdefault(kind, new := (self._server_run, kind()))
        if run != self._server_run:
            _, value = self._shared_cache[kind] = new
        return value

    # Writing

    def wake_placement(self) -> None:
        """Ask for a pass. While one is already asked for, no second message is sent."""
        if not self.cluster.wants_pass:
            self.cluster.wants_pass = self.effects.wakes_placement = True

    def record(
        self,
        kind: str,
        message: str,
        job: Job | None = None,
        *,
        vm: str | None = None,
        host: str | None = None,
        state: State | None = None,
        notification: str | None = None,
    ) -> None:
        """Add an event. With a `notification` it is also passed to the notification hooks.

        That does not hold for a task: the owner hears only of its array.
        """
        if job is not None and job.array_id is not None:
            notification = None
        self.effects.events.append(
            {
                "at": self.now,
                "kind": kind,
                "job_id": None if job is None else job.id,
                "vm": vm,
                "host": host,
                "user": self.actor,
                "state": state,
                "message": message,
                "notification": notification,
                "notify_at": self.now if notification and self.settings.hooks.notify else None,
            }
        )

    def reconcile_jobs(self) -> None:
        """Bring up to date all that is derived from the jobs that have changed so far.

        The commit does this. So does whatever reads derived values before it: a view, a snapshot,
        and each report of a host.
        """
        pending = OrderedDict.fromkeys(self.changed_jobs.take())
        while pending:
            job, _ = pending.popitem(last=False)
            self._hooks.reconcile_job(self, job)
            job.revision += 1
            job.changed_at, job.change = self.now, self.last_change + 1
            # One job's end may open another's gate, and a task's changes its array.
            pending.update((other, None) for other in self.changed_jobs.take() if other is not job)

    def send_outbox(self) -> None:
        self.hosts(operation.host for operation in self.outbox.values())
        for operation in self.outbox.values():
            self._hooks.send_order(self, operation)
        self.outbox.clear()

    def prepare_commit(self) -> None:
        self.reconcile_jobs()
        self.send_outbox()
        if self.effects.events:
            self.session.connection().execute(_ADD_EVENTS, self.effects.events)
        elif self.actor is not None:
            # A repeated request may have found what no standby has yet, and is about to confirm
            # it. Only a commit that writes waits for the standbys, and then for all before it.
            self.session.connection().execute(_WRITE_ANYTHING)

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """If the block raises, undo its writes and drop its effects, and keep all before it."""
        self.reconcile_jobs()
        self.send_outbox()
        before = self.effects.copy()
        try:
            with self.session.begin_nested():
                yield
        except Exception:
            self.effects = before
            self.outbox.clear()
            self.changed_jobs.clear()
            rows_to_insert(self.session).clear()
            raise
