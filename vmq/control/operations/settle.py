"""Keeps a job's VMs together. Every use case that changes a VM ends by settling its job."""

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings, reconcile
from vmq.control.operations import launch, orders, suspend
from vmq.model.states import ALIVE, State
from vmq.store.tables import Job, Operation, Vm


def settle(tx: Transaction, job: Job) -> None:
    if not any(vm.state in (State.SUSPENDING, State.RESUMING) for vm in job.vms):
        _regroup(tx, job)
    reconcile.roll_up(tx, job)


def resume_in_place(tx: Transaction, job: Job) -> list[Operation]:
    """Bring back the saved VMs of a job that is partly running, and so has kept their room."""
    return [launch.begin(tx, vm, orders.home_of(vm)) for vm in _saved_but_booked(job)]


def _saved_but_booked(job: Job) -> list[Vm]:
    return [vm for vm in job.vms if vm.state is State.SUSPENDED and bookings.is_active(vm)]


def _regroup(tx: Transaction, job: Job) -> None:
    """If only some VMs were suspended or resumed, undo that. If that fails too, the owner picks."""
    fallback, job.fallback = job.fallback, None
    if not any(vm.state in ALIVE or vm.state is State.MIGRATING for vm in job.vms):
        for vm in _saved_but_booked(job):
            bookings.free_compute(tx, vm, vm.host)
    elif fallback is State.RUNNING:
        job.resumes = False
        resume_in_place(tx, job)
    elif fallback is State.SUSPENDED and any(vm.state is State.SUSPENDED for vm in job.vms):
        suspend.begin(tx, job)
    elif fallback is State.SUSPENDED:
        for booking in (booking for vm in job.vms for booking in vm.bookings if booking.active):
            booking.saved_mib = 0
