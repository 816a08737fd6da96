"""Starts, suspends and resumes all of a job's VMs together."""

from collections.abc import Sequence

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import attachments, bookings, jobs, templates
from vmq.control.operations import template_builds
from vmq.control.operations.kinds.resume import Resume
from vmq.control.operations.kinds.start import Start
from vmq.control.operations.kinds.suspend import Suspend
from vmq.control.operations.registry import Handler
from vmq.model.states import ALIVE, State
from vmq.store.tables import Job, Operation


def launch(tx: Transaction, job: Job, hosts: Sequence[str]) -> None:
    """Start or resume the job's waiting VMs, each on its host."""
    waiting = job.waiting_vms
    has_disks = any(vm.has_disks for vm in waiting)
    jobs.note_placed(job)
    if not any(vm.has_disks for vm in job.vms):
        attachments.take_latest_caches(tx, job)
    if is_warm := templates.is_due(job):
        jobs.set_cold_reason(job, None)
    for vm, host in zip(waiting, hosts, strict=True):
        if vm.state is State.SUSPENDED:
            Resume(host, all_or_none=True).begin(tx, vm)
        else:
            Start(host, keep_disks=has_disks, is_warm=is_warm).begin(tx, vm)


def suspend(
    tx: Transaction, job: Job, *, all_or_none: bool = True, if_idle_s: float | None = None
) -> list[Operation]:
    return [Suspend(all_or_none, if_idle_s).begin(tx, vm) for vm in job.vms if vm.state in ALIVE]


def preempt(tx: Transaction, job: Job) -> None:
    if all(map(templates.is_building, job.vms)):
        template_builds.cancel(tx, job)
    else:
        suspend(tx, job)


def resume_in_place(tx: Transaction, job: Job) -> list[Operation]:
    """Bring back the saved VMs of a job that is partly running, and so has kept their room."""
    jobs.keep_running(job)
    saved = [vm for vm in job.vms if vm.state is State.SUSPENDED and vm.is_active]
    return [Resume(vm.home, all_or_none=False).begin(tx, vm) for vm in saved]


def undo_if_partial(tx: Transaction, job: Job, handler: Handler) -> None:
    """Once the last VM is through, undo a suspension or a resume that only some completed.

    If that fails too, the job stays partly suspended, and its owner decides.
    """
    if not (isinstance(handler, Suspend | Resume) and handler.all_or_none):
        return
    states = {vm.state for vm in job.vms}
    if states & {State.SUSPENDING, State.RESUMING} or not states & (ALIVE | {State.MIGRATING}):
        return
    if isinstance(handler, Suspend):
        resume_in_place(tx, job)
    elif State.SUSPENDED in states:
        suspend(tx, job, all_or_none=False)
    else:
        for vm in job.vms:
            bookings.free_memory_file(vm)
