"""A host's queue in Redis, as a chain's running step sees it."""

from collections import deque

from vmq.messaging.calls import TaskCall


class FakeChainQueue(deque[TaskCall]):
    """The next call to run is on the left."""

    push_front = deque.appendleft
    push_back = retry = deque.append
