"""Which jobs of a long queue wait for the same reason, so that it is worked out once."""

from dataclasses import fields

import numpy as np

from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.snapshot import Indexed, Job, Waiting

JOB_KIND = [f"job.{each.name}" for each in fields(Job) if each.name not in ("id", "submitted_at")]
"""The paths to all that a job asks for."""
_ALL_BUT_AGE = (*JOB_KIND, *(each.name for each in fields(Waiting) if each.name != "job"))


def kinds_of(cluster: Cluster, queue: Indexed[Waiting]) -> dict[int, int]:
    """By id, a number that jobs share if they differ only in their ids and ages.

    It is empty if a pass reaches every job anyway, or a site's code may tell any two apart.
    """
    if len(queue) <= cluster.config.depth or cluster.calls_site_code:
        return {}
    labels, _ = queue.groups(*_ALL_BUT_AGE)
    return dict(zip(queue.column("job.id").astype(np.int64).tolist(), labels.tolist(), strict=True))
