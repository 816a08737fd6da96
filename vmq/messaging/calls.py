"""Calls of Celery tasks as plain data, and the queue on which a worker carries a chain on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

from vmq.messaging.envelopes import seal
from vmq.messaging.orders import Discard, Order, Resync, chain_of
from vmq.messaging.queues import (
    DISCARD_TASK,
    REPORTS_QUEUE,
    REPORTS_TASK,
    RESYNC_TASK,
    host_queue,
    step_task,
)
from vmq.messaging.reports import Report


@dataclass(frozen=True, slots=True)
class TaskCall:
    task: str
    queue: str
    arguments: Sequence[str] = ()
    shown: str = ""
    """What Flower shows in place of the arguments. Any user may read it, so it holds no name."""
    then: Sequence[str] = ()
    """The rest of the chain: tasks for the same queue, with the same arguments."""

    def next_in_chain(self) -> Self | None:
        return replace(self, task=self.then[0], then=self.then[1:]) if self.then else None


class ChainQueue(Protocol):
    """The queue that a running task came from. Its chain ends unless one of these is called."""

    def push_front(self, call: TaskCall) -> None:
        """Raises `Unreachable` while the broker is away."""

    def push_back(self, call: TaskCall) -> None:
        """Raises nothing. In an outage the call is sent late or lost."""

    def retry(self, call: TaskCall) -> None:
        """Put the running call itself at the back. This may end the task by raising."""


def order_call(order: Order, key: str) -> TaskCall:
    first, *rest = map(step_task, chain_of(order.action))
    sealed = seal(order.host, key, order)
    shown = f"{order.action} (job {order.vm.job_id}, operation {order.operation})"
    return TaskCall(first, host_queue(order.host), (sealed,), shown, rest)


def resync_call(host: str, resync: Resync, key: str) -> TaskCall:
    return TaskCall(RESYNC_TASK, host_queue(host), (seal(host, key, resync),), str(resync))


def discard_call(host: str, discard: Discard, key: str) -> TaskCall:
    return TaskCall(DISCARD_TASK, host_queue(host), (seal(host, key, discard),), str(discard))


def reports_call(host: str, reports: Sequence[Report], key: str) -> TaskCall:
    return TaskCall(REPORTS_TASK, REPORTS_QUEUE, (seal(host, key, reports),))
