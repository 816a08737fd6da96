"""Starts or resumes a VM on the host that the planner chose, moving its files there if need be."""

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings
from vmq.control.lifecycle.reconcile import change
from vmq.control.operations import move, orders, stop
from vmq.control.operations.orders import IN_MEMORY
from vmq.messaging.orders import Action
from vmq.messaging.reports import Outcome, Power
from vmq.model.hosts import HostState
from vmq.model.operations import OperationKind
from vmq.model.states import ALIVE, State
from vmq.store.tables import Job, Operation, Vm

MAX_ATTEMPTS = 3


def begin(tx: Transaction, vm: Vm, host: str) -> Operation:
    resumes = vm.state is State.SUSPENDED
    if not vm.has_disks:
        vm.host = host
    change(tx, vm, State.RESUMING if resumes else State.STARTING)
    bookings.book(tx, vm, host, active=True, saved=bookings.is_saved(vm))
    kind = OperationKind.RESUME if resumes else OperationKind.START
    operation = orders.open_operation(tx, vm, kind)
    return _boot(tx, operation) if vm.host == host else move.export(tx, operation, host)


def advance(tx: Transaction, operation: Operation, outcome: Outcome) -> None:
    vm, power = operation.vm, outcome.observed.power
    if operation.action not in (Action.START, Action.RESUME):
        if not move.is_over(tx, operation, outcome):
            return
        if operation.error:
            _fail(tx, operation, operation.target or operation.host, operation.error)
        else:
            _boot(tx, operation)
    elif outcome.error is None or power in IN_MEMORY:
        vm.has_disks, vm.hardware = True, vm.hardware or outcome.observed.hardware
        vm.may_be_unbuilt = False
        # Until all of its job has resumed, it may have to be saved again.
        bookings.book(tx, vm, operation.host, active=True, saved=vm.job.fallback is State.SUSPENDED)
        orders.finish(tx, operation)
        change(tx, vm, State.RUNNING)
    elif _is_lost(tx, operation, power):
        orders.finish(tx, operation, outcome.error)
        stop.went_down(tx, vm, Power.CRASHED)
    else:
        _fail(tx, operation, operation.host, outcome.error)


def _boot(tx: Transaction, operation: Operation) -> Operation:
    action = Action.RESUME if operation.kind is OperationKind.RESUME else Action.START
    return orders.order(tx, operation, action, orders.home_of(operation.vm))


def _is_lost(tx: Transaction, operation: Operation, power: Power) -> bool:
    """Whether the guest may have run, or has no memory left to resume from."""
    if operation.action == Action.RESUME:
        return power is not Power.SAVED
    return tx.host(operation.host).health is HostState.FENCED


def _fail(tx: Transaction, operation: Operation, host: str, error: str) -> None:
    vm, job = operation.vm, operation.vm.job
    orders.finish(tx, operation, error)
    job.reason = f"could not {operation.kind} on {host}: {error}"
    if operation.kind is OperationKind.START:
        job.failed_on += (host,)
        _take_back(tx, job)
        return
    change(tx, vm, State.SUSPENDED)
    if not any(other.state is State.SUSPENDED for other in job.vms if other is not vm):
        job.failed_on += (host,)  # one attempt, however many of its VMs fail
    if len(job.failed_on) >= MAX_ATTEMPTS and job.resumes:
        job.resumes = False
        _notify(tx, job, "stays suspended")


def _take_back(tx: Transaction, job: Job) -> None:
    """One VM that fails to start takes the others with it, to the queue or to the end."""
    if len(job.failed_on) < MAX_ATTEMPTS:
        fate = State.QUEUED
    elif job.has_run and job.spec.keep:
        fate = State.STOPPED
        _notify(tx, job, "stays stopped")
    else:
        fate = State.FAILED
    kind = OperationKind.SHUTDOWN if job.has_run else OperationKind.CLEAN_UP
    for vm in job.vms:
        if vm.state is State.STARTING or vm.state in ALIVE:
            stop.begin(tx, vm, kind, fate, keep_disks=job.has_run)


def _notify(tx: Transaction, job: Job, outcome: str) -> None:
    message = f"job {job.name} {outcome} after {MAX_ATTEMPTS} attempts: {job.reason}"
    tx.record("warning", message, job, notice="failed")
