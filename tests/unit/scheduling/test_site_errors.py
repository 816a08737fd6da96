"""A site's filter or cost that fails affects only the job that it was called for."""

import math
from dataclasses import replace
from decimal import Decimal
from itertools import count
from random import Random

import numpy as np
import pytest

from tests.unit.scheduling.builders import (
    accepted,
    cluster,
    host,
    job,
    running,
    started,
    wait_of,
    waiting,
)
from vmq.model.projects import Terms
from vmq.model.resources import Resources
from vmq.scheduling.admission import admit
from vmq.scheduling.checks import Quote, check_maintenance, check_start, choose_host, quote
from vmq.scheduling.config import POLICIES, Config
from vmq.scheduling.decisions import Accepted, Cause, Reason, Refusal, Wait
from vmq.scheduling.eligibility import StartOffers
from vmq.scheduling.planner import plan
from vmq.scheduling.snapshot import Maintenance, Slot
from vmq.simulation.engine import simulate
from vmq.simulation.scenario import Scenario
from vmq.simulation.workload import Request

LABELLED = (host("a", traits={"rack": 1}), host("b", traits={"rack": 1}))
HOSTS = (LABELLED[0], host("new"), LABELLED[1])
RACKED = {"image": "racked"}
"""The jobs for which `rack` reads the label."""


def rack(hosts, job):
    return [each.traits["rack"] if job.image == "racked" else 1 for each in hosts]


def config_with(kind, function=rack, **config):
    if kind == "filter":
        return {"site_filters": {"rack": function}, **config}
    return {"site_costs": {"rack": function}, "costs": {"rack": 1, "spread": 1}, **config}


@pytest.fixture(params=["filter", "cost"])
def kind(request):
    return request.param


@pytest.fixture
def error(kind):
    return Reason(Cause.NO_HOST, f"the site's {kind} rack failed on host new: KeyError: 'rack'")


def plan_one(kind, function):
    return plan(cluster(waiting=[waiting(1)], config=config_with(kind, function)), 0)


def raising(exception):
    def function(hosts, job):
        raise exception

    return function


@pytest.mark.parametrize("explain", [False, True])
@pytest.mark.parametrize("policy", POLICIES)
def test_only_that_job_waits_with_the_error_as_its_reason(kind, error, policy, explain):
    config = config_with(kind, policy=policy, depth=1)
    queue = [waiting(1, **RACKED), waiting(2, count=6)]
    planned = plan(cluster(HOSTS, waiting=queue, config=config), 0, explain=explain)
    assert (list(started(planned)), planned.waits) == ([2], [Wait(1, error)])


@pytest.mark.parametrize("policy", POLICIES)
def test_the_other_jobs_are_scheduled_as_if_the_failing_ones_were_absent(kind, error, policy):
    rng, good, bad = Random(1), [], []
    for number in range(60):
        fails = number % 3 == 0
        owner = {"project": rng.choice("pq"), "user": rng.choice("uv")}
        options = {**RACKED, "priority": rng.randint(0, 1)} if fails else {}
        time_s = rng.choice((100, 900, 4000))
        new = job(number, submitted_at=40 * number, **owner, **options)
        (bad if fails else good).append(Request(new, rng.randint(1, 6), time_s, time_s / 2))

    def run(requests):
        hosts = tuple(replace(each, images=frozenset({"racked"})) for each in HOSTS)
        config = Config(**config_with(kind, policy=policy))
        projects = {"p": Terms(), "q": Terms()}
        return simulate(Scenario(requests=requests, hosts=hosts, projects=projects, config=config))

    # The failing jobs arrive together with others, so that both runs have the same passes.
    bad = [replace(r, job=replace(r.job, submitted_at=r.job.submitted_at + 40)) for r in bad]
    mixed = run(sorted(good + bad, key=lambda request: request.job.id))
    assert mixed.intervals == run(good).intervals
    assert mixed.refused == {request.job.id: error for request in bad}


@pytest.mark.parametrize("policy", POLICIES)
def test_failing_jobs_give_up_their_slots_and_preempt_nobody(kind, error, policy):
    slot = Slot(("a",), 1100)
    queue = [replace(waiting(n, **RACKED, user=f"u{n}"), slot=slot) for n in (1, 2)]
    active = [running(9, ["a", "a", "b", "b", "new", "new"])]
    config = config_with(kind, policy=policy, depth=1)
    planned = plan(cluster(HOSTS, waiting=queue, active=active, config=config), 1000)
    assert (planned.waits, planned.suspends) == ([Wait(1, error), Wait(2, error)], [])


@pytest.mark.parametrize(
    ("unlabelled", "options"),
    [
        (host("new", working=False), {}),
        (host("new", Resources(1, 10, 100_000)), {}),
        (host("new"), {"where": "rack"}),
        (host("new"), {"host": "a"}),
    ],
)
def test_an_error_on_a_host_that_the_job_could_not_use_is_harmless(kind, unlabelled, options):
    queue = [waiting(1, **RACKED, **options)]
    snapshot = cluster([unlabelled, *LABELLED], waiting=queue, config=config_with(kind))
    assert started(plan(snapshot, 0)) == {1: "a"}


