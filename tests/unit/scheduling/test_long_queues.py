"""The short cuts that explain and estimate a long queue change no answer."""

from dataclasses import replace
from operator import attrgetter
from random import Random

import pytest

from tests.unit.scheduling.builders import cluster, host, running, waiting
from vmq.model.projects import Terms
from vmq.model.resources import Resources
from vmq.scheduling import estimates, planner
from vmq.scheduling.config import POLICIES
from vmq.scheduling.snapshot import Indexed
from vmq.scheduling.virtual.cluster import Overheads


def long_queue(policy):
    """Jobs of a few kinds, each of which waits for something else."""
    rng = Random(policy)
    kinds = (
        {},
        {"size": Resources(4, 1000, 100)},
        {"size": Resources(1, 3500, 100), "time_s": 9000},
        {"project": "q", "user": "v"},
        {"project": "q", "user": "w", "count": 2},
        {"host": "gone"},
    )
    queue = [waiting(number, **rng.choice(kinds)) for number in range(10, 50)]
    return cluster(
        [host(name, Resources(4, 4000, 100_000)) for name in "ab"],
        projects={"q": Terms(user_max_cpus=2)},
        config={"policy": policy, "depth": 4},
        active=[running(1, "aaa", 5000), running(2, "bb", 700, project="q", user="v")],
        waiting=[*queue, waiting(50, at=2000, size=Resources(4, 1000, 100))],
    )


@pytest.mark.parametrize("policy", POLICIES)
def test_a_job_has_the_reason_that_it_would_be_given_alone(policy, monkeypatch):
    snapshot = long_queue(policy)
    by_kind = planner.plan(snapshot, 0, explain=True)
    monkeypatch.setattr(planner, "kinds_of", lambda *_: {})
    assert by_kind == planner.plan(snapshot, 0, explain=True)
    assert len({wait.reason.cause for wait in by_kind.waits}) >= 3


@pytest.mark.parametrize("policy", POLICIES)
def test_the_queue_that_estimates_carry_forward_is_the_virtual_clusters(policy, monkeypatch):
    following, lengths = estimates._following, []

    def checked(queue, virtual, *changes):
        queue = following(queue, virtual, *changes)
        assert queue == Indexed(sorted(virtual.waiting.values(), key=attrgetter("job.id")))
        lengths.append(len(queue))
        return queue

    monkeypatch.setattr(estimates, "_following", checked)
    snapshot = long_queue(policy)
    snapshot = replace(snapshot, waiting=snapshot.waiting[::-1])
    estimates.estimate(snapshot, 0, planner.plan(snapshot, 0, explain=True), Overheads(), 20_000)
    assert len(set(lengths)) > 3
