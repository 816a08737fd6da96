"""What an owner can ask of a whole job: each verb checks the state, then acts on its VMs."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from vmq.control.core.access import Caller, find_project
from vmq.control.core.transaction import Transaction
from vmq.control.jobs.identity import check_name_is_free
from vmq.control.jobs.submit import check_time
from vmq.control.lifecycle.reconcile import change, name_of, set_limit, touch, waiting_vms
from vmq.control.operations import orders, single, stop, suspend
from vmq.control.operations.settle import resume_in_place, settle
from vmq.control.placement import admission
from vmq.control.planner_input import load, queued, snapshots
from vmq.control.planner_input.delegated import check_is_local
from vmq.control.planner_input.supply import bookable
from vmq.model.errors import Refused
from vmq.model.operations import OperationKind, Verb
from vmq.model.states import ALIVE, ENDED, State
from vmq.model.units import format_span
from vmq.scheduling import checks
from vmq.store.tables import Job, Operation, Vm

_Action = Callable[[Transaction, Caller, Job], Sequence[Operation | None]]


def act(tx: Transaction, caller: Caller, job: Job, verb: Verb) -> list[Operation]:
    check_is_local(job, verb)
    orders.check_is_not_recovering(tx)
    operations = _ACTIONS[verb](tx, caller, job)
    settle(tx, job)
    return [operation for operation in operations if operation is not None]


def extend(tx: Transaction, caller: Caller, job: Job, span_s: float) -> None:
    if job.state in ENDED or job.state is State.STOPPING:
        raise Refused(f"job {job.name} is {job.state}, so it cannot be extended")
    if job.spec.time_s is None:
        raise Refused(f"job {job.name} has no time limit")
    spec = replace(job.spec, time_s=job.spec.time_s + span_s)
    check_time(find_project(tx, caller, job.project), spec)
    if refusal := checks.check_extension(snapshots.build_snapshot(tx), job.id, span_s, tx.now):
        raise admission.refused(f"job {job.name} cannot be extended", refusal)
    job.spec = spec
    set_limit(tx, job)
    touch(tx, job)
    tx.record("change", f"job {job.name} was extended by {format_span(span_s)}", job)
    tx.wake_placement()


def set_priority(tx: Transaction, caller: Caller, job: Job, priority: int) -> None:
    if priority > max(job.spec.priority, 0):
        caller.must_be_admin("raise a job's priority above 0")
    if job.state in ENDED:
        raise Refused(f"job {job.name} is {job.state}, so its priority no longer matters")
    job.spec = replace(job.spec, priority=priority)
    touch(tx, job)
    tx.record("change", f"job {job.name} now has priority {priority}", job)
    tx.wake_placement()


def check_ready(job: Job, vms: Sequence[Vm], states: Collection[State], to: str) -> list[Vm]:
    """Return the VMs that are in one of the states, if there are any and all is at rest."""
    check_is_local(job, to)
    ready = [vm for vm in vms if vm.state in states]
    if job.state is State.UNKNOWN:
        raise Refused(f"cannot {to} job {job.name} while its host is silent; see `vmq host list`")
    if not ready:
        needed = " or ".join(state for state in State if state in states)
        actual = job.state if len(vms) == len(job.vms) else vms[0].state
        raise Refused(f"cannot {to} job {job.name}: it is {actual}, not {needed}")
    for vm in vms:
        is_leaving = vm.state in (State.STOPPING, *ENDED) and vm not in ready
        if vm.operation and vm.operation.kind is not OperationKind.PREFETCH and not is_leaving:
            doing = vm.operation.kind.replace("_", " ")
            raise Refused(f"cannot {to} job {job.name} until the {doing} of {name_of(vm)} is over")
    return ready


def _each(
    kind: OperationKind, state: State, tx: Transaction, _: Caller, job: Job
) -> list[Operation]:
    return [single.begin(tx, vm, kind) for vm in check_ready(job, job.vms, [state], kind)]


def _shutdown(tx: Transaction, caller: Caller, job: Job) -> list[Operation | None]:
    vms = check_ready(job, job.vms, ALIVE, "shut down")
    job.reason = f"it was shut down by {caller.name}"
    return [stop.shut_down(tx, vm, grace_for_disk=False) for vm in vms]


def _destroy(tx: Transaction, caller: Caller, job: Job) -> list[Operation | None]:
    """Allowed in any state, and safe to repeat."""
    vms = [vm for vm in job.vms if vm.state not in ENDED or vm.bookings]
    if not vms and job.state is not State.CANCELLED:
        raise Refused(
            f"cannot destroy job {job.name}: it is {job.state}, and nothing is left of it"
        )
    if job.state not in ENDED:
        job.reason, job.fallback = f"it was destroyed by {caller.name}", None
    return [
        vm.operation
        if vm.operation and vm.operation.kind is OperationKind.DESTROY
        else stop.begin(tx, vm, OperationKind.DESTROY, State.CANCELLED, keep_disks=False)
        for vm in vms
    ]


def _suspend(tx: Transaction, caller: Caller, job: Job) -> list[Operation]:
    is_due_back = job.state is State.SUSPENDED and job.resumes
    if not is_due_back:
        _check_room_to_save(tx, job, check_ready(job, job.vms, ALIVE, "suspend"))
    job.reason, job.resumes, job.fallback = (
        f"it was suspended by {caller.name}",
        False,
        State.RUNNING,
    )
    return suspend.begin(tx, job)


def _check_room_to_save(tx: Transaction, job: Job, vms: Sequence[Vm]) -> None:
    for host, count in Counter(orders.home_of(vm) for vm in vms).items():
        free_mib = bookable(tx.host(host)).disk_mib - load.by_host(tx, host)[host].size.disk_mib
        if free_mib < job.size.memory_mib * count:
            raise Refused(
                f"cannot suspend job {job.name}: {host} has too little disk for its memory; "
                "free some, or migrate the job first"
            )


def _resume(tx: Transaction, caller: Caller, job: Job) -> list[Operation]:
    vms = check_ready(job, job.vms, [State.SUSPENDED], "resume")
    if job.state in ALIVE:
        job.reason = None
        return resume_in_place(tx, job)
    if job.resumes:
        job.started_at = None
    else:
        job.resumes = True
        _queue_again(tx, caller, job, vms)
    return []


def _start(tx: Transaction, caller: Caller, job: Job) -> list[Operation]:
    if job.state in ENDED:
        if not any(vm.has_disks for vm in job.vms):
            raise Refused(f"cannot start job {job.name}: it is {job.state}, and its disk is gone")
        check_name_is_free(tx, job.project, job.name)
    elif job.state is not State.STOPPED:
        raise Refused(f"cannot start job {job.name}: it is {job.state}, not stopped")
    vms = check_ready(job, job.vms, [State.STOPPED, State.DONE, State.FAILED], "start")
    job.has_run = any(vm.has_disks for vm in vms)
    vms = [vm for vm in vms if vm.has_disks == job.has_run]
    job.used_s, job.disk_expires_at = 0.0, None
    _queue_again(tx, caller, job, vms)
    for vm in vms:
        change(tx, vm, State.QUEUED)
    return []


def _queue_again(tx: Transaction, caller: Caller, job: Job, vms: Sequence[Vm]) -> None:
    """The job joins the back of the queue. A time that it was once promised has been spent."""
    job.spec = replace(job.spec, at=None, now=False, deadline=None)
    job.reason = job.started_at = None
    job.failed_on, job.queued_at = (), tx.now
    admission.keep_promise(
        tx, job, admission.ask(tx, caller, job.name, queued.as_waiting(job, vms))
    )


def _hold(tx: Transaction, caller: Caller, job: Job) -> list[Operation]:
    if job.state is not State.QUEUED:
        raise Refused(f"cannot hold job {job.name}: it is {job.state}, not queued")
    job.reason = f"it was held by {caller.name}"
    for vm in waiting_vms(job):
        change(tx, vm, State.HELD)
    return []


def _release(tx: Transaction, caller: Caller, job: Job) -> list[Operation]:
    job.reason = None
    vms = check_ready(job, job.vms, [State.HELD], "release")
    admission.keep_promise(
        tx, job, admission.ask(tx, caller, job.name, queued.as_waiting(job, vms))
    )
    for vm in vms:
        change(tx, vm, State.QUEUED)
    return []


_ACTIONS: Mapping[Verb, _Action] = {
    Verb.PAUSE: partial(_each, OperationKind.PAUSE, State.RUNNING),
    Verb.UNPAUSE: partial(_each, OperationKind.UNPAUSE, State.PAUSED),
    Verb.REBOOT: partial(_each, OperationKind.REBOOT, State.RUNNING),
    Verb.RESET: partial(_each, OperationKind.RESET, State.RUNNING),
    Verb.SHUTDOWN: _shutdown,
    Verb.DESTROY: _destroy,
    Verb.SUSPEND: _suspend,
    Verb.RESUME: _resume,
    Verb.START: _start,
    Verb.HOLD: _hold,
    Verb.RELEASE: _release,
}
