"""The control plane: a database and a broker, with time and randomness passed in."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from random import Random

from sqlalchemy.orm import Session

from vmq.control.core.broker import Broker
from vmq.control.core.transaction import Cache, CommitHooks, Transaction
from vmq.settings.control import ControlSettings
from vmq.store.database import Database
from vmq.store.file_leases import FileLeases
from vmq.store.files import Files
from vmq.store.objects import Store
from vmq.store.objects.opening import open_store
from vmq.store.output import Output
from vmq.store.scratch import Scratch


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

    # Of the services, only the API uses these three.

    @cached_property
    def store(self) -> Store:
        return open_store(self.settings)

    @cached_property
    def files(self) -> Files:
        leases = FileLeases(self.database, self.clock)
        return Files(self.store, Scratch(self.settings.data_dir), leases)

    @cached_property
    def output(self) -> Output:
        return Output(self.store, self.settings.limits.output_mib)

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
