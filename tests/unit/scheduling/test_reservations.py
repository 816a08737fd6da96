"""Reservations, deadlines, private jobs and maintenance."""

import math
from dataclasses import replace
from unittest import mock

import pytest

from tests.unit.scheduling.builders import (
    SAVE_S,
    WHOLE_HOST,
    accepted,
    cluster,
    host,
    running,
    started,
    wait_of,
    waiting,
)
from vmq.model.jobs import Quota
from vmq.model.projects import Terms
from vmq.model.resources import Resources
from vmq.scheduling.admission import admit
from vmq.scheduling.decisions import Cause, Fetch, Refusal, Suspend
from vmq.scheduling.planner import plan
from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.snapshot import Maintenance, Phase, Slot

FULL = [running(8, "aa", 5000), running(9, "bb", 5000, preemptible=False)]
PRIVATE = {"q": Terms(private_cpus=2, private_memory_mib=2000)}


def test_victims_are_suspended_just_early_enough():
    snapshot = accepted(cluster(active=FULL, config={"margin_s": 3}), waiting(1, at=500))
    early = plan(snapshot, 10)
    at = 500 - 2 * SAVE_S - 3
    assert (early.suspends, early.planned_suspensions, early.next_pass_at) == ([], {8: at}, at)
    assert plan(snapshot, at).suspends == [Suspend(8, 1)]


def test_no_more_are_suspended_than_needed():
    active = [running(7, "a", size=Resources(1, 200)), running(8, "a", size=Resources(1, 1800))]
    snapshot = accepted(cluster("a", active=active), waiting(1, at=500))
    assert set(plan(snapshot, 0).planned_suspensions) == {8}


@pytest.mark.parametrize("now", [490, 505])
def test_while_a_victim_is_leaving_nobody_else_is_suspended_or_takes_its_room(now):
    active = [running(7, "a"), running(8, "a", 510, Phase.LEAVING)]
    reserved = replace(waiting(1, at=500), slot=Slot(("a",), 500))
    planned = plan(cluster("a", active=active, waiting=[reserved, waiting(2)]), now)
    assert (planned.suspends, planned.starts, planned.planned_suspensions) == ([], [], {})
    assert wait_of(planned, 1).slot == reserved.slot


def test_a_late_reservation_starts_wherever_there_is_room():
    reserved = replace(waiting(1, at=500), slot=Slot(("a",), 500))
    active = [running(8, "aa", 400, preemptible=False)]
    assert started(plan(cluster(active=active, waiting=[reserved]), 501)) == {1: "b"}


def test_a_reservation_starts_ahead_by_the_lead():
    snapshot = accepted(cluster(config={"lead_s": 5}), waiting(1, at=500))
    assert (plan(snapshot, 494).next_pass_at, started(plan(snapshot, 495))) == (495, {1: "a"})


def test_a_refusal_gives_a_time_that_is_then_accepted():
    snapshot = cluster(active=FULL)
    refusal = admit(snapshot, waiting(1, count=3, at=500), 0, admin=True)
    assert refusal.earliest == 5000
    assert accepted(snapshot, waiting(1, count=3, at=5000)).waiting[0].slot.start == 5000


def test_a_reservation_is_refused_if_victims_cannot_be_saved_in_time_or_at_all():
    assert admit(cluster(active=FULL), waiting(1, at=30), 0, admin=True).earliest == 2 * SAVE_S
    no_disk = cluster([host("a", Resources(2, 2000, 1000))], active=FULL[:1])
    assert admit(no_disk, waiting(1, at=500), 0, admin=True).earliest == 5000


@pytest.mark.parametrize(
    ("at", "options", "starts"),
    [(500, {}, True), (500, {"preemptible": False}, False), (60, {}, False)],
)
def test_a_gap_before_a_reservation_is_filled_if_that_is_worth_a_suspension(at, options, starts):
    snapshot = accepted(cluster("a"), waiting(1, count=2, at=at))
    assert bool(plan(accepted(snapshot, waiting(2, **options)), 0).starts) is starts


