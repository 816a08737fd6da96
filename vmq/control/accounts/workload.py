"""The cluster's own history, as a workload for the simulator."""

import io

from sqlalchemy import select

from vmq.control.core.transaction import Transaction
from vmq.model.jobs import Quota
from vmq.simulation.history import Record, write_history
from vmq.store.tables import Job

_BATCH_ROWS = 10_000


def export(tx: Transaction, since: float, until: float) -> str:
    """The jobs submitted in the period that ran and have ended, as CSV."""
    query = select(Job).where(Job.ended_at.is_not(None), Job.used_s > 0)
    query = query.where(Job.submitted_at.between(since, until)).order_by(Job.id)
    jobs, text = tx.session.scalars(query.execution_options(yield_per=_BATCH_ROWS)), io.StringIO()
    write_history(map(_record, jobs), text)
    return text.getvalue()


def _record(job: Job) -> Record:
    spec = job.spec
    return Record(
        job=job.id,
        submit=job.submitted_at,
        run_s=job.used_s,
        time_s=spec.time_s,
        count=spec.count,
        cpus=job.size.cpus,
        memory_mib=job.size.memory_mib,
        disk_mib=job.size.disk_mib,
        project=job.project,
        user=job.user,
        priority=spec.priority,
        preemptible=spec.preemptible and spec.quota is Quota.SHARED and not spec.devices,
        at=spec.at.timestamp() if spec.at else None,
        now=spec.now or (spec.quota is Quota.PRIVATE and not (spec.at or spec.deadline)),
        deadline=spec.deadline.timestamp() if spec.deadline else None,
    )
