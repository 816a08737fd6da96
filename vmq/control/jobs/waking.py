"""Wakes a job that was suspended for being idle, and says how long that will take."""

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import verbs, views
from vmq.control.lifecycle import idle, jobs, members
from vmq.control.operations.checks import check_is_local, check_is_not_recovering
from vmq.control.placement import forecasts
from vmq.model.hosts import ASSUMED_MEMORY_MIB_S
from vmq.model.operations import Verb
from vmq.model.roles import Permission
from vmq.model.states import State
from vmq.model.units import format_span, to_datetime
from vmq.model.views.jobs import JobView, Waking
from vmq.store.tables import Vm

_SAVED = (State.SUSPENDING, State.SUSPENDED, State.RESUMING)


def wake(tx: Transaction, caller: Caller, vm: Vm) -> None:
    """Note that someone is about to use the VM. A job that a person suspended stays so."""
    job = vm.job
    caller.must(Permission.CONTROL, job.project, job.user)
    check_is_local(job, "wake")
    if job.idle_check_at is not None:
        idle.begin_again(tx, job, f"{caller.name} is using it")
    elif job.idle_suspended and vm.state in _SAVED:
        check_is_not_recovering(tx)
        if members.has_lost_reservation(tx, job):  # only `resume` makes it an ordinary job
            jobs.keep_running(job)
            return
        if job.state is State.SUSPENDED and not any(each.operation for each in job.vms):
            verbs.act(tx, caller, job, Verb.RESUME)
        else:  # it joins the queue once it has been saved or moved
            jobs.move_to_back(tx, job)
            jobs.keep_running(job)
        tx.record("change", f"{caller.name} wakes job {job.name}", job, vm=vm.name)


def describe(tx: Transaction, vm: Vm) -> Waking:
    """It runs the planner forward, so it is best called outside the writers' lock."""
    job = views.current_view(tx, vm.job)
    shown = job.vms[vm.index]
    will_run = (
        job.in_queue if job.state is State.SUSPENDED else vm.job.desired_state is State.RUNNING
    )
    if shown.state not in _SAVED or not will_run:
        cause = f": {job.reason}" if job.reason and shown.state is not State.RUNNING else ""
        return Waking(vm=shown, job=job, message=f"{vm.name} is {shown.state}{cause}")
    ready_at = _restored_at(tx, vm) if vm.state is State.RESUMING else _estimated_start(job)
    return Waking(
        vm=shown,
        job=job,
        is_waking=True,
        ready_at=None if ready_at is None else to_datetime(ready_at),
        message=f"waking {vm.name}, {_how_long(tx, job, ready_at)}",
    )


def _estimated_start(job: JobView) -> float | None:
    return job.estimated_start.timestamp() if job.estimated_start else None


def _restored_at(tx: Transaction, vm: Vm) -> float:
    rate_mib_s = tx.host(vm.home).restore_mib_s or ASSUMED_MEMORY_MIB_S
    began_at = vm.operation.issued_at if vm.operation else tx.now
    return max(began_at + vm.job.size.memory_mib / rate_mib_s, tx.now)


def _how_long(tx: Transaction, job: JobView, ready_at: float | None) -> str:
    obstacle = job.wait_reason if job.wait_reason != forecasts.HAS_ROOM else None
    if ready_at is None:
        return f"which has no estimate: {obstacle or 'it waits for room'}"
    span = format_span(max(ready_at - tx.now, 1))
    if obstacle is None:
        return f"which takes about {span}"
    if job.reservation:
        return f"which takes about {span}: {obstacle}"
    return f"which takes about {span}, or less if other jobs leave early: {obstacle}"
