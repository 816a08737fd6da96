"""Deals out the test modules so that few real clusters are up at once.

A cluster costs CPU for as long as it is up, and the more there are, the longer each takes. Their
modules come first. So half of xdist's workers begin at the other end, with the unit tests.
"""

from xdist.scheduler import LoadFileScheduling


class FromBothEnds(LoadFileScheduling):
    def _assign_work_unit(self, node):
        if self.nodes.index(node) % 2:
            self.workqueue.move_to_end(next(reversed(self.workqueue)), last=False)
        super()._assign_work_unit(node)