def test_a_private_job_clears_a_host_or_is_told_why_not():
    private = waiting(1, math.inf, project="q", quota=Quota.PRIVATE, size=WHOLE_HOST)
    snapshot = accepted(
        cluster(active=[running(7, "a"), running(8, "b")], projects=PRIVATE), private
    )
    assert len(plan(snapshot, 0).suspends) == 1
    second = admit(snapshot, replace(private, job=replace(private.job, id=2)), 0, admin=True)
    assert "the private quota of project q is 2, with 2 in use" in second.reason.text

    fixed = [running(7, "a", preemptible=False), running(8, "b", preemptible=False)]
    refusal = admit(cluster(active=fixed, projects=PRIVATE), private, 0, admin=True)
    assert refusal.reason.text.startswith("no host can be cleared")


def test_a_job_in_a_window_is_moved_to_admit_another():
    snapshot = accepted(cluster("a"), waiting(1, 100, count=2, at=100, deadline=400))
    verdict = admit(snapshot, waiting(2, 100, count=2, at=100), 0, admin=True)
    assert (verdict.slot.start, verdict.moved[1].start) == (100, 200)
    assert isinstance(admit(snapshot, waiting(2, 201, count=2, at=100), 0, admin=True), Refusal)


def test_moving_other_jobs_takes_room_for_each_a_few_times_however_many_they_are():
    booked = [
        replace(waiting(n, 100, 2, at=100, deadline=10**6), slot=Slot(("a", "a"), 100 * n))
        for n in range(1, 51)
    ]
    urgent = waiting(99, 100, count=2, at=100, deadline=200)
    with mock.patch.object(Cluster, "take", autospec=True, side_effect=Cluster.take) as take:
        verdict = admit(cluster("a", waiting=booked), urgent, 0, admin=True)
    assert [slot.start for slot in verdict.moved.values()] == list(range(200, 5200, 100))
    assert take.call_count <= 3 * len(booked)


def test_an_early_finish_pulls_a_deadline_job_forward():
    snapshot = accepted(cluster("a", active=FULL[:1]), waiting(1, deadline=9000))
    assert snapshot.waiting[0].slot.start == 5000
    assert started(plan(replace(snapshot, active=[]), 70)) == {1: "a"}


def test_a_lost_host_moves_the_slot_or_removes_it():
    snapshot = accepted(cluster(), waiting(1, at=500))
    hosts = (host("a", working=False), host("b"))
    assert wait_of(plan(replace(snapshot, hosts=hosts), 9), 1).slot == Slot(("b",), 500)
    broken = wait_of(plan(replace(snapshot, hosts=hosts[:1]), 9), 1)
    assert (broken.slot, broken.reason.cause) == (None, Cause.NO_HOST)


def test_the_image_servers_bandwidth_is_booked():
    snapshot = accepted(cluster(), waiting(1, at=150, image="one", image_mib=10_000))
    assert plan(snapshot, 0).fetches == [Fetch(1, "a")]
    refusal = admit(snapshot, waiting(2, at=150, image="two", image_mib=10_000), 0, admin=True)
    assert (refusal.earliest, "image" in refusal.reason.text) == (200, True)
    same_image = accepted(snapshot, waiting(2, at=150, image="one", image_mib=10_000))
    assert same_image.waiting[1].slot.hosts == ("a",)


def test_maintenance_empties_a_host_and_keeps_it_empty():
    snapshot = cluster("a", maintenance=[Maintenance("a", 500, 900)], active=[running(8, "a")])
    assert plan(snapshot, 500 - SAVE_S).suspends == [Suspend(8, None)]
    wait = wait_of(plan(replace(snapshot, active=[], waiting=[waiting(1)]), 600, explain=True), 1)
    assert ("maintenance" in wait.reason.text, wait.slot.start) == (True, 900)


def test_a_private_job_that_its_quota_holds_up_does_not_hold_up_a_shared_one():
    private = waiting(1, project="q", quota=Quota.PRIVATE)
    snapshot = accepted(cluster(projects=PRIVATE), private)
    lowered = {"q": Terms(private_cpus=1, private_memory_mib=500)}
    queue = [*snapshot.waiting, waiting(2, project="q")]
    planned = plan(cluster(projects=lowered, waiting=queue), 0)
    assert "the private quota of project q" in wait_of(planned, 1).reason.text
    assert list(started(planned)) == [2]