def test_a_job_is_accepted_unless_it_could_never_run_anyway(kind):
    snapshot = cluster(HOSTS, config=config_with(kind))
    assert admit(snapshot, waiting(1, **RACKED), 0, admin=False) == Accepted()
    refusal = admit(snapshot, waiting(1, count=7, **RACKED), 0, admin=False)
    assert "the hosts hold 6 such VMs" in refusal.reason.text


@pytest.mark.parametrize("options", [{"at": 500}, {"immediate": True}, {"deadline": 5000}])
def test_a_new_reservation_is_refused_with_the_error(kind, error, options):
    snapshot = cluster(HOSTS, config=config_with(kind))
    assert admit(snapshot, waiting(1, **RACKED, **options), 0, admin=True) == Refusal(error)


def test_an_accepted_reservation_holds_no_room_until_the_error_is_gone(kind, error):
    before = accepted(cluster(LABELLED, config=config_with(kind)), waiting(1, at=500, **RACKED))
    failing = replace(before, hosts=HOSTS)
    assert check_maintenance(failing, Maintenance("a", 400, 600), 0) is None
    planned = plan(accepted(failing, waiting(2, count=6, at=500)), 500)
    assert (list(started(planned)), planned.waits) == ([2], [Wait(1, error)])
    mended = replace(before, waiting=[replace(before.waiting[0], slot=None)])
    assert wait_of(plan(mended, 10), 1).slot == Slot(("a",), 500)


def test_the_questions_between_passes_answer_with_the_error(kind, error):
    bad, good = waiting(1, **RACKED), waiting(2)
    snapshot = cluster(HOSTS, waiting=[bad, good], config=config_with(kind))
    assert [check_start(snapshot, n, ["a"], 0) for n in (1, 2)] == [Refusal(error), None]
    targets = [choose_host(snapshot, each, 0, exclude=frozenset("a")) for each in (bad, good)]
    assert targets == [Refusal(error), "new"]
    assert quote(snapshot, bad, 0) == Quote(1.0, None)
    assert quote(snapshot, good, 0).estimated_start == 0
    offers = StartOffers(snapshot, 0)
    assert (offers.offer(bad), offers.offer(good).hosts) == (None, ())


def on_b(value):
    return lambda hosts, job: [value if each.name == "b" else 1 for each in hosts]


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (lambda hosts, job: None, ": it returned None, not one value for each host"),
        (lambda hosts, job: "ab", ": it returned a str, not one value for each host"),
        (lambda hosts, job: {"a": 1, "b": 1}, ": it returned a dict, not one value for each host"),
        (lambda hosts, job: [1], ": it returned a list of length 1 for 2 hosts"),
        (on_b(math.nan), " on host b: it returned nan"),
        (on_b([0]), " on host b: it returned [0]"),
        (lambda hosts, job: (1 / (h.name == "a") for h in hosts), " on host b: ZeroDivisionError"),
        (raising(StopIteration()), ": StopIteration"),
        (raising(OSError("no\nroute\0\ud800")), ": OSError: no route"),
    ],
)
def test_each_kind_of_failure_is_described(kind, function, text):
    reason = wait_of(plan_one(kind, function), 1).reason
    assert reason.text.startswith(f"the site's {kind} rack failed{text}")
    assert reason.text.isprintable()


def test_a_long_error_is_cut_short(kind):
    assert len(wait_of(plan_one(kind, raising(ValueError("x" * 9999))), 1).reason.text) < 250


@pytest.mark.parametrize("value", [None, "0.5", 1j])
def test_a_cost_must_be_a_number(value):
    text = wait_of(plan_one("cost", on_b(value)), 1).reason.text
    assert text == f"the site's cost rack failed on host b: it returned {value!r}"


@pytest.mark.parametrize(
    ("kind", "result", "chosen"),
    [
        ("filter", [None, "yes"], "b"),
        ("filter", np.array([False, True]), "b"),
        ("filter", True, "a"),
        ("cost", (math.inf, -3), "b"),
        ("cost", [Decimal(1), Decimal(0)], "b"),
        ("cost", 0.5, "a"),
    ],
)
def test_results_that_have_a_clear_meaning_are_no_error(kind, result, chosen):
    assert started(plan_one(kind, lambda hosts, job: result)) == {1: chosen}


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("good_calls", range(6))
def test_a_function_that_begins_to_fail_within_a_pass_leaves_one_decision_a_job(
    kind, policy, good_calls
):
    calls = count()

    def flaky(hosts, job):
        return [1] * len(hosts) if next(calls) < good_calls else None

    queue = [
        waiting(1, at=500),
        replace(waiting(2, count=4), slot=Slot(tuple("aabb"), 100)),
        waiting(3, 50),
    ]
    config = config_with(kind, flaky, policy=policy)
    snapshot = cluster(waiting=queue, active=[running(9, "a", 100)], config=config)
    planned = plan(snapshot, 0, explain=True)
    assert sorted(each.job for each in (*planned.starts, *planned.waits)) == [1, 2, 3]
