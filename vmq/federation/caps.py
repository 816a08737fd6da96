"""Holds a project to its cap when its jobs run in zones, where the local planner cannot."""

from dataclasses import replace

from vmq.control.core.transaction import Transaction
from vmq.control.planner_input import snapshots
from vmq.model.resources import Resources, extras_of
from vmq.scheduling.caps import CapUsage, exceeds_cap
from vmq.store.tables import Job, Project


def claim_of_one_vm(job: Job) -> Resources:
    return replace(job.size, extras=extras_of({}, job.spec.devices))


def full_claim(job: Job) -> Resources:
    return claim_of_one_vm(job) * job.spec.count


def never_fits(tx: Transaction, job: Job) -> str | None:
    """Why the job would be past the cap even on its own, if it would."""
    reason = exceeds_cap(snapshots.build_empty_snapshot(tx), job.project, full_claim(job), tx.now)
    return reason.text if reason else None


class Headroom:
    """What is left of each cap, after this cluster's running jobs and reservations."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._usage: CapUsage | None = None

    def take(self, job: Job, more: Resources) -> str | None:
        """Count this much more against the job's cap, or say why it does not fit."""
        if not self._tx.session.get_one(Project, job.project).terms.has_cap:
            return None
        self._usage = self._usage or CapUsage(snapshots.build_snapshot(self._tx), self._tx.now)
        reason = self._usage.take(job.project, more)
        return reason.text if reason else None
