"""Use, its decay, and the order of the queue."""

import pytest

from tests.unit.scheduling.builders import (
    cluster,
    job,
    running,
    started,
    waiting,
)
from vmq.model.jobs import Quota
from vmq.model.projects import Terms
from vmq.scheduling.config import Config
from vmq.scheduling.planner import plan
from vmq.scheduling.policies.fairshare import charge, usages
from vmq.scheduling.snapshot import Usage


def order(snapshot):
    return [wait.job for wait in plan(snapshot, 0, explain=True).waits]


def test_use_halves_in_a_half_life_however_it_is_split():
    config = Config(half_life_s=1000)
    whole = charge(None, job(1), 2, 0, 100, config)
    parts = charge(charge(None, job(1), 2, 40, 100, config), job(1), 2, 0, 40, config)
    assert parts.cpu_s == pytest.approx(whole.cpu_s) == pytest.approx(200, rel=0.05)
    later = usages(cluster(uses=[whole], config={"half_life_s": 1000}), 1100)
    assert later[0].cpu_s == pytest.approx(whole.cpu_s / 2)


def test_passing_the_queue_costs_a_premium_and_a_private_quota_nothing():
    plain, reserved, private = (
        charge(None, job(1, **options), 1, 0, 100, Config()).cpu_s
        for options in ({}, {"at": 0}, {"quota": Quota.PRIVATE})
    )
    assert (reserved, private) == (2 * plain, 0)


def test_projects_are_ranked_before_their_users():
    uses = [Usage("p", "old", 60, 60, 0), Usage("q", "old", 40, 40, 0)]
    owners = [("p", "old"), ("p", "new"), ("q", "old")]
    queue = [waiting(n, project=project, user=user) for n, (project, user) in enumerate(owners)]
    assert order(cluster("a", uses=uses, waiting=queue, active=[running(9, "aa")])) == [2, 1, 0]


def test_age_outweighs_a_small_difference_in_use():
    uses = [Usage("p", "u", 101, 101, 0), Usage("q", "u", 100, 100, 0)]
    for submitted_at, expected in ((-10, [2, 1]), (-Config.half_life_s, [1, 2])):
        queue = [waiting(1, submitted_at=submitted_at), waiting(2, project="q", submitted_at=0)]
        assert order(cluster([], uses=uses, waiting=queue)) == expected


def test_a_burst_on_an_idle_cluster_is_split_by_shares():
    queue = [waiting(n, project="p" if n < 20 else "q") for n in range(40)]
    planned = plan(cluster("abcd", waiting=queue, projects={"p": Terms(share=3)}), 0)
    assert sum(number < 20 for number in started(planned)) == 6
