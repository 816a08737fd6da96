"""The jobs in the queue, in the planner's terms."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Row, select

from vmq.control.core.loading import IDS, in_batches
from vmq.control.core.transaction import Transaction
from vmq.control.planner_input.demand import JOB_COLUMNS, planner_job, time_left_s
from vmq.model.states import WAITING, State
from vmq.scheduling.snapshot import Waiting
from vmq.store.tables import Job, Vm

IS_ELIGIBLE = Job.in_queue & Job.gate.is_(None)

_JOBS = select(*JOB_COLUMNS, Job.used_s, Job.suspensions, Job.failed_on, Job.slot).where(
    Job.id.in_(IDS)
)
_VMS = (
    select(Vm.job_id, Vm.state, Vm.host, Vm.has_disks, Vm.hardware, Vm.snapshots_mib)
    .where(Vm.job_id.in_(IDS), Vm.state.in_(sorted(WAITING)))
    .order_by(Vm.index)
)


def read(tx: Transaction, ids: Collection[int]) -> dict[int, Waiting]:
    found: dict[int, Waiting] = {}
    for batch in in_batches(ids):
        vms = defaultdict(list)
        for vm in tx.query(_VMS, **batch):
            vms[vm.job_id].append(vm)
        found |= {job.id: as_waiting(job, vms[job.id]) for job in tx.query(_JOBS, **batch)}
    return found


def as_waiting(job: Job | Row[Any], vms: Sequence[Vm | Row[Any]]) -> Waiting:
    """Describe the job as if just these of its VMs were waiting for room."""
    with_disks = [vm for vm in vms if vm.has_disks]
    return Waiting(
        job=planner_job(job, [vm.hardware for vm in with_disks]),
        count=len(vms),
        time_s=time_left_s(job.spec, job.used_s),
        ran_s=job.used_s,
        homes=tuple([vm.host for vm in with_disks if vm.host]),
        suspended=State.SUSPENDED in [vm.state for vm in with_disks],
        suspensions=job.suspensions,
        data_mib=job.size.disk_mib,
        snapshots_mib=max([vm.snapshots_mib for vm in with_disks]) if with_disks else 0,
        failed_on=job.failed_on,
        slot=job.slot,
    )
