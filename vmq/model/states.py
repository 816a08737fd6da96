"""A VM's states and their legal transitions, and how a job's state follows from its VMs'."""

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
DOWN = ENDED | _states("stopped")
"""The VM will not run again unless someone starts it."""
TRANSITIONAL = _states("starting suspending resuming migrating stopping")
ALIVE = _states("running paused")
"""The guest is in memory, and not in transition."""
WAITING = _states("queued scheduled held suspended")
"""The VM needs room before it can run. A gate may keep it from asking for any."""
ON_HOST = ALIVE | TRANSITIONAL
"""While a host is silent, `unknown` is shown in place of these. It is never stored for a VM."""

TRANSITIONS: Mapping[State, frozenset[State]] = {
    State.QUEUED: _states("held scheduled starting stopping"),
    State.HELD: _states("queued stopping"),
    State.SCHEDULED: _states("queued starting stopping"),
    State.STARTING: _states("running stopping"),
    # A guest whose disks were replaced starts again in the room that it has.
    State.RUNNING: _states("paused suspending migrating stopping starting"),
    State.PAUSED: _states("running suspending migrating stopping starting"),
    State.SUSPENDING: _states("suspended running paused stopping"),
    State.SUSPENDED: _states("resuming stopping"),
    State.RESUMING: _states("running suspended stopping"),
    State.MIGRATING: _states("running paused stopping"),
    State.STOPPING: ENDED | _states("stopped queued"),
    State.STOPPED: _states("queued stopping"),
    # While its disk lasts, a VM that timed out or crashed can be queued again.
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


class IllegalTransition(Exception):
    """A bug in vmq: a use case tried a transition that the table forbids."""


def check_transition(old: State, new: State) -> None:
    if new not in TRANSITIONS[old]:
        raise IllegalTransition(f"from {old} to {new}")


def job_state(vm_states: Collection[State]) -> State:
    """A job is in the most active state of any of its VMs, and so ends with the last."""
    return next(state for state in _PRECEDENCE if state in vm_states)
