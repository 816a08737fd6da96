"""What a use case works with: the database at one moment, and what to send once it commits."""

from dataclasses import dataclass, field
from functools import cached_property
from random import Random

from sqlalchemy import select
from sqlalchemy.orm import Session

from vmq.messaging.orders import RollCall
from vmq.model.hosts import HostState
from vmq.model.states import State
from vmq.settings.control import ControlSettings
from vmq.store.tables import Cluster, Host, Job, Operation


@dataclass
class Transaction:
    session: Session
    now: float
    random: Random
    settings: ControlSettings
    actor: str | None = None
    """The user on whose behalf this runs, for the events."""
    outbox: dict[int, Operation] = field(default_factory=dict)
    events: list[dict[str, object]] = field(default_factory=list)
    roll_calls: list[tuple[str, RollCall, str]] = field(default_factory=list)
    """Each with the host that it is for, and that host's key."""
    wakes_placement: bool = False
    _hosts: dict[str, Host] = field(default_factory=dict)

    @cached_property
    def cluster(self) -> Cluster:
        with self.session.no_autoflush:
            return self.session.scalars(select(Cluster)).one()

    @cached_property
    def silent_hosts(self) -> set[str]:
        silent = (HostState.DOWN, HostState.INCOMPATIBLE)
        with self.session.no_autoflush:
            return set(self.session.scalars(select(Host.name).where(Host.health.in_(silent))))

    def host(self, name: str) -> Host:
        """A host that is known to exist, read at most once."""
        if name not in self._hosts:
            with self.session.no_autoflush:
                self._hosts[name] = self.session.get_one(Host, name)
        return self._hosts[name]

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
