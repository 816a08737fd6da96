"""When the preemptive policy suspends a job, and when it does not."""

import pytest

from tests.unit.scheduling.builders import (
    SAVE_S,
    cluster,
    running,
    wait_of,
    waiting,
)
from vmq.model.projects import Terms
from vmq.scheduling.decisions import Suspend
from vmq.scheduling.planner import plan
from vmq.scheduling.snapshot import Phase, Slot, Usage

NOW = 1000


def pass_with(*active, new=None, **fields):
    new = new or waiting(1, submitted_at=NOW)
    config = {"policy": "preemptive"}
    return plan(cluster("a", active=active, waiting=[new], config=config, **fields), NOW)


def test_a_new_job_preempts_the_highest_score_and_books_its_room():
    planned = pass_with(running(8, "a", 2000), running(9, "a", 90_000))
    assert planned.suspends == [Suspend(9, 1)]
    assert wait_of(planned, 1).slot == Slot(("a",), NOW + SAVE_S)


@pytest.mark.parametrize(
    "spared",
    [
        {"preemptible": False},
        {"at": 0},
        {"priority": 1},
        {"since": NOW - 100},
        {"ends_at": NOW + SAVE_S},
        {"phase": Phase.BUSY},
    ],
)
def test_some_jobs_are_never_preempted(spared):
    assert pass_with(running(9, "aa", **spared)).suspends == []


def test_room_that_is_already_being_cleared_is_enough():
    planned = pass_with(running(8, "a"), running(9, "a", NOW + 5, Phase.LEAVING))
    assert (planned.suspends, wait_of(planned, 1).slot.start) == ([], NOW + 5)


def test_a_project_over_its_share_preempts_no_other():
    uses = [Usage("p", "u", 1e9, 1e12, NOW)]
    assert pass_with(running(9, "aa", project="q"), uses=uses).suspends == []
    assert pass_with(running(9, "aa", project="q")).suspends == [Suspend(9, 1)]


def test_a_job_is_preempted_for_the_shared_quota_too():
    projects = {"q": Terms(private_cpus=1, private_memory_mib=1000)}
    assert pass_with(running(9, "a"), projects=projects).suspends == [Suspend(9, 1)]
