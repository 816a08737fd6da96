"""Whatever is submitted, under any policy: no limit is exceeded, and every slot is kept."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import count, product
from unittest import mock

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from vmq.model.jobs import Quota
from vmq.model.projects import Terms
from vmq.model.resources import Resources
from vmq.scheduling.config import POLICIES, Config
from vmq.scheduling.planner import plan
from vmq.scheduling.policies.previous_slots import PreviousSlots
from vmq.scheduling.snapshot import Host, Job
from vmq.simulation.engine import simulate
from vmq.simulation.scenario import UNLIMITED_DISK_MIB, Scenario
from vmq.simulation.workload import Request

SLACK_S = 0.01
USER_CAPS = {"user_max_cpus": (2, 3), "user_max_memory_mib": (3000,), "user_max_jobs": (1, 2)}
seeded = settings(
    max_examples=25,
    derandomize=True,
    database=None,
    phases=[Phase.generate],
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


@st.composite
def scenarios(draw, policy, kinds, caps_users=False):
    """Hypothesis picks the seed, since its own first choices are too small to fill a cluster."""
    rng = draw(st.randoms(use_true_random=True))
    hosts = tuple(
        Host(
            name=f"h{n}",
            size=Resources(rng.choice((2, 4)), rng.choice((2000, 4000)), UNLIMITED_DISK_MIB),
        )
        for n in range(rng.randint(1, 4))
    )
    private = rng.choice((0, 1)) if "private" in kinds else 0
    projects = {
        "p": Terms(max_cpus=rng.choice((None, 4)) if len(kinds) > 1 else None),
        "q": Terms(private_cpus=private, private_memory_mib=1000 * private),
    }
    for name in projects if caps_users else ():
        caps = {key: rng.choice((None, *values)) for key, values in USER_CAPS.items()}
        projects[name] = replace(projects[name], **caps)
    now, requests = 0, []
    for number in range(rng.randint(5, 20)):
        now += rng.choice((0, 30, 200, 700))
        time_s, at = rng.choice((60, 900, 4000)), now + rng.choice((30, 400, 2000))
        options = {
            "plain": {},
            "fixed": {"preemptible": False},
            "at": {"at": at},
            "now": {"immediate": True},
            "deadline": {"deadline": at + 2 * time_s},
            "window": {"at": at, "deadline": at + 3 * time_s},
            "private": {"quota": Quota.PRIVATE, "project": "q"},
        }[rng.choice(kinds)]
        licences = (("licence", 1),) * (rng.random() < 0.2)
        job = Job(
            id=number,
            project=rng.choice("pq") if len(kinds) > 1 else "p",
            user=rng.choice("uv") if caps_users else "u",
            size=Resources(rng.randint(1, 2), rng.choice((500, 1000, 2000)), 0, licences),
            submitted_at=now,
            apart=rng.random() < 0.2,
        )
        run_s = rng.choice((time_s, rng.randint(1, time_s)))
        requests.append(Request(replace(job, **options), rng.choice((1, 1, 2, 3)), time_s, run_s))
    config = Config(policy=policy, pools={"licence": 3})
    return Scenario(requests=requests, hosts=hosts, projects=projects, config=config)


def limits_of(scenario):
    limits = {"licence": 3, ("cap", "p"): scenario.projects["p"].max_cpus}
    for host in scenario.hosts:
        limits |= {(host.name, "cpus"): host.size.cpus, (host.name, "memory"): host.size.memory_mib}
    for (project, terms), user, cap in product(scenario.projects.items(), "uv", USER_CAPS):
        limits[cap, project, user] = getattr(terms, cap)
    private = scenario.projects["q"].private_cpus
    cpus = sum(host.size.cpus for host in scenario.hosts)
    return limits | {Quota.PRIVATE: private, Quota.SHARED: cpus - private}


def held_at(time, intervals, jobs):
    held = Counter()
    for interval in intervals:
        job = jobs[interval.job]
        is_running, owner = interval.start <= time < interval.end, (job.project, job.user)
        held["user_max_jobs", *owner] += is_running
        for host in interval.hosts * is_running:
            held["user_max_cpus", *owner] += job.size.cpus
            held["user_max_memory_mib", *owner] += job.size.memory_mib
            held.update(
                dict.fromkeys(((host, "cpus"), ("cap", job.project), job.quota), job.size.cpus)
            )
            held.update({(host, "memory"): job.size.memory_mib, **dict(job.size.extras)})
    return held


def comes_to_an_end():
    events = count()

    def check(_settled):
        assert next(events) < 500, "the simulation does not end"

    return check


EVERY_KIND = ("plain",) * 6 + ("fixed", "at", "at", "now", "deadline", "window", "private")


@pytest.mark.parametrize("caps_users", [False, True])
@pytest.mark.parametrize("policy", POLICIES)
@seeded
@given(data=st.data())
def test_no_limit_is_exceeded_and_every_reservation_is_kept(policy, caps_users, data):
    scenario = data.draw(scenarios(policy, EVERY_KIND, caps_users))
    outcome = simulate(scenario, comes_to_an_end())
    jobs, limits = {r.job.id: r.job for r in scenario.requests}, limits_of(scenario)
    by_job = defaultdict(list)
    for interval in outcome.intervals:
        by_job[interval.job].append(interval)
        for what, amount in held_at(interval.start, outcome.intervals, jobs).items():
            assert limits.get(what) is None or amount <= limits[what], f"{what} is overbooked"

    for request in scenario.requests:
        job, intervals = request.job, by_job[request.job.id]
        assert bool(intervals) != (job.id in outcome.refused), "a job runs or is refused"
        if not intervals:
            continue
        assert sum(s.end - s.start for s in intervals) >= request.run_s - SLACK_S
        assert not job.apart or all(len(set(s.hosts)) == request.count for s in intervals)
        assert job.yields or len(intervals) == 1, "only a preemptible job is suspended"
        start = intervals[0].start
        if job.deadline is not None:
            assert (job.at or 0) <= start <= job.deadline - request.time_s + SLACK_S
        elif job.at is not None:
            assert start == pytest.approx(job.at, abs=SLACK_S), "a reservation starts on time"
        elif job.promised:
            longest_save_s = sum(host.size.memory_mib / host.save_mib_s for host in scenario.hosts)
            assert start <= job.submitted_at + 2 * longest_save_s, "it waits only for saving"


@pytest.mark.parametrize("policy", ["easy", "conservative"])
@seeded
@given(data=st.data())
def test_a_queued_job_starts_by_its_booked_time_and_explaining_changes_nothing(policy, data):
    booked = {}

    def watched(snapshot, now, *, explain=False):
        planned, explained = plan(snapshot, now), plan(snapshot, now, explain=True)
        assert replace(explained, waits=()) == replace(planned, waits=())
        assert not any(f"for job {each.job}," in each.reason.text for each in explained.waits)
        assert len(explained.waits) + len(planned.starts) == len(snapshot.waiting)
        for wait in planned.waits:
            if wait.slot:
                booked.setdefault(wait.job, wait.slot.start)
        return planned

    with mock.patch("vmq.simulation.engine.plan", watched):
        outcome = simulate(data.draw(scenarios(policy, ("plain",))))
    assert all(s.start <= booked.get(s.job, s.start) for s in outcome.intervals)


@seeded
@given(data=st.data())
def test_a_slot_stays_only_if_a_new_search_would_give_the_same_time(data):
    may_stay = PreviousSlots._may_stay

    def checked(slots, held):
        if stays := may_stay(slots, held):
            cluster = slots._cluster
            cluster.release(held)
            assert cluster.earliest(held.demand, cluster.now).begin == held.begin
            cluster.take(held)
        return stays

    kinds = data.draw(st.sampled_from([("plain",), ("plain", "plain", "fixed", "at", "private")]))
    with mock.patch.object(PreviousSlots, "_may_stay", checked):
        simulate(data.draw(scenarios("conservative", kinds, caps_users=len(kinds) > 1)))
