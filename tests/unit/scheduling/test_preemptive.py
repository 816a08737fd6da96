"""When the preemptive policy suspends a job, and when it does not."""

from dataclasses import replace

import pytest

from tests.unit.scheduling.builders import (
    SAVE_S,
    cluster,
    host,
    running,
    started,
    wait_of,
    waiting,
)
from vmq.model.projects import Terms
from vmq.model.resources import Resources
from vmq.model.units import DAY_S, HOUR_S
from vmq.scheduling.decisions import Suspend
from vmq.scheduling.planner import plan
from vmq.scheduling.snapshot import Maintenance, Phase, Slot, Usage

NOW = 1000
LATER = 10 * DAY_S
LARGE = Resources(1, 8000, 100)
LARGE_SAVE_S = 160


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
        {"since": NOW + 900},
        {"ends_at": NOW + SAVE_S},
        {"ends_at": NOW - 5},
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


def large_pass(active, *queue, mib_s=50, **fields):
    """One host with room for eight VMs that are slow to save."""
    big = host("a", Resources(8, 64_000, 10**6), save_mib_s=mib_s, restore_mib_s=mib_s)
    config = {"policy": "preemptive"}
    return plan(cluster([big], active=active, waiting=queue, config=config, **fields), LATER)


def large_running(number, count=1, ran_s=DAY_S, left_s=DAY_S, **fields):
    since = LATER - ran_s
    fields = {"size": LARGE, "since": since, "submitted_at": since} | fields
    return running(number, "a" * count, LATER + left_s, **fields)


def large_waiting(number, count=1, waited_s=0, time_s=600, **fields):
    return waiting(number, time_s, count, size=LARGE, submitted_at=LATER - waited_s, **fields)


def test_the_room_is_booked_for_when_the_saves_before_the_victims_are_done_too():
    saving = replace(large_running(8, left_s=100, phase=Phase.LEAVING), is_saving=True)
    fixed = large_running(7, 6, preemptible=False)
    planned = large_pass([fixed, saving, large_running(9)], large_waiting(1, count=2))
    assert planned.suspends == [Suspend(9, 1)]
    assert wait_of(planned, 1).slot.start == LATER + 100 + LARGE_SAVE_S


@pytest.mark.parametrize(("mib_s", "victims"), [(50, 0), (1000, 8)])
def test_jobs_that_are_each_worth_suspending_may_together_cost_more_than_the_wait(mib_s, victims):
    active = [large_running(number, left_s=2 * HOUR_S) for number in range(10, 18)]
    assert len(large_pass(active, large_waiting(1), mib_s=mib_s).suspends) == 1
    assert len(large_pass(active, large_waiting(1, count=8), mib_s=mib_s).suspends) == victims


@pytest.mark.parametrize(
    ("ran_s", "mib_s", "is_suspended"),
    [(HOUR_S, 50, False), (HOUR_S, 1000, True), (DAY_S, 50, True)],
)
def test_a_job_that_is_slow_to_save_has_a_longer_turn(ran_s, mib_s, is_suspended):
    planned = large_pass([large_running(9, 8, ran_s)], large_waiting(1), mib_s=mib_s)
    assert bool(planned.suspends) == is_suspended


def test_the_size_of_a_victims_disk_changes_nothing_since_a_simulation_has_none():
    victim = replace(running(9, "ab"), data_mib=10**6)
    queue, config = [waiting(1, count=4, submitted_at=NOW)], {"policy": "preemptive"}
    planned = plan(cluster(active=[victim], waiting=queue, config=config), NOW)
    assert planned.suspends == [Suspend(9, 1)]


def test_a_queued_job_does_not_delay_a_save_for_a_booking():
    def suspends(maintenance_in_s):
        active = [large_running(number) for number in range(10, 18)]
        work = Maintenance("a", LATER + maintenance_in_s, LATER + 3 * DAY_S)
        new = large_waiting(1, time_s=10)
        return large_pass(active, new, maintenance=[work]).suspends

    assert suspends(8 * LARGE_SAVE_S + 10) == []
    assert len(suspends(2 * DAY_S)) == 1


@pytest.mark.parametrize(
    ("filler", "starts"),
    [
        ({}, True),
        ({"count": 4}, False),
        ({"preemptible": False}, False),
        ({"preemptible": False, "time_s": 600}, True),
        ({"project": "q"}, False),
    ],
)
def test_the_gap_before_a_booking_is_for_jobs_that_can_be_gone_in_time(filler, starts):
    fixed = large_running(9, 4, left_s=HOUR_S, preemptible=False)
    wide = replace(large_waiting(1, 8, 4 * HOUR_S), slot=Slot(("a",) * 8, LATER + HOUR_S))
    planned = large_pass([fixed], wide, large_waiting(2, **{"time_s": DAY_S} | filler))
    assert wait_of(planned, 1).slot.start == LATER + HOUR_S
    assert (2 in started(planned)) == starts
