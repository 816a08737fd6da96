"""What falls due with time. Every timer is a column, so no crash can lose one."""

from sqlalchemy import ColumnElement, delete, select

from vmq.control.core.loading import WITH_ITS_VMS
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import jobs, results, secrets
from vmq.control.operations.kinds.clean_up import CleanUp
from vmq.control.operations.kinds.shutdown import Shutdown
from vmq.model.results import Result
from vmq.model.states import ALIVE, State
from vmq.model.units import format_span
from vmq.store.tables import Event, Job, Maintenance, Operation

_MAX_ROWS = 1000
"""In one transaction."""


def warn_of_expiry(tx: Transaction) -> None:
    for job in due_jobs(tx, Job.warns_at <= tx.now):
        job.warns_at = None
        left = format_span(max((job.expires_at or 0) - tx.now, 0))
        message = f"job {job.name} will run out of time in {left}; `vmq extend` may give it more"
        tx.record("warning", message, job, notification="expiring")


def enforce_time_limits(tx: Transaction) -> None:
    """A VM that is being moved or saved is shut down once that is over."""
    # Put this way round, the database goes by the timer's index and not through all that run.
    is_alive = Job.state.not_in(sorted(set(State) - ALIVE))
    for job in due_jobs(tx, (Job.expires_at <= tx.now) & is_alive):
        jobs.set_stop_reason(job, f"its time limit of {format_span(job.spec.time_s or 0)} ran out")
        results.note_interruption(job, Result.TIMED_OUT)
        for vm in job.vms:
            if vm.state in ALIVE:
                Shutdown.of(job, disk_grace=True).begin(tx, vm)


def expire_disks(tx: Transaction) -> None:
    for job in due_jobs(tx, Job.disk_expires_at <= tx.now):
        left = job.ended_vms_with_disks
        if any(vm.operation for vm in left):
            continue
        job.disk_expires_at = None
        tx.record("change", f"the grace period for the disks of job {job.name} is over", job)
        for vm in left:
            CleanUp(vm.state, keep_disks=False).begin(tx, vm)


def expire_secrets(tx: Transaction) -> None:
    for job in due_jobs(tx, Job.secrets_expire_at <= tx.now):
        secrets.drop_if_unneeded(tx, job)


def give_up_on_statuses(tx: Transaction) -> None:
    for job in due_jobs(tx, Job.status_due_at <= tx.now):
        results.give_up_on_status(job)


def prune_history(tx: Transaction) -> None:
    """Usage is summed from the charges, which stay."""
    oldest = tx.now - tx.settings.timing.history_s
    for table, at in (
        (Event, Event.at),
        (Operation, Operation.ended_at),
        (Maintenance, Maintenance.end_at),
    ):
        old = select(table.id).where(at < oldest).limit(_MAX_ROWS)
        if ids := tx.session.scalars(old).all():
            tx.session.execute(delete(table).where(table.id.in_(ids)))


def due_jobs(tx: Transaction, condition: ColumnElement[bool]) -> list[Job]:
    ids = tx.session.connection().scalars(select(Job.id).where(condition).limit(_MAX_ROWS)).all()
    if not ids or tx.cluster.recovering:
        return []
    query = select(Job).where(Job.id.in_(ids)).order_by(Job.id).options(*WITH_ITS_VMS)
    return list(tx.session.scalars(query))
