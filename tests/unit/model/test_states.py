import pytest

from vmq.model.states import (
    ENDED,
    TRANSITIONS,
    IllegalTransition,
    State,
    check_transition,
    job_state,
)


def reachable_from(state):
    found, frontier = set(), {state}
    while frontier:
        found |= frontier
        frontier = {new for old in frontier for new in TRANSITIONS[old]} - found
    return found


def test_every_stored_state_can_be_reached_and_can_end():
    assert reachable_from(State.QUEUED) == set(TRANSITIONS) == set(State) - {State.UNKNOWN}
    assert all(reachable_from(state) & ENDED for state in TRANSITIONS)


def test_a_transition_outside_the_table_is_an_error():
    with pytest.raises(IllegalTransition, match="from cancelled to running"):
        check_transition(State.CANCELLED, State.RUNNING)


@pytest.mark.parametrize(
    ("vms", "job"),
    [
        ("running done", "running"),
        ("running starting", "starting"),
        ("running stopping", "running"),
        ("suspended suspending", "suspending"),
        ("running unknown", "unknown"),
        ("done failed", "failed"),
        ("done cancelled", "cancelled"),
        ("done done", "done"),
    ],
)
def test_a_job_ends_with_its_last_vm(vms, job):
    assert job_state([State(name) for name in vms.split()]) == job
