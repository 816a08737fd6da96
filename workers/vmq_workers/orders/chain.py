"""Decides which step of a chain is queued next, and where in the queue."""

from enum import Enum, auto

from vmq.messaging.calls import ChainQueue, TaskCall
from vmq.model.errors import Unreachable


class ChainAction(Enum):
    """What becomes of a chain after one of its steps."""

    CONTINUE = auto()
    END = auto()
    REQUEUE = auto()
    """Put this same step, with the rest of its chain, at the back of the queue."""


def advance_chain(action: ChainAction, call: TaskCall, queue: ChainQueue) -> None:
    match action:
        case ChainAction.REQUEUE:
            queue.retry(call)
        case ChainAction.CONTINUE if following := call.next_in_chain():
            try:
                # At the front, or in a burst no guest would boot until all had their disks.
                queue.push_front(following)
            except Unreachable:
                queue.push_back(following)
