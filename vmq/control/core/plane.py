"""The control plane: a database and a broker, with time and randomness passed in."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random, SystemRandom

from sqlalchemy import insert

from vmq.control.core.broker import Broker
from vmq.control.core.memo import Memos
from vmq.control.core.transaction import Transaction
from vmq.control.operations.dispatch import send_outbox
from vmq.model.errors import Unreachable
from vmq.settings.control import ControlSettings
from vmq.store.database import Database
from vmq.store.tables import Event

log = logging.getLogger(__name__)

_ADD_EVENTS = insert(Event)


@dataclass(frozen=True)
class ControlPlane:
    settings: ControlSettings
    database: Database
    broker: Broker
    clock: Callable[[], float] = time.time
    random: Random = field(default_factory=SystemRandom)
    memos: Memos = field(default_factory=Memos)
    announce: Callable[[set[int]], None] = lambda _: None
    """Given the jobs that a commit had events for. It may raise `Unreachable`."""

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        with self.database.reading() as session:
            yield Transaction(session, self.clock(), self.random, self.settings, self.memos)

    @contextmanager
    def write(self, actor: str | None = None) -> Iterator[Transaction]:
        """Commit changes together with the orders that enact them, and only then publish those."""
        with self.database.writing() as session:
            tx = Transaction(session, self.clock(), self.random, self.settings, self.memos, actor)
            yield tx
            send_outbox(tx)
            if tx.events:
                session.connection().execute(_ADD_EVENTS, tx.events)
        tx.is_committed = True
        for event in tx.events:
            ids = {"job": event["job_id"], "host": event["host"]}
            log.info("%s", event["message"], extra=ids)
        try:
            for order, key in tx.orders:
                ids = {"job": order.vm.job_id, "operation": order.operation, "host": order.host}
                log.info("sending %s to %s", order, order.host, extra=ids)
                self.broker.send(order, key)
            for host, call, key in tx.resyncs:
                self.broker.request_resync(host, call, key)
            if tx.wakes_placement:
                self.broker.wake_placement()
            if jobs := {job for event in tx.events if isinstance(job := event["job_id"], int)}:
                self.announce(jobs)
        except Unreachable as error:
            log.warning("%s; what is unsent will be sent again", error)
