"""Maps a job's state to Maui's. Each mapping is chosen for what Maui will then do."""

from vmq.model.states import ENDED, State, job_state
from vmq.store.tables import Job, Vm
from vmq.wiki.records import JobState

FINAL = frozenset({JobState.COMPLETED, JobState.REMOVED})

_GONE = ENDED | {State.STOPPING, State.STOPPED}
_DIRECT = {
    State.QUEUED: JobState.IDLE,
    State.SCHEDULED: JobState.IDLE,
    State.HELD: JobState.HOLD,
    State.STARTING: JobState.STARTING,
    State.RESUMING: JobState.RUNNING,
    State.RUNNING: JobState.RUNNING,
    State.PAUSED: JobState.RUNNING,
    State.MIGRATING: JobState.RUNNING,
    State.STOPPED: JobState.COMPLETED,
    State.DONE: JobState.COMPLETED,
    State.CANCELLED: JobState.REMOVED,
    State.FAILED: JobState.REMOVED,
}


def maui_state(job: Job) -> JobState:
    """Use the VMs' last known states, since a job on a silent host still holds its room."""
    known = job_state({vm.state for vm in job.vms})
    if job.granted_hosts and (job.in_queue or known is State.SUSPENDING):
        return JobState.RUNNING if _was_preempted(job) else JobState.STARTING
    if known in (State.SUSPENDING, State.SUSPENDED):
        if _was_preempted(job):
            return JobState.SUSPENDED
        # Maui would resume by itself a job that it saw as Suspended.
        return JobState.IDLE if job.in_queue else JobState.HOLD
    if known is State.STOPPING:
        target = job_state({vm.target_state or vm.state for vm in job.vms})
        # Maui would start an Idle job at once, be refused, and defer it.
        return JobState.STARTING if target is State.QUEUED else _DIRECT.get(target, JobState.HOLD)
    return _DIRECT[known]


def task_vms(job: Job) -> list[Vm]:
    """The VMs that Maui counts as the job's tasks. One that has ended has given its room back."""
    return [vm for vm in job.vms if vm.state not in _GONE] or job.vms


def task_list(job: Job) -> tuple[str, ...]:
    return job.granted_hosts or tuple(filter(None, map(_host_of, task_vms(job))))


def freed_hosts(job: Job) -> tuple[str, ...]:
    return tuple(vm.host for vm in job.vms if vm.state in _GONE and vm.host)


def _was_preempted(job: Job) -> bool:
    """An owner's `suspend` changes the desired state, and their `resume` clears `started_at`."""
    return job.desired_state is State.RUNNING and job.started_at is not None


def _host_of(vm: Vm) -> str | None:
    """While its files move ahead of a start, a VM's room is already on the new host."""
    if vm.is_active and vm.state is not State.MIGRATING:
        return next((booking.host for booking in vm.bookings if booking.active), vm.host)
    return vm.host
