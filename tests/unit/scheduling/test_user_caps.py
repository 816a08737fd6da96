"""Each user's caps, in the planner."""

from dataclasses import replace

import pytest

from tests.unit.scheduling.builders import (
    VM,
    accepted,
    cluster,
    host,
    running,
    started,
    wait_of,
    waiting,
)
from vmq.model.limits import OwnLimits, UserLimits
from vmq.model.projects import Terms
from vmq.model.resources import Resources, extras_of
from vmq.scheduling.admission import admit
from vmq.scheduling.checks import check_extension
from vmq.scheduling.config import POLICIES
from vmq.scheduling.estimates import estimate
from vmq.scheduling.planner import plan
from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.virtual.cluster import Overheads

WITH_GPU = replace(VM, extras=extras_of({}, {"gpu": 1}))
CAPS = {
    "it needs 1 vCPU; the cap of user u in project p is 1, with 1 in use": {"user_max_cpus": 1},
    "the cap of user u in project p is 1000 MiB": {"user_max_memory_mib": 1000},
    "1 of device gpu; the cap of user u in project p is 1": {"user_devices": {"gpu": 1}},
    "user u may run 1 job at once in project p, and has 1": {"user_max_jobs": 1},
}
CPUS_OR_JOBS = pytest.mark.parametrize("cap", [{"user_max_cpus": 1}, {"user_max_jobs": 1}])


def capped(cap, hosts="ab", **fields):
    return cluster(hosts, projects={"p": Terms(**cap)}, **fields)


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("reason", CAPS)
def test_a_user_at_a_cap_waits_and_holds_up_nobody(policy, reason):
    owners = [{}, {}, {"user": "v"}, {"project": "q"}, {"project": "q"}]
    queue = [waiting(n, size=WITH_GPU, **owner) for n, owner in enumerate(owners, 1)]
    hosts = [host("a", Resources(8, 8000, 10_000, extras_of({}, {"gpu": 8})))]
    planned = plan(capped(CAPS[reason], hosts, waiting=queue, config={"policy": policy}), 0)
    assert started(planned).keys() == {1, 3, 4, 5}
    assert reason in wait_of(planned, 2).reason.text


def test_a_gang_is_one_job_whether_it_runs_or_starts():
    queue = [waiting(2, count=2), waiting(3)]
    snapshot = capped({"user_max_jobs": 2}, "abc", active=[running(1, "aa")], waiting=queue)
    assert started(plan(snapshot, 0)).keys() == {2}


def test_a_users_own_limits_replace_only_those_that_they_name():
    own = {
        "u": OwnLimits(("max_cpus",), UserLimits(max_cpus=None)),
        "v": OwnLimits(("max_jobs",), UserLimits(max_jobs=0)),
    }
    queue = [waiting(n, user=user) for n, user in enumerate("uuuvww")]
    terms = {"user_max_cpus": 1, "user_max_memory_mib": 2000}
    snapshot = capped(terms, "abc", waiting=queue, own_limits={"p": own})
    assert started(plan(snapshot, 0)).keys() == {0, 1, 4}


def test_a_job_that_no_cap_of_its_user_could_hold_is_refused():
    refusal = admit(capped({"user_max_cpus": 1}), waiting(1, count=2), 0, admin=True)
    assert refusal.reason.text == "it needs 2 vCPUs; the cap of user u in project p is 1"
    refusal = admit(capped({"user_max_jobs": 0}), waiting(1), 0, admin=True)
    assert refusal.reason.text == "user u may run 0 jobs at once in project p"


@CPUS_OR_JOBS
def test_reservations_count_against_a_cap_only_while_they_overlap(cap):
    snapshot = accepted(capped(cap), waiting(1, at=5000))
    refusal = admit(snapshot, waiting(2, at=5500), 0, admin=True)
    assert "user u" in refusal.reason.text
    assert refusal.earliest >= 6000
    accepted(accepted(snapshot, waiting(2, at=7000)), waiting(3, at=5500, user="v"))
    assert check_extension(accepted(snapshot, waiting(2, at=7000)), 1, 2000, 0)


@CPUS_OR_JOBS
def test_a_users_own_job_makes_way_for_their_reservation_or_does_not_start(cap):
    active = [running(1, "a", user="v"), running(2, "a")]
    snapshot = accepted(capped(cap, active=active), waiting(3, at=5000))
    assert plan(snapshot, 0).planned_suspensions.keys() == {2}
    firm = waiting(4, time_s=9000, preemptible=False)
    assert not plan(replace(snapshot, active=[], waiting=[*snapshot.waiting, firm]), 0).starts


def test_a_reservation_says_that_a_lowered_cap_keeps_it_from_starting():
    snapshot = accepted(cluster(active=[running(1, "b", user="v")]), waiting(2, count=2, at=5000))
    lowered = replace(snapshot, projects={"p": Terms(user_max_cpus=1)})
    assert "the cap of user u" in wait_of(plan(lowered, 5000), 2).reason.text


@CPUS_OR_JOBS
@pytest.mark.parametrize("policy", POLICIES)
def test_estimates_wait_for_the_users_own_jobs(cap, policy):
    own = {"p": {"u": OwnLimits(tuple(vars(UserLimits())), Terms(**cap).user_limits)}}
    fields = {"active": [running(1, "a", ends_at=500)], "waiting": [waiting(2), waiting(3)]}
    snapshot = cluster(own_limits=own, config={"policy": policy}, **fields)
    found = estimate(snapshot, 0, plan(snapshot, 0, explain=True), Overheads())
    assert (found[2].start, found[3].start) == (500, 1500)


def test_only_capped_users_with_jobs_cost_the_planner_anything():
    queue = [waiting(1), waiting(2, project="q", user="v")]
    plain = Cluster(cluster(waiting=queue), 0)
    assert (plain.quotas.scopes, plain.inventory.extras) == ([], [])
    limited = Cluster(capped({"user_max_cpus": 1}, waiting=queue), 0)
    assert [scope.user for scope in limited.quotas.scopes] == ["u"]
