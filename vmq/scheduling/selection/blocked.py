"""Whether the rest of a queue needs a look at all, as it does not when its owners are at a cap."""

from collections.abc import Sequence

import numpy as np

from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.selection.kinds import JOB_KIND
from vmq.scheduling.selection.reasons import unschedulable
from vmq.scheduling.snapshot import Waiting, indexed

_KIND = (*JOB_KIND, "count", "homes", "failed_on", "slot")
"""Jobs that are alike in these match the same hosts, and take the same of the same quotas."""


def are_all_blocked(cluster: Cluster, but: Sequence[int]) -> bool:
    """Whether every other queued job lacks a host that could hold it, or is over its own quota."""
    if cluster.calls_site_code:  # which may tell any two jobs apart
        return False
    waiting = indexed(cluster.snapshot.waiting)
    labels, members = waiting.groups(*_KIND)
    left = np.bincount(labels[~np.isin(waiting.column("job.id"), but)]).nonzero()[0]
    others = (members[label] for label in left.tolist())
    return all(each.job.promised or _is_blocked(cluster, each) for each in others)


def _is_blocked(cluster: Cluster, waiting: Waiting) -> bool:
    if waiting.slot:  # what fills its quota may be that very slot
        return False
    demand = cluster.demand(waiting)
    return bool(unschedulable(cluster, demand)) or (
        cluster.quotas.own_shortage(waiting.job, cluster.total(demand)) is not None
    )
