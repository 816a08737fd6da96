"""What a job's page needs beyond the job's view: what is under way, and what can be done."""

from bisect import bisect_left
from functools import cache

from sqlalchemy import func, select

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import verbs, views
from vmq.model.errors import Refused
from vmq.model.jobs import Quota
from vmq.model.operations import OperationKind, OperationState
from vmq.model.units import DAY_S, HOUR_S, MINUTE_S
from vmq.model.views.choices import Extensions, JobDetails
from vmq.store.tables import Job, Operation, Project, Vm

_MAX_OPERATIONS = 20
_UNREMARKABLE = (OperationKind.PREFETCH, OperationKind.OPEN_TUNNEL, OperationKind.SWEEP)
_ROUND_SPANS_S = (
    *(minutes * MINUTE_S for minutes in (5, 15, 30)),
    *(hours * HOUR_S for hours in (1, 2, 4, 8)),
    *(days * DAY_S for days in (1, 3, 7)),
)


def details(tx: Transaction, caller: Caller, job: Job) -> JobDetails:
    is_local = job.zone is None
    return JobDetails(
        job=views.recent_view(tx, job),
        operations=tuple(views.operation_view(each, caller) for each in _operations(tx, job)),
        max_time_s=_max_time_s(tx, job),
        has_disk=any(vm.has_disks for vm in job.vms),
        has_display=is_local and job.spec.vnc,
        has_shell=is_local and any(vm.platform.channels for vm in job.vms),
    )


def extensions(tx: Transaction, caller: Caller, job: Job) -> Extensions:
    time_s, max_time_s = job.spec.time_s, _max_time_s(tx, job)
    spans_s: set[float] = {*_ROUND_SPANS_S}
    if time_s and max_time_s and max_time_s - time_s >= 1:
        spans_s.add(max_time_s - time_s)

    @cache
    def refusal(span_s: float) -> str | None:
        try:
            verbs.extended_spec(tx, caller, job, span_s)
        except Refused as error:
            return str(error)
        return None

    ordered = sorted(spans_s)
    allowed = bisect_left(ordered, True, key=lambda span_s: refusal(span_s) is not None)
    first_refusal = refusal(ordered[allowed]) if allowed < len(ordered) else None
    return Extensions(time_s=time_s, spans_s=tuple(ordered[:allowed]), refusal=first_refusal)


def _max_time_s(tx: Transaction, job: Job) -> float | None:
    """An ended job may have outlasted its project."""
    project = tx.session.get(Project, job.project)
    return project.terms.ttl_s if project and job.spec.quota is Quota.SHARED else None


def _operations(tx: Transaction, job: Job) -> list[Operation]:
    latest = (
        select(func.max(Operation.id))
        .join(Operation.vm)
        .where(Vm.job_id == job.id, Operation.kind.not_in(_UNREMARKABLE))
        .group_by(Operation.vm_id)
    )
    is_of_note = Operation.state.in_([OperationState.PENDING, OperationState.FAILED])
    query = select(Operation).where(Operation.id.in_(latest), is_of_note)
    return list(tx.session.scalars(query.order_by(Operation.id).limit(_MAX_OPERATIONS)))
