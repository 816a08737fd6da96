"""Chooses the template for a VM's start, and ends the jobs whose template cannot be built."""

from sqlalchemy import select

from vmq.control.core import storage
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import clock, jobs, results, templates
from vmq.control.operations.kinds.clean_up import CleanUp
from vmq.control.planner_input.demand import planner_job, time_left_s
from vmq.messaging.orders import Action, Details
from vmq.messaging.reports import Outcome, TemplateFault
from vmq.model.commands import Command
from vmq.model.operations import OperationState
from vmq.model.results import Result
from vmq.model.states import ALIVE, WAITING, State
from vmq.model.units import HOUR_S, MIB
from vmq.store.tables import Job, Operation, Template, Vm

_MIN_TIMEOUT_S = HOUR_S
_UNFINISHED = WAITING | ALIVE | {State.STARTING}


def choose(tx: Transaction, job: Job, host: str) -> Template | None:
    """The host's template for the job, which may be new. Without one the job starts cold."""
    template = templates.on_host(tx, job, host)
    if template is None:
        if refusal := storage.refusal(tx, job.project, job.size.memory_mib * MIB, "its template"):
            jobs.set_cold_reason(job, refusal)
            return None
        template = templates.add(tx, job, host)
    template.used_at = tx.now
    return template


def first_order(job: Job, template: Template) -> tuple[Action, Details]:
    if template.is_ready:
        return Action.START, Details(template=template.id)
    timeout_s = max(_boot_timeout_s(job), _MIN_TIMEOUT_S)
    if not planner_job(job).yields:
        timeout_s = min(timeout_s, _time_left_s(job))
    return Action.BUILD_TEMPLATE, Details(template=template.id, timeout_s=timeout_s)


def charge_for_build(tx: Transaction, operation: Operation) -> None:
    """A job that cannot be suspended must end when it was booked to, since others may follow it."""
    job = operation.vm.job
    if not planner_job(job).yields:
        clock.count(job, tx.now - operation.created_at)


def pending(tx: Transaction) -> list[Operation]:
    builds = select(Operation).filter_by(state=OperationState.PENDING, action=Action.BUILD_TEMPLATE)
    return list(tx.session.scalars(builds.order_by(Operation.id)))


def fail_all(tx: Transaction, operation: Operation, template: Template, outcome: Outcome) -> None:
    """The job whose build failed, and all that wait for the same in the queue or on that host."""
    job, is_timeout = operation.vm.job, outcome.result.template_fault is TemplateFault.TIMEOUT
    reason = f"its template could not be built: {outcome.error}; see `vmq logs {job.id} --console`"
    if not planner_job(job).yields and tx.now - operation.created_at >= _time_left_s(job):
        fail(tx, job, "its time ran out while it built its template; give it a longer --time")
        return
    beside = [each.vm.job for each in pending(tx) if each.details.template == template.id]
    waiting = templates.waiting_for(tx, template.key)
    templates.note_failure(tx, template, reason)
    for each in dict.fromkeys((job, *beside, *waiting)):
        if not (is_timeout and _boot_timeout_s(each) > _boot_timeout_s(job)):
            fail(tx, each, reason)


def fail(tx: Transaction, job: Job, reason: str) -> None:
    jobs.set_stop_reason(job, reason)
    results.note_interruption(job, Result.LOST)
    _stop(tx, job.vms, State.FAILED)


def cancel(tx: Transaction, job: Job) -> None:
    """For a job that must make way while it only builds. Nothing of its own has run."""
    _stop(tx, job.vms, State.QUEUED)


def _boot_timeout_s(job: Job) -> float:
    return (job.spec.command or Command).boot_timeout_s


def _time_left_s(job: Job) -> float:
    return time_left_s(job.spec, job.used_s)


def _stop(tx: Transaction, vms: list[Vm], target_state: State) -> None:
    for vm in vms:
        if vm.state in _UNFINISHED:
            CleanUp(target_state, keep_disks=False).begin(tx, vm)
