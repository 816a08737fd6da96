"""What an owner can ask of a whole job: each verb checks the state, then acts on its VMs."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from vmq.control.core.access import Caller, find_project
from vmq.control.core.loading import jobs_by_id
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import arrays, retries
from vmq.control.jobs.identity import check_name_is_free
from vmq.control.jobs.submit import check_time
from vmq.control.lifecycle import attempts, clock, jobs, members, results, tasks
from vmq.control.operations import gangs
from vmq.control.operations.checks import (
    check_can_be_saved,
    check_is_local,
    check_is_not_recovering,
    check_ready,
)
from vmq.control.operations.kinds.destroy import Destroy
from vmq.control.operations.kinds.shutdown import Shutdown
from vmq.control.operations.registry import HANDLERS
from vmq.control.operations.single_order import SingleOrderVerb
from vmq.control.placement import admission
from vmq.control.planner_input import load, queued, snapshots
from vmq.control.planner_input.supply import bookable
from vmq.model.errors import Invalid, Refused
from vmq.model.jobs import JobSpec
from vmq.model.operations import JobAction, OperationKind, Verb
from vmq.model.results import Result
from vmq.model.roles import Permission
from vmq.model.states import ALIVE, ENDED, State
from vmq.model.units import format_span
from vmq.scheduling import checks
from vmq.store.tables import Job, Operation, Vm

_FOR_ARRAYS = (Verb.DESTROY, Verb.HOLD, Verb.RELEASE, Verb.RETRY)
_Action = Callable[[Transaction, Caller, Job], Sequence[Operation | None]]


def act(tx: Transaction, caller: Caller, job: Job, verb: JobAction) -> list[Operation]:
    caller.must(Permission.CONTROL, job.project, job.user)
    check_is_local(job, verb)
    check_is_not_recovering(tx)
    _check_suits(job, verb)
    if job.spec.count > 1:
        jobs_by_id(tx.session, [job.id])  # or each VM would take queries of its own
    if action := _ACTIONS.get(verb):
        return [operation for operation in action(tx, caller, job) if operation is not None]
    kind = HANDLERS[OperationKind(verb)]
    if not issubclass(kind, SingleOrderVerb):
        raise Invalid(f"{verb} cannot be asked of a whole job")
    return [kind().begin(tx, vm) for vm in check_ready(job, job.vms, kind.states, verb)]


def extend(tx: Transaction, caller: Caller, job: Job, span_s: float) -> None:
    """For an array, this is the limit of the tasks that have yet to start or may be retried."""
    job = tasks.stored(tx, job)
    job.spec = extended_spec(tx, caller, job, span_s)
    clock.set_timers(tx, job)
    if job.is_array:
        arrays.pass_on_time_limit(tx, tx.array(job.id))
    tx.record("change", f"job {job.name} was extended by {format_span(span_s)}", job)
    tx.wake_placement()


def extended_spec(tx: Transaction, caller: Caller, job: Job, span_s: float) -> JobSpec:
    """Refuse more time, or return the spec that has it. Nothing changes."""
    if not job.is_array and (job.state in ENDED or job.state is State.STOPPING):
        raise Refused(f"job {job.name} is {job.state}, so it cannot be extended")
    if job.spec.time_s is None:
        raise Refused(f"job {job.name} has no time limit")
    spec = replace(job.spec, time_s=job.spec.time_s + span_s)
    check_time(find_project(tx, caller, job.project), spec)
    if refusal := checks.check_extension(snapshots.build_snapshot(tx), job.id, span_s, tx.now):
        raise admission.refused(f"job {job.name} cannot be extended", refusal)
    admission.check_more_reserved_time(tx, caller, job, span_s)
    return spec


def set_priority(tx: Transaction, caller: Caller, job: Job, priority: int) -> None:
    if priority > max(job.spec.priority, 0):
        caller.must_be_admin("raise a job's priority above 0")
    if job.state in ENDED:
        raise Refused(f"job {job.name} is {job.state}, so its priority no longer matters")
    job = tasks.stored(tx, job)
    job.spec = replace(job.spec, priority=priority)
    if job.is_array:
        arrays.pass_on_priority(tx, tx.array(job.id))
    tx.record("change", f"job {job.name} now has priority {priority}", job)
    tx.wake_placement()


def _check_suits(job: Job, verb: JobAction) -> None:
    if job.is_array and verb not in _FOR_ARRAYS:
        raise Refused(
            f"cannot {verb} array {job.name} as a whole; select its tasks, as in "
            f"`vmq {verb} --array {job.name} --state running`"
        )
    if job.attempt_of is not None and verb is not Verb.DESTROY:
        raise Refused(
            f"cannot {verb} job {job.id}: it is an earlier attempt of job {job.attempt_of}"
        )
    if job.array_id is not None and verb is Verb.START:
        raise Refused(f"cannot start task {job.name}; `vmq retry` runs it again")


def _shutdown(tx: Transaction, caller: Caller, job: Job) -> list[Operation | None]:
    vms = check_ready(job, job.vms, ALIVE, "shut down")
    jobs.set_stop_reason(job, f"it was shut down by {caller.name}")
    results.note_interruption(job, Result.CANCELLED if job.spec.command else Result.SUCCEEDED)
    return [Shutdown.of(job, disk_grace=False).begin(tx, vm) for vm in vms]


def _destroy(tx: Transaction, caller: Caller, job: Job) -> list[Operation | None]:
    """Allowed in any state, and safe to repeat."""
    if job.is_array:
        _note_destruction(job, caller)
        left = arrays.cancel(tx, tx.array(job.id))
        return [operation for task in left for operation in _destroy(tx, caller, task)]
    if job.array_id is not None and not job.vms:
        arrays.cancel_task(tx, caller, job)
        return []
    vms = [vm for vm in job.vms if vm.state not in ENDED or vm.bookings]
    if job.status_due_at is not None:
        attempts.forgo_retries(job)
    elif not vms and job.state is not State.CANCELLED:
        raise Refused(
            f"cannot destroy job {job.name}: it is {job.state}, and nothing is left of it"
        )
    _note_destruction(job, caller)
    return [
        vm.operation
        if vm.operation and vm.operation.kind is Destroy.kind
        else Destroy().begin(tx, vm)
        for vm in vms
    ]


def _note_destruction(job: Job, caller: Caller) -> None:
    if job.state not in ENDED:
        jobs.set_stop_reason(job, f"it was destroyed by {caller.name}")
        results.note_interruption(job, Result.CANCELLED)


def _suspend(tx: Transaction, caller: Caller, job: Job) -> list[Operation]:
    """A job that is suspended already leaves the queue, and is no longer woken by a session."""
    would_resume = job.in_queue or job.gate == "reservation" or job.idle_suspended
    if not (job.state is State.SUSPENDED and would_resume):
        check_can_suspend(tx, job)
    jobs.keep_suspended(job, f"it was suspended by {caller.name}")
    return gangs.suspend(tx, job)


def check_can_suspend(tx: Transaction, job: Job) -> None:
    vms = check_ready(job, job.vms, ALIVE, "suspend")
    check_can_be_saved(job, "suspend")
    _check_room_to_save(tx, job, vms)


def _check_room_to_save(tx: Transaction, job: Job, vms: Sequence[Vm]) -> None:
    counts = Counter(vm.home for vm in vms)
    hosts, loads = tx.hosts(counts), load.of_hosts(tx, list(counts))
    for host, count in counts.items():
        free_mib = bookable(hosts[host]).disk_mib - loads[host].size.disk_mib
        if free_mib < job.size.memory_mib * count:
            raise Refused(
                f"cannot suspend job {job.name}: {host} has too little disk for its memory; "
                "free some, or migrate the job first"
            )


def _resume(tx: Transaction, caller: Caller, job: Job) -> list[Operation]:
    vms = check_ready(job, job.vms, [State.SUSPENDED], "resume")
    if job.state in ALIVE:
        jobs.set_stop_reason(job, None)
        return gangs.resume_in_place(tx, job)
    if job.desired_state is State.RUNNING and not members.has_lost_reservation(tx, job):
        job.started_at = None
    else:
        jobs.move_to_back(tx, job)
        _admit(tx, caller, job, vms)
        jobs.keep_running(job)
    return []


def _start(tx: Transaction, caller: Caller, job: Job) -> list[Operation]:
    if job.state in ENDED:
        if not any(vm.has_disks for vm in job.vms):
            raise Refused(f"cannot start job {job.name}: it is {job.state}, and its disk is gone")
        check_name_is_free(tx, job.project, job.user, job.name)
    elif job.state is not State.STOPPED:
        raise Refused(f"cannot start job {job.name}: it is {job.state}, not stopped")
    vms = check_ready(job, job.vms, [State.STOPPED, State.DONE, State.FAILED], "start")
    vms = [vm for vm in vms if vm.has_disks] or vms
    clock.reset(job)
    jobs.move_to_back(tx, job)
    _admit(tx, caller, job, vms)
    jobs.restart(tx, job, vms)
    return []


def _hold(tx: Transaction, caller: Caller, job: Job) -> list[Operation]:
    if job.is_array:
        arrays.hold(tx, caller, tx.array(job.id))
    elif job.state is State.QUEUED:
        jobs.hold(tx, tasks.stored(tx, job), caller.name)
    else:
        raise Refused(f"cannot hold job {job.name}: it is {job.state}, not queued")
    return []


def _release(tx: Transaction, caller: Caller, job: Job) -> list[Operation]:
    if job.is_array:
        arrays.release(tx, caller, tx.array(job.id))
    elif job.array_id is not None and (array := tx.array(job.array_id)).is_held:
        raise Refused(f"task {job.name} is held with its array; `vmq release {array.job.name}`")
    elif job.state is State.QUEUED and members.has_lost_reservation(tx, job):
        _admit(tx, caller, job, job.waiting_vms)
    else:
        _admit(tx, caller, job, check_ready(job, job.vms, [State.HELD], "release"))
        jobs.release(tx, job)
    return []


def _retry(tx: Transaction, caller: Caller, job: Job) -> list[Operation]:
    retries.retry(tx, caller, job)
    return []


def _admit(tx: Transaction, caller: Caller, job: Job, vms: Sequence[Vm]) -> None:
    """Before the job is in the queue again, where the planner would count it twice."""
    members.leave_if_lost(tx, job)
    admission.reserve(tx, job, admission.check(tx, caller, job.name, queued.as_waiting(job, vms)))


_ACTIONS: Mapping[str, _Action] = {
    Verb.SHUTDOWN: _shutdown,
    Verb.DESTROY: _destroy,
    Verb.SUSPEND: _suspend,
    Verb.RESUME: _resume,
    Verb.START: _start,
    Verb.HOLD: _hold,
    Verb.RELEASE: _release,
    Verb.RETRY: _retry,
}
"""The verbs that are more than one order to each VM."""

NAMES = (*_ACTIONS, *(kind for kind, each in HANDLERS.items() if issubclass(each, SingleOrderVerb)))
"""All that `act` takes."""
