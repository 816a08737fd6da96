"""Who may pass whom in the queue."""

from dataclasses import replace
from unittest import mock

import pytest

from tests.unit.scheduling.builders import (
    cluster,
    running,
    started,
    wait_of,
    waiting,
)
from vmq.model.projects import Terms
from vmq.scheduling.config import Config
from vmq.scheduling.planner import plan
from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.snapshot import Slot


def behind_a_wide_job(policy, *later):
    """Job 1 needs the whole cluster, of which one half is busy until 100."""
    queue = [waiting(1, count=4), *later]
    return cluster(waiting=queue, active=[running(9, "aa", 100)], config={"policy": policy})


@pytest.mark.parametrize(
    ("policy", "starts"), [("fcfs", set()), ("easy", {3}), ("conservative", {3})]
)
def test_only_a_job_that_ends_in_time_fills_the_gap(policy, starts):
    planned = plan(behind_a_wide_job(policy, waiting(2, 101), waiting(3, 100)), 0)
    assert set(started(planned)) == starts


@pytest.mark.parametrize(("policy", "starts"), [("easy", {3}), ("conservative", set())])
def test_only_conservative_protects_the_second_job(policy, starts):
    queue = [waiting(1, 100, count=3), waiting(2, count=4), waiting(3, 500)]
    snapshot = cluster(waiting=queue, active=[running(9, "aa", 100)], config={"policy": policy})
    assert set(started(plan(snapshot, 0))) == starts


def test_a_pass_looks_no_deeper_than_it_is_told():
    snapshot = behind_a_wide_job("easy", waiting(2, 500), waiting(3, 50))
    shallow = replace(snapshot, config=Config(depth=2))
    assert (started(plan(snapshot, 0)), started(plan(shallow, 0))) == ({3: "b"}, {})
    assert [wait.job for wait in plan(shallow, 0, explain=True).waits] == [1, 2, 3]


@pytest.mark.parametrize("policy", ["fcfs", "easy"])
def test_a_job_blocked_by_its_own_cap_blocks_nobody(policy):
    queue = [*(waiting(n, priority=1) for n in range(1, 6)), waiting(6, project="q")]
    config = {"policy": policy, "depth": 2}
    planned = plan(cluster(waiting=queue, projects={"p": Terms(max_cpus=1)}, config=config), 0)
    assert set(started(planned)) == {1, 6}
    assert (
        wait_of(planned, 2).reason.text
        == "it needs 1 vCPU; the cap of project p is 1, with 1 in use"
    )


def test_a_large_job_keeps_its_slot_when_a_small_one_outranks_it():
    large = replace(waiting(1, count=4), slot=Slot(tuple("aabb"), 100))
    snapshot = cluster(waiting=[large, waiting(2, project="q")], active=[running(9, "aa", 100)])
    planned = plan(snapshot, 50)
    assert (started(planned), wait_of(planned, 1).slot.start) == ({}, 100)


def test_an_admins_priority_takes_the_slot():
    large = replace(waiting(1, count=4), slot=Slot(tuple("aabb"), 100))
    snapshot = cluster(waiting=[large, waiting(2, priority=1)], active=[running(9, "aa", 100)])
    assert started(plan(snapshot, 50)) == {2: "b"}


def test_an_overrun_moves_every_slot_back_in_the_same_order():
    queue = [replace(waiting(n, 100, count=2), slot=Slot(("a", "a"), 100 * n)) for n in (1, 2)]
    active = [running(9, "aa", 100)]
    planned = plan(
        cluster("a", waiting=queue, active=active, config={"policy": "conservative"}), 105
    )
    assert [wait.slot.start for wait in planned.waits] == [106, 206]


def test_shared_jobs_leave_the_private_quotas_free():
    projects = {"q": Terms(private_cpus=1, private_memory_mib=1000)}
    planned = plan(cluster(waiting=[waiting(n) for n in range(1, 5)], projects=projects), 0)
    assert set(started(planned)) == {1, 2, 3}
    assert "the shared quota is 3" in wait_of(planned, 4).reason.text


@pytest.mark.parametrize("policy", ["easy", "conservative"])
def test_jobs_that_were_suspended_together_are_booked_by_age_whichever_was_saved_first(policy):
    older, younger = (
        replace(waiting(number, 100, count), homes=("a",) * count, suspended=True)
        for number, count in ((1, 1), (2, 2))
    )
    queue = [older, replace(younger, slot=Slot(("a", "a"), 50))]
    snapshot = cluster("a", active=[running(9, "aa", 50)], waiting=queue, config={"policy": policy})
    assert wait_of(plan(snapshot, 0), 1).slot.start == 50


def long_queue(ends_at):
    """Each of 50 jobs needs the whole host, and is booked behind the one before."""
    queue = [replace(waiting(n, 100, 2), slot=Slot(("a", "a"), 100 * n)) for n in range(1, 51)]
    active = [running(99, "aa", ends_at)]
    return cluster("a", waiting=queue, active=active, config={"policy": "conservative"})


def test_slots_that_cannot_be_bettered_are_not_searched_for_again():
    snapshot = long_queue(ends_at=100)
    with mock.patch.object(Cluster, "earliest", side_effect=AssertionError):
        planned = plan(snapshot, 0)
    assert [wait.slot for wait in planned.waits] == [each.slot for each in snapshot.waiting]


def test_an_earlier_end_pulls_every_slot_forward():
    planned = plan(long_queue(ends_at=70), 0)
    assert [wait.slot.start for wait in planned.waits] == list(range(70, 5000, 100))
