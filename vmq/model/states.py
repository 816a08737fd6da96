"""The states of jobs and VMs, and the one table of legal changes between them."""

from collections.abc import Collection, Mapping
from enum import StrEnum


class State(StrEnum):
    QUEUED = "queued"
    HELD = "held"
    SCHEDULED = "scheduled"
    STARTING = "starting"
    RUNNING = "running"
    PAUSED = "paused"
    SUSPENDING = "suspending"
    SUSPENDED = "suspended"
    RESUMING = "resuming"
    MIGRATING = "migrating"
    STOPPING = "stopping"
    STOPPED = "stopped"
    UNKNOWN = "unknown"
    DONE = "done"
    CANCELLED = "cancelled"
    FAILED = "failed"


def _states(names: str) -> frozenset[State]:
    return frozenset(State(name) for name in names.split())


ENDED = _states("done cancelled failed")
PASSING = _states("starting suspending resuming migrating stopping")
ALIVE = _states("running paused")
"""At rest with a guest in memory."""
ON_HOST = ALIVE | PASSING
"""The states that become `unknown` when the host falls silent."""

LEGAL_CHANGES: Mapping[State, frozenset[State]] = {
    State.QUEUED: _states("held scheduled starting migrating stopping stopped cancelled failed"),
    State.HELD: _states("queued migrating stopping stopped cancelled failed"),
    State.SCHEDULED: _states("queued starting stopping cancelled failed"),
    State.STARTING: _states("running stopping queued unknown"),
    State.RUNNING: _states("paused suspending migrating stopping unknown"),
    State.PAUSED: _states("running suspending migrating stopping unknown"),
    State.SUSPENDING: _states("suspended running paused resuming stopping unknown"),
    State.SUSPENDED: _states("resuming migrating stopping failed"),
    State.RESUMING: _states("running paused suspended suspending stopping unknown"),
    State.MIGRATING: _states("running paused suspended stopped queued held stopping unknown"),
    State.STOPPING: ENDED | _states("stopped queued suspended unknown"),
    State.STOPPED: _states("queued migrating stopping cancelled failed"),
    State.UNKNOWN: frozenset(State) - {State.UNKNOWN},
    # While its disk lasts, a job that timed out or crashed can be queued again.
    State.DONE: _states("queued"),
    State.FAILED: _states("queued"),
    State.CANCELLED: frozenset(),
}

_PRECEDENCE = (
    State.UNKNOWN,
    State.STARTING,
    State.RESUMING,
    State.SUSPENDING,
    State.MIGRATING,
    State.RUNNING,
    State.PAUSED,
    State.STOPPING,
    State.SUSPENDED,
    State.SCHEDULED,
    State.QUEUED,
    State.HELD,
    State.STOPPED,
    State.CANCELLED,
    State.FAILED,
    State.DONE,
)


class IllegalChange(Exception):
    """A fault in vmq: a use case tried a change that the table forbids."""


def check_change(old: State, new: State) -> None:
    if new not in LEGAL_CHANGES[old]:
        raise IllegalChange(f"from {old} to {new}")


def job_state(vm_states: Collection[State]) -> State:
    """A job is in the liveliest state of any of its VMs, and so ends with the last."""
    return next(state for state in _PRECEDENCE if state in vm_states)
