import pytest

from vmq.model.states import ENDED, LEGAL_CHANGES, IllegalChange, State, check_change, job_state


def reachable_from(state):
    found, fringe = set(), {state}
    while fringe:
        found |= fringe
        fringe = {new for old in fringe for new in LEGAL_CHANGES[old]} - found
    return found


def test_every_stored_state_can_be_reached_and_can_end():
    assert reachable_from(State.QUEUED) == set(LEGAL_CHANGES) == set(State) - {State.UNKNOWN}
    assert all(reachable_from(state) & ENDED for state in LEGAL_CHANGES)


def test_a_change_outside_the_table_is_a_fault():
    with pytest.raises(IllegalChange, match="from cancelled to running"):
        check_change(State.CANCELLED, State.RUNNING)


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
