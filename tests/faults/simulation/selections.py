"""Destroys every job with one request, a job to a step, whose process may die after any step."""

from contextlib import suppress
from unittest.mock import patch

from tests.fakes.faults import Killed
from tests.faults.simulation.promises import require
from vmq.control.jobs import bulk_verbs, selection_steps
from vmq.model.operations import Verb
from vmq.model.selectors import Selector

_STARTS = "SELECT count(*) FROM operations WHERE kind IN ('start', 'resume')"
_LIVE = "SELECT id FROM jobs WHERE state IN ('queued', 'held', 'scheduled', 'running', 'suspended')"


class SimulatedSelection:
    def __init__(self, cluster, auditor):
        self._cluster, self._auditor = cluster, auditor
        self._starts = 0

    def destroy_all(self):
        cluster = self._cluster
        ((last_job,),) = cluster.sql("SELECT last_job FROM cluster")
        ((self._starts,),) = cluster.sql(_STARTS)
        self._auditor.destroy_requested.update(range(last_job + 1))
        cluster.log("admin selects every job to be destroyed")
        cluster.control_dies_in = cluster.random.randrange(2, 7)  # once the first step has begun
        with patch.object(bulk_verbs, "MAX_COST", 1), suppress(Killed):
            selection_steps.act(
                cluster.plane, cluster.callers["admin"], Selector(name="*"), Verb.DESTROY
            )
        cluster.control_dies_in = None
        cluster.counts["selection abandoned"] += self._is_stored()

    def not_finished(self):
        ((starts,),) = self._cluster.sql(_STARTS)
        require(4, starts <= self._starts, "a job has started that was selected to be destroyed")
        if self._is_stored() or self._cluster.sql(_LIVE).fetchall():
            return "a selection has not been destroyed"
        return None

    def _is_stored(self):
        return bool(self._cluster.sql("SELECT id FROM selections").fetchall())
