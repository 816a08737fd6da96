"""When jobs are told that they will start. `tests/unit/control/test_estimates.py` checks it."""

import math
from dataclasses import replace

import pytest

from tests.unit.scheduling.builders import (
    SAVE_S,
    WHOLE_HOST,
    accepted,
    cluster,
    host,
    running,
    waiting,
)
from vmq.model.resources import Resources
from vmq.scheduling.estimates import Estimate, estimate
from vmq.scheduling.planner import plan
from vmq.scheduling.snapshot import Holding, Maintenance, Phase
from vmq.scheduling.virtual.cluster import Overheads

DAY_S = 86_400
RESTORE_S = SAVE_S


def estimates(snapshot, now=0, **overheads):
    return estimate(snapshot, now, plan(snapshot, now, explain=True), Overheads(**overheads))


def starts(snapshot, now=0, **overheads):
    return {job: each.start for job, each in estimates(snapshot, now, **overheads).items()}


@pytest.mark.parametrize("policy", ["fcfs", "easy", "conservative"])
def test_jobs_follow_each_other_without_the_grace_time_that_their_bookings_keep(policy):
    config = {"policy": policy, "shutdown_s": 60, "lead_s": 5}
    snapshot = cluster("a", waiting=[waiting(n, 100) for n in range(1, 6)], config=config)
    assert starts(snapshot) == {1: 0, 2: 0, 3: 100, 4: 100, 5: 200}
    assert starts(snapshot, start_s=1, stop_s=2) == {1: 1, 2: 1, 3: 104, 4: 104, 5: 207}


def test_a_job_waits_for_the_rest_of_a_victims_time_and_the_victim_is_told_when_it_resumes():
    snapshot = cluster("a", active=[running(1, "a", 10_000, size=WHOLE_HOST)])
    snapshot = accepted(snapshot, waiting(2, 500, size=WHOLE_HOST, at=1000))
    snapshot = replace(snapshot, waiting=[*snapshot.waiting, waiting(3, size=WHOLE_HOST)])
    suspended_at, resumed_at = 1000 - 2 * SAVE_S, 1500 + 2 * RESTORE_S
    assert estimates(snapshot) == {
        1: Estimate(resumed_at, ("a",), suspension=suspended_at),
        2: Estimate(1000, ("a",)),
        3: Estimate(resumed_at + 10_000 - suspended_at, ("a",)),
    }


def test_a_job_that_will_fill_the_gap_before_a_reservation_is_told_so():
    snapshot = cluster("a", active=[running(1, "a", 120), running(2, "a", DAY_S)])
    snapshot = accepted(snapshot, waiting(3, size=WHOLE_HOST, at=4 * 3600))
    snapshot = replace(snapshot, waiting=[*snapshot.waiting, waiting(4, DAY_S)])
    assert starts(snapshot)[4] == 120


def test_a_job_that_is_being_saved_is_told_when_it_resumes():
    saved = replace(waiting(1), homes=("a",), suspended=True)
    saving = replace(running(1, "a", 15, Phase.LEAVING), is_saving=True, resumes_as=saved)
    snapshot = cluster("a", active=[saving], maintenance=[Maintenance("a", 20, 900)])
    assert starts(snapshot) == {1: 900 + RESTORE_S}


@pytest.mark.parametrize(("now", "start"), [(1, 2), (30, 60)])
def test_a_guest_that_does_not_obey_the_power_button_is_given_its_grace_time(now, start):
    stopping = running(1, "aa", 60, Phase.LEAVING)
    snapshot = cluster("a", active=[stopping], waiting=[waiting(2)], config={"shutdown_s": 60})
    assert starts(snapshot, now, stop_s=2) == {2: start}


@pytest.mark.parametrize(("keep", "told"), [(False, {2: 100 + DAY_S}), (True, {})])
def test_a_disk_is_free_only_once_it_has_been_deleted(keep, told):
    hosts, config = [host("a", Resources(2, 2000, 150))], {"disk_grace_s": DAY_S}
    active = [running(1, "a", 100, keep=keep)]
    assert starts(cluster(hosts, active=active, waiting=[waiting(2)], config=config)) == told


def test_a_job_starts_when_an_ended_jobs_disk_expires():
    disk = Holding("a", "p", Resources(disk_mib=99_950), job=1, until=700)
    assert starts(cluster("a", holdings=[disk], waiting=[waiting(2)])) == {2: 700}


def test_nothing_is_promised_behind_a_job_without_a_limit_or_on_a_silent_host():
    assert starts(cluster("a", active=[running(1, "aa", math.inf)], waiting=[waiting(2)])) == {}
    assert starts(cluster([host("a", working=False)], waiting=[waiting(2)])) == {}


def test_far_back_in_a_long_queue_estimates_are_marked_as_rough_and_then_left_out():
    queue = [waiting(n, 100, size=WHOLE_HOST) for n in range(2000)]
    told = estimates(cluster("a", waiting=queue, config={"shutdown_s": 60}))
    assert [told[n].start for n in range(len(told))] == [100 * n for n in range(len(told))]
    rough = [told[n].is_rough for n in range(len(told))]
    assert (rough == sorted(rough), rough[10], rough[300]) == (True, False, True)
    assert len(told) < len(queue)
