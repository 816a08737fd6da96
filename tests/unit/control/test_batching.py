"""Submissions that share a transaction are treated as if each had come alone."""

import threading
from dataclasses import replace
from unittest.mock import patch

import pytest

from tests.lab.memory_cluster import MemoryCluster
from tests.lab.waiting import wait_for
from vmq.control.core.effects import Effects
from vmq.control.jobs import activity
from vmq.control.runtime.submissions import Submitter
from vmq.model.errors import Refused, TooLarge, Unauthenticated
from vmq.model.jobs import JobSpec


@pytest.fixture
def cluster(tmp_path):
    options = {"settings": {"limits": {"queued_per_user": 4}}}
    with MemoryCluster(0, database_url=f"sqlite:///{tmp_path}/vmq.db", **options) as cluster:
        cluster.add_user("ada", "default")
        yield cluster


def together(cluster, *requests, after_commit=lambda: None):
    """Submit while another submission is being committed. Return each job, or its exception."""
    submitter, is_open, commits = Submitter(cluster.plane), threading.Event(), []

    def hold_the_first(effects, *_):
        commits.append(effects.new_jobs)
        is_open.wait()
        if len(commits) > 1:
            after_commit()

    def submit(user, key=None, **fields):
        return submitter.submit(cluster.tokens[user], JobSpec(image="tick", **fields), key)

    with patch.object(Effects, "publish", hold_the_first):
        submit("admin")
        wait_for(lambda: commits)
        answers = [submit(**{"user": "ada"} | request) for request in requests]
        is_open.set()
        return [each.exception() or each.result() for each in answers], commits[1:]


def test_they_share_one_commit_and_each_event_names_its_own_user(cluster):
    jobs, commits = together(cluster, {}, {"user": "admin"}, {"name": "web"})
    assert commits == [{job.id for job in jobs}]
    with cluster.plane.read() as tx:
        events = activity.list_events(tx, cluster.callers["admin"], None, None, 3)
    assert [(event.job, event.user) for event in events] == [(2, "ada"), (3, "admin"), (4, "ada")]


def test_a_name_goes_to_the_first_and_a_refusal_spares_the_others(cluster):
    (first, second, third), _ = together(cluster, {"name": "web"}, {"name": "web"}, {})
    assert isinstance(second, Refused)
    assert f"already has a job web (id {first.id})" in str(second)
    assert cluster.state(first.id) == cluster.state(third.id) == "queued"


def test_a_name_that_is_made_up_avoids_one_that_was_just_asked_for(cluster):
    jobs, _ = together(cluster, {"name": "tick.3"}, {})
    assert [job.name for job in jobs] == ["tick.3", "tick.3x"]


def test_a_repeated_key_gives_the_same_job_but_only_to_the_same_user(cluster):
    jobs, commits = together(cluster, {"key": "k"}, {"key": "k"}, {"key": "k", "user": "admin"})
    assert ([job.id for job in jobs], commits) == ([2, 2, 3], [{2, 3}])


def test_the_limit_on_queued_jobs_counts_those_of_the_same_commit(cluster):
    answers, _ = together(cluster, *[{}] * 6)
    assert [isinstance(each, TooLarge) for each in answers] == [False] * 4 + [True] * 2


def test_a_fault_after_the_commit_submits_nothing_a_second_time(cluster):
    answers, commits = together(cluster, {}, {}, after_commit=lambda: 1 / 0)
    assert [type(each) for each in answers] == [ZeroDivisionError] * 2
    assert commits == [{2, 3}]


def test_a_burst_is_committed_in_groups_of_at_most_a_hundred(cluster):
    for number in range(30):
        cluster.add_user(f"user{number}", "default")
    _, commits = together(cluster, *({"user": f"user{n % 30}"} for n in range(120)))
    assert [len(jobs) for jobs in commits] == [100, 20]


def test_a_caller_that_leaves_cannot_cancel_what_may_be_committed(cluster):
    submitter = Submitter(cluster.plane)
    with cluster.plane.write():
        answer = submitter.submit(cluster.callers["ada"], JobSpec(image="tick"), None)
        assert not answer.cancel()
    assert cluster.state(answer.result().id) == "queued"


def test_the_committing_thread_ends_when_idle_and_another_serves_the_next_request(cluster):
    submitter, before = Submitter(cluster.plane), set(threading.enumerate())
    for job_id in (1, 2):
        answer = submitter.submit(cluster.callers["ada"], JobSpec(image="tick"), None)
        assert answer.result(timeout=30).id == job_id
        wait_for(lambda: set(threading.enumerate()) <= before, "the thread to end")


def test_an_unknown_token_spares_the_others(cluster):
    cluster.tokens["eve"] = "vmq_revoked"
    (first, second, third), _ = together(cluster, {}, {"user": "eve"}, {})
    assert isinstance(second, Unauthenticated)
    assert (first.id, third.id) == (2, 3)


def test_a_job_is_announced_when_it_changes_and_not_when_it_is_new(cluster):
    announced = []
    cluster.plane = replace(cluster.plane, announce=announced.append)
    job = cluster.submit()
    assert announced == []
    cluster.act(job.id, "hold")
    assert announced == [{job.id}]
