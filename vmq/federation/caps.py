"""Holds projects and users to their caps when jobs run in zones, where the planner cannot."""

from dataclasses import replace

from vmq.control.core.transaction import Transaction
from vmq.control.planner_input import snapshots
from vmq.control.planner_input.demand import planner_job
from vmq.model.resources import Resources, extras_of
from vmq.scheduling.caps import CapUsage, Shortage, exceeds_cap
from vmq.store.tables import Job, Project


def claim_of_one_vm(job: Job) -> Resources:
    return replace(job.size, extras=extras_of({}, job.spec.devices))


def full_claim(job: Job) -> Resources:
    return claim_of_one_vm(job) * job.spec.count


def never_fits(tx: Transaction, job: Job) -> str | None:
    """Why the job would be past a cap even on its own, if it would."""
    reason = exceeds_cap(
        snapshots.build_empty_snapshot(tx), planner_job(job), full_claim(job), tx.now
    )
    return reason.text if reason else None


class Headroom:
    """What is left of each cap, after this cluster's running jobs and reservations."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._usage: CapUsage | None = None

    def take(self, job: Job, more: Resources) -> Shortage | None:
        """Count this much more against the job's caps, or say why it does not fit."""
        project = self._tx.session.get_one(Project, job.project)
        if not (project.terms.has_cap or project.limits_of(job.user).has_cap):
            return None
        if self._usage is None:  # only the first job may be one that is not yet in a zone
            snapshot = replace(snapshots.build_snapshot(self._tx), newcomer=planner_job(job))
            self._usage = CapUsage(snapshot, self._tx.now)
        return self._usage.take((job.project, job.user), more)
