"""The jobs in the queue, in the planner's terms."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import select

from vmq.control.core.loading import IDS, in_portions, jobs_by_id
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle.reconcile import time_left_s, waiting_vms
from vmq.control.planner_input.demand import DEMAND, demand, planner_job
from vmq.control.planner_input.supply import hardware_needs
from vmq.model.operations import OperationKind
from vmq.model.states import State
from vmq.scheduling.snapshot import Waiting
from vmq.store.tables import Job, Vm

_NEVER_PLACED = select(Job.spec, Job.slot, *DEMAND).where(Job.id.in_(IDS), Job.fresh)


def read(tx: Transaction, ids: Collection[int]) -> dict[int, Waiting]:
    """Of these jobs in the queue, those that the planner may start."""
    found = {}
    for some in in_portions(ids):
        for spec, slot, *columns in tx.query(_NEVER_PLACED, **some):
            job, time_s = demand(*columns), time_left_s(spec, 0.0)
            found[job.id] = Waiting(job=job, count=spec.count, time_s=time_s, slot=slot)
    for placed in jobs_by_id(tx.session, [job for job in ids if job not in found]).values():
        if not hindrance(placed):
            found[placed.id] = as_waiting(placed, waiting_vms(placed))
    return found


def as_waiting(job: Job, vms: Sequence[Vm]) -> Waiting:
    needs = job.needs | hardware_needs(vm.hardware for vm in vms)
    return Waiting(
        job=replace(planner_job(job), needs=needs),
        count=len(vms),
        time_s=time_left_s(job.spec, job.used_s),
        ran_s=job.used_s,
        homes=tuple(vm.host for vm in vms if vm.has_disks and vm.host),
        suspended=any(vm.state is State.SUSPENDED for vm in vms),
        suspensions=job.suspensions,
        data_mib=job.size.disk_mib,
        failed_on=job.failed_on,
        slot=job.slot,
    )


def hindrance(job: Job) -> str | None:
    """Why a job in the queue cannot be given to the planner at all, if it cannot."""
    for vm in waiting_vms(job):
        if vm.operation and vm.operation.kind is not OperationKind.PREFETCH:
            return f"its {vm.operation.kind} has not finished"
    return None
