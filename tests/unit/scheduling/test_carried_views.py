"""A snapshot whose views were carried over from earlier ones is as good as one built afresh."""

import math
import sys
from dataclasses import replace
from random import Random

import pytest

from tests.unit.scheduling.builders import cluster, host, job, running, started, waiting
from vmq.model.jobs import Quota
from vmq.model.projects import Terms
from vmq.model.resources import Resources
from vmq.scheduling import plan_builder
from vmq.scheduling.config import POLICIES
from vmq.scheduling.planner import plan
from vmq.scheduling.policies.fairshare import charge, totals_by_user, usages
from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.snapshot import Active, Holding, Indexed, Phase, Slot, Waiting

LARGE = Resources(24, 24_000, 100_000, (("licence", 4),))
PROJECTS = {
    "p": Terms(max_cpus=40, private_cpus=4, private_memory_mib=4000, max_disk_mib=5000),
    "q": Terms(user_max_cpus=12, user_max_jobs=5),
    "r": Terms(share=3),
}


def any_job(rng, number):
    extras = (("licence", 1),) if rng.random() < 0.1 else ()
    return job(
        number,
        project=rng.choice("pqr"),
        user=rng.choice("uvw"),
        size=Resources(rng.randint(1, 4), 500 * rng.randint(1, 6), 100, extras),
        submitted_at=-rng.randrange(20) * 1000,
        priority=rng.choice((0, 0, 0, 1)),
        preemptible=rng.random() < 0.8,
        quota=Quota.PRIVATE if rng.random() < 0.05 else Quota.SHARED,
        host="gone" if rng.random() < 0.1 else None,
    )


def changed(rng, snapshot, now):
    """With a few jobs that have ended, started, changed or come."""
    ids = rng.sample(range(1, 80), rng.choice((0, 1, 5, 40)))
    active, queued, holdings = [], [], []
    for number in ids:
        described, fate = any_job(rng, number), rng.random()
        hosts = tuple(rng.choices("abcdz", k=rng.choice((1, 1, 3))))
        if fate < 0.3:
            since, ends_at = now - rng.uniform(-10, 9000), now + rng.choice((-5, 900, math.inf))
            phase = rng.choice((Phase.RUNNING, *Phase))
            active.append(
                Active(job=described, hosts=hosts, since=since, ends_at=ends_at, phase=phase)
            )
        elif fate < 0.8:
            slot = Slot(hosts, now + 900) if fate < 0.35 else None
            queued.append(Waiting(job=described, count=len(hosts), time_s=2000, slot=slot))
        if rng.random() < 0.2:
            holdings += [Holding(h, described.project, Resources(0, 0, 300), number) for h in hosts]
    return replace(
        snapshot,
        active=snapshot.active.updated(ids, active),
        waiting=snapshot.waiting.updated(ids, queued),
        holdings=snapshot.holdings.updated(ids, holdings),
    )


def afresh(snapshot):
    lists = {name: list(getattr(snapshot, name)) for name in ("active", "waiting", "holdings")}
    return replace(snapshot, **lists)


def history(seed, policy, **config):
    rng = Random(seed)
    config = {"policy": policy, "shutdown_s": 30, "margin_s": 5} | config
    snapshot = cluster([host(name, LARGE) for name in "abcd"], projects=PROJECTS, config=config)
    for now in range(0, 2000, 100):
        snapshot = changed(rng, snapshot, now)
        yield snapshot, float(now)


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("seed", range(2))
def test_plans_and_shares_are_exactly_those_of_a_fresh_snapshot(seed, policy):
    earlier = []
    for snapshot, now in history(seed, policy, depth=3 + 20 * seed):
        assert [each.job.id for each in snapshot.active] == sorted(
            {each.job.id for each in snapshot.active}
        )
        planned = plan(snapshot, now)
        assert planned == plan(afresh(snapshot), now)
        assert usages(snapshot, now) == usages(afresh(snapshot), now)
        earlier.append((snapshot, now, planned))
    for snapshot, now, planned in earlier[::5]:  # a later snapshot has changed no earlier one
        assert plan(snapshot, now) == planned


def test_the_arrays_add_up_to_what_the_jobs_do_one_by_one():
    for snapshot, now in history(3, "easy"):
        built, totals = Cluster(snapshot, now), totals_by_user(snapshot, now)
        assert built.ends_of(snapshot.active).tolist() == list(map(built.end_of, snapshot.active))
        used = sum(each.job.size.cpus * each.hosts.count("a") for each in snapshot.active)
        assert built.timeline.free[0, 0] == LARGE.cpus - used
        uses = [
            charge(None, each.job, len(each.hosts), each.since, now, snapshot.config)
            for each in snapshot.active
            if (each.job.project, each.job.user) == ("p", "u")
        ]
        assert totals["p"]["u"].cpu_s == pytest.approx(sum(use.cpu_s for use in uses))


@pytest.mark.parametrize("policy", POLICIES)
def test_stopping_at_a_blocked_rest_of_the_queue_changes_no_plan(policy, monkeypatch):
    snapshots = list(history(4, policy, depth=2))
    plans = [plan(*each) for each in snapshots]
    monkeypatch.setattr(plan_builder, "are_all_blocked", lambda *_: False)
    assert plans == [plan(*each) for each in snapshots]


def test_values_that_are_gone_are_forgotten():
    jobs = Indexed()
    for number in range(1, 3000, 100):
        new = [waiting(n, user=f"u{n}") for n in range(number, number + 100)]
        jobs = jobs.updated(range(number - 100, number), new)
        assert [each.job.id for each in jobs.groups("job.user")[1]] == [w.job.id for w in new]
    (view,) = jobs._views.values()
    assert len(view.numbers) < 1500


def lines_run(action):
    count = 0

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    finally:
        sys.settrace(before)
    return count


def next_pass(policy, running_count, waiting_count, room, **terms):
    """The lines of Python that it takes to note a new job, and to plan again."""
    size = Resources(running_count // 2 + room, 10**9, 10**9)
    snapshot = cluster(
        [host(name, size) for name in "ab"],
        projects={"p": Terms(**terms), "q": Terms(max_cpus=10**6)},
        config={"policy": policy, "depth": 10},
        active=[
            running(n, "ab"[n % 2], ends_at=500 + n, user=f"u{n % 3}", since=-1000)
            for n in range(1, running_count + 1)
        ],
        waiting=[waiting(n, user=f"u{n % 3}") for n in range(5000, 5000 + waiting_count)],
    )
    plan(snapshot, 0)

    def again():
        queue = snapshot.waiting.updated([], [waiting(9999, project="q")])
        active = snapshot.active.updated([], [running(1, "b", ends_at=700, user="u1")])
        planned = plan(replace(snapshot, waiting=queue, active=active), 0)
        assert (9999 in started(planned)) == bool(room)

    return lines_run(again)


@pytest.mark.parametrize("policy", ["fcfs", "easy", "conservative"])
@pytest.mark.parametrize(("room", "terms"), [(0, {}), (50, {"max_cpus": 10})])
def test_a_pass_runs_no_python_for_the_jobs_that_are_as_they_were(policy, room, terms):
    small, large = (next_pass(policy, count, count, room, **terms) for count in (100, 1000))
    assert large < 1.1 * small
