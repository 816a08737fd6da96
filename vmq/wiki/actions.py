"""What Maui decides, carried out by vmq's usual operations, and so with their hooks."""

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import verbs
from vmq.control.lifecycle import jobs, results
from vmq.control.operations import gangs
from vmq.control.operations.kinds.clean_up import CleanUp
from vmq.control.operations.kinds.destroy import Destroy
from vmq.control.operations.kinds.shutdown import Shutdown
from vmq.control.placement import admission, grants
from vmq.control.planner_input import snapshots
from vmq.control.planner_input.demand import planner_job
from vmq.model.errors import NotFound, Refused
from vmq.model.operations import Verb
from vmq.model.results import Result
from vmq.model.states import ENDED, State
from vmq.model.units import format_time
from vmq.scheduling.checks import check_start
from vmq.store.tables import Job, Vm
from vmq.wiki.job_states import FINAL, maui_state, task_list
from vmq.wiki.names import JobLabel
from vmq.wiki.records import JobState
from vmq.wiki.requests import CancelCause

MAUI = Caller("Maui", admin=True, projects=())

_CLOCK_SLACK_S = 5.0
"""Maui's clock may be a little ahead of ours."""


def find(tx: Transaction, label: JobLabel) -> Job:
    job = tx.session.get(Job, label.id)
    if (
        job is None
        or job.zone is not None
        or job.is_array
        or JobLabel.of(job.name, job.id) != label
    ):
        raise NotFound(f"there is no job {label}")
    return job


def start(tx: Transaction, job: Job, hosts: tuple[str, ...]) -> None:
    _check_is(job, JobState.IDLE, "start")
    if job.spec.at and (at := job.spec.at.timestamp()) > tx.now + _CLOCK_SLACK_S:
        raise Refused(f"job {job.name} may not start before {format_time(at)}")
    _grant(tx, job, _nearest_to_disks(job, hosts))


def resume(tx: Transaction, job: Job) -> None:
    _check_is(job, JobState.SUSPENDED, "resume")
    _grant(tx, job, task_list(job))


def suspend(tx: Transaction, job: Job) -> None:
    if planner_job(job).is_privileged:
        raise Refused(f"job {job.name} was promised that it would not be suspended")
    if job.granted_hosts and maui_state(job) is JobState.RUNNING:
        job.granted_hosts = None
        return
    _check_is(job, JobState.RUNNING, "suspend")
    verbs.act(tx, MAUI, job, Verb.SUSPEND)
    jobs.note_preempted(job, f"it was suspended by {MAUI.name}")


def cancel(tx: Transaction, job: Job, cause: CancelCause) -> None:
    """A kept disk stays. Any other is deleted, after a grace period if the job's time ran out."""
    if maui_state(job) in FINAL:
        return
    job.granted_hosts = None
    timed_out = cause is CancelCause.WALLCLOCK
    reason = "its time limit ran out, says Maui" if timed_out else "it was cancelled by Maui"
    jobs.set_stop_reason(job, reason)
    results.note_interruption(job, Result.TIMED_OUT if timed_out else Result.CANCELLED)
    was_never_placed = not any(vm.order_count or vm.host for vm in job.vms)
    for vm in job.vms:
        if vm.state in ENDED or vm.state is State.STOPPED:
            continue
        if was_never_placed or not (job.spec.keep or timed_out):
            Destroy().begin(tx, vm)
        else:
            _stop_keeping_disks(tx, vm)


def _stop_keeping_disks(tx: Transaction, vm: Vm) -> None:
    stop = Shutdown if vm.is_active else CleanUp
    stop(State.STOPPED if vm.job.spec.keep else State.DONE, keep_disks=True).begin(tx, vm)


def _check_is(job: Job, needed: JobState, to: str) -> None:
    if (actual := maui_state(job)) is not needed:
        raise Refused(f"cannot {to} job {job.name}: it is {actual} ({job.state}), not {needed}")


def _nearest_to_disks(job: Job, hosts: tuple[str, ...]) -> tuple[str, ...]:
    """Maui's tasks are all alike, so a VM that has a disk on one of its hosts is given that one."""
    spare, kept = list(hosts), []
    for vm in job.waiting_vms[: len(hosts)]:
        disk_host = vm.host if vm.has_disks and vm.host in spare else None
        kept.append(disk_host)
        if disk_host:
            spare.remove(disk_host)
    return (*(disk_host or spare.pop(0) for disk_host in kept), *spare)


def _grant(tx: Transaction, job: Job, hosts: tuple[str, ...]) -> None:
    if tx.cluster.recovering:
        raise Refused("the cluster was restored from a backup, and not every host has reported")
    present = snapshots.build_snapshot(tx)
    if refusal := check_start(grants.future_snapshot(tx, present), job.id, hosts, tx.now):
        raise admission.refused(f"job {job.name} cannot start", refusal)
    if check_start(present, job.id, hosts, tx.now) is None:
        gangs.launch(tx, job, hosts)
        return
    job.granted_hosts = hosts
    jobs.set_wait_reason(job, grants.WAITS_FOR_ROOM)
    tx.record("change", f"job {job.name} waits: {grants.WAITS_FOR_ROOM}", job)
