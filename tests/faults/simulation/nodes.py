"""Several control nodes, which share only the database and the broker."""

from contextlib import contextmanager
from dataclasses import dataclass, replace
from random import Random

from tests.lab import memory_database

_SEVERAL_RATE = 0.25
"""Of the seeds, how many have more than one node."""
_OVERTAKE_RATE = 0.03
"""Before each transaction of a node's background work."""
_SKEWS_S = (0.0, 0.0, -1.0, 1.0)


def count_for(seed):
    random = Random(f"nodes of {seed}")
    return random.choice((2, 3)) if random.random() < _SEVERAL_RATE else 1


@dataclass
class _Node:
    name: str
    skew_s: float
    services: tuple = ()


class ControlNodes:
    """Each has its own cache, clock, inbox and record of when its periodic tasks last ran.

    All of them lead, as two may for a moment. The choices here have a generator of their own, and
    so leave a seed with one node as it is.
    """

    def __init__(self, cluster):
        self._cluster = cluster
        self._random = random = Random(f"turns of {cluster.seed}")
        count = count_for(cluster.seed)
        numbers = range(1, count + 1) if count > 1 else ()
        self._nodes = [_Node(f"node {number}", random.choice(_SKEWS_S)) for number in numbers]
        self._busy = []
        """The nodes that are in the middle of a step, the innermost last."""
        self._overtake = None
        self._has_faults = True
        if self._nodes:
            cluster.counts["seed with several nodes"] += 1
            cluster.log(f"the control nodes' clocks are off by {[n.skew_s for n in self._nodes]}")
            cluster.on_control_death = lambda: self._busy and self._restart(self._busy[-1])
            database = cluster.plane.database
            self._connection = memory_database.raw(database)
            database.reading = self._overtakable(database.reading)
            database.writing = self._overtakable(database.writing)
            self.restart_all()

    def restart_all(self):
        for node in self._nodes:
            self._restart(node)

    def stop_faults(self):
        self._has_faults = False
        self._cluster.node_skew_s = 0.0

    @contextmanager
    def on_any(self):
        """Within the block, the cluster's API and control worker are those of one node."""
        if not self._nodes:
            yield
            return
        node = self._random.choice([n for n in self._nodes if n not in self._busy] or self._nodes)
        self._busy.append(node)
        self._use(node)
        try:
            yield
        finally:
            self._busy.pop()
            if self._busy:
                self._use(self._busy[-1])

    @contextmanager
    def overtaken_by(self, work):
        """The work may be done once in the block, between two of the node's transactions."""
        outer, self._overtake = self._overtake, work
        try:
            yield
        finally:
            self._overtake = outer

    def _use(self, node):
        self._cluster.services = node.services
        self._cluster.node_skew_s = node.skew_s * self._has_faults

    def _restart(self, node):
        cluster, running = self._cluster, self._cluster.services
        cluster.plane = replace(cluster.plane, cache={})
        node.services, cluster.services = cluster.services, running

    def _overtakable(self, begin):
        def begin_after_another():
            may = self._overtake and self._has_faults and not self._connection.in_transaction
            if may and len(self._busy) == 1 and self._random.random() < _OVERTAKE_RATE:
                work, self._overtake = self._overtake, None
                self._cluster.log(f"between two transactions of {self._busy[0].name}:")
                self._cluster.counts["node overtaken"] += 1
                work(self._random)
            return begin()

        return begin_after_another
