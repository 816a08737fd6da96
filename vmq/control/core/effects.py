"""What a transaction leaves to be done once it has committed."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self, TypedDict

from vmq.control.core.broker import Broker
from vmq.messaging.orders import Discard, Order, Resync
from vmq.model.errors import Unreachable
from vmq.model.states import State

log = logging.getLogger(__name__)


class NewEvent(TypedDict):
    """A row for the table of events."""

    at: float
    kind: str
    job_id: int | None
    vm: str | None
    host: str | None
    user: str | None
    state: State | None
    message: str
    notification: str | None
    notify_at: float | None


@dataclass
class Effects:
    events: list[NewEvent] = field(default_factory=list)
    orders: list[tuple[Order, str]] = field(default_factory=list)
    """Each with its host's signing key."""
    resyncs: list[tuple[str, Resync, str]] = field(default_factory=list)
    """Each with the host that it is for, and that host's signing key."""
    discards: list[tuple[str, Discard, str]] = field(default_factory=list)
    wakes_placement: bool = False
    new_jobs: set[int] = field(default_factory=set)
    """Nobody can be waiting for these yet, so they are not announced."""

    def copy(self) -> Self:
        return replace(
            self,
            events=self.events[:],
            orders=self.orders[:],
            resyncs=self.resyncs[:],
            discards=self.discards[:],
            new_jobs=self.new_jobs.copy(),
        )

    def publish(self, broker: Broker, announce: Callable[[set[int]], None]) -> None:
        """Any of this may be lost: periodic tasks send again what has not been answered."""
        for event in self.events:
            log.info("%s", event["message"], extra={"job": event["job_id"], "host": event["host"]})
        try:
            for order, key in self.orders:
                _send(broker, order, key)
            for host, resync, key in self.resyncs:
                broker.request_resync(host, resync, key)
            for host, discard, key in self.discards:
                broker.request_discard(host, discard, key)
            if self.wakes_placement:
                broker.wake_placement()
            changed = {job for event in self.events if (job := event["job_id"]) is not None}
            if jobs := changed - self.new_jobs:
                announce(jobs)
        except Unreachable as error:
            log.warning("%s; what is unsent will be sent again", error)


def _send(broker: Broker, order: Order, key: str) -> None:
    """An order that cannot be sent, while the broker is there, holds up no other."""
    ids = {"job": order.vm.job_id, "operation": order.operation, "host": order.host}
    log.info("sending %s to %s", order, order.host, extra=ids)
    try:
        broker.send(order, key)
    except Unreachable:
        raise
    except Exception:
        log.exception("could not send %s to %s", order, order.host, extra=ids)
