"""Holds a project to its cap when its jobs run in zones, where the local planner cannot."""

import math

from vmq.control.core.transaction import Transaction
from vmq.control.planner_input import snapshots
from vmq.model.resources import Resources
from vmq.scheduling import reasons
from vmq.scheduling.cluster import Cluster
from vmq.scheduling.quotas import Quotas
from vmq.scheduling.reserving import promised_bookings
from vmq.scheduling.table import table_of
from vmq.store.tables import Job, Project


def full_claim(job: Job) -> Resources:
    return Resources(job.size.cpus, job.size.memory_mib, job.size.disk_mib) * job.spec.count


def never_fits(tx: Transaction, job: Job) -> str | None:
    """Why the job would be past the cap even on its own, if it would."""
    build_empty_snapshot = snapshots.build_empty_snapshot(tx)
    table = table_of(build_empty_snapshot)
    quotas, total = Quotas(build_empty_snapshot, table, tx.now), table.vector(full_claim(job))
    row = quotas.cap_of(job.project)
    if row is None or (total <= quotas.capacity[:, row]).all():
        return None
    return reasons.over_quota(table, quotas, row, total, quotas.capacity[:, row]).text


class Headroom:
    """What is left of each cap, now and for the reservations that have been promised here."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._cluster: Cluster | None = None

    def take(self, job: Job, more: Resources) -> str | None:
        """Count this much more against the job's cap, or say why it does not fit."""
        terms = self._tx.session.get_one(Project, job.project).terms
        if (terms.max_cpus, terms.max_memory_mib, terms.max_disk_mib) == (None, None, None):
            return None
        cluster = self._cluster = self._cluster or self._with_promises()
        quotas, total = cluster.quotas, cluster.table.vector(more)
        row = quotas.cap_of(job.project)
        assert row is not None, "the project has a cap"
        free = quotas.timeline.free[:, row]
        is_booked = row in quotas.timeline.booked and row in quotas.timeline.barred(total, math.inf)
        if is_booked or ((total > free) & (total > 0)).any():
            return reasons.over_quota(cluster.table, quotas, row, total, free).text
        quotas.timeline.hold([row], total, cluster.now, math.inf)
        return None

    def _with_promises(self) -> Cluster:
        snapshot = snapshots.build_snapshot(self._tx)
        cluster = Cluster(snapshot, self._tx.now)
        for booking in promised_bookings(cluster, snapshot.waiting):
            cluster.take(booking)
        return cluster
