"""The control plane: a database and a broker, with time and randomness passed in."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random

from sqlalchemy.orm import Session

from vmq.control.core.broker import Broker
from vmq.control.core.transaction import Cache, CommitHooks, Transaction
from vmq.settings.control import ControlSettings
from vmq.store.database import Database


@dataclass(frozen=True)
class ControlPlane:
    """`vmq.control.runtime.assembly` makes one."""

    settings: ControlSettings
    database: Database
    broker: Broker
    clock: Callable[[], float]
    random: Random
    hooks: CommitHooks
    announce: Callable[[set[int]], None]
    """Given the jobs that a commit had events for, except new ones. It may raise `Unreachable`."""
    cache: Cache = field(default_factory=dict)

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        with self.database.reading() as session:
            yield self._begin(session, None)

    @contextmanager
    def write(self, actor: str | None = None) -> Iterator[Transaction]:
        """Commit changes together with the orders that enact them, and only then publish those."""
        with self.database.writing() as session:
            tx = self._begin(session, actor)
            yield tx
            tx.prepare_commit()
        tx.is_committed = True
        tx.effects.publish(self.broker, self.announce)

    def _begin(self, session: Session, actor: str | None) -> Transaction:
        now = self.clock()
        return Transaction(session, now, self.random, self.settings, self.hooks, self.cache, actor)
