"""Standing reservations under a random stream of every other kind of job."""

import math
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from tests.unit.scheduling.builders import VM, cluster, host, waiting
from vmq.model.projects import Terms
from vmq.model.resources import Resources
from vmq.scheduling.admission import admit, admit_standing
from vmq.scheduling.config import POLICIES
from vmq.scheduling.decisions import Refusal, Start
from vmq.scheduling.planner import plan
from vmq.scheduling.snapshot import Active, Phase, Standing
from vmq.scheduling.virtual.cluster import Overheads, VirtualCluster

LESSON_S, EVERY_S, LESSONS = 600, 3000, 3
CPUS = 4


def booked(random, policy):
    """Two reservations that overlap, with a member for each seat."""
    hosts = [host(name, Resources(CPUS, 4000, 10**6)) for name in "abc"]
    projects = {"p": Terms(max_cpus=random.choice((None, 6)))}
    config = {"policy": policy, "lead_s": 5, "margin_s": 4, "quantum_s": 30}
    snapshot, members = cluster(hosts, projects=projects, config=config), []
    for project, first in (("p", 1000), ("q", 1300)):
        starts = tuple(first + n * EVERY_S for n in range(LESSONS))
        new = Standing(project=project, name="lab", size=VM, starts=starts, length_s=LESSON_S)
        seats = admit_standing(snapshot, new, random.randint(2, 5), 0, admin=True)
        snapshot = replace(snapshot, standing=[*snapshot.standing, replace(new, hosts=seats)])
        for _ in seats:
            members.append(waiting(len(members) + 1, math.inf, project=project, reservation="lab"))
    return replace(snapshot, waiting=members)


def arrival(random, number, now):
    kind = random.choice(({}, {}, {"preemptible": False}, {"at": now + random.randint(100, 2000)}))
    time_s, count = random.choice((100, 900, 2000, 5000)), random.choice((1, 1, 2, 4))
    return waiting(number, time_s, count, project=random.choice("pq"), submitted_at=now, **kind)


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("seed", range(2))
def test_every_member_runs_for_the_whole_of_each_occurrence_and_at_no_other_time(seed, policy):
    random = Random(seed)
    snapshot = booked(random, policy)
    virtual, standing = VirtualCluster(snapshot, 0, Overheads()), snapshot.standing
    arrivals = sorted(random.uniform(0, LESSONS * EVERY_S) for _ in range(40))
    starts, suspensions = Counter(), Counter()
    while (now := virtual.now) < LESSONS * EVERY_S:
        if arrivals and arrivals[0] <= now:
            new = arrival(random, 1000 - len(arrivals), arrivals.pop(0))
            verdict = admit(virtual.snapshot(), new, now, admin=True)
            if not isinstance(verdict, Refusal):
                virtual.waiting[new.job.id] = replace(new, slot=verdict.slot)
        planned = plan(virtual.snapshot(), now)
        virtual.apply(planned)
        starts.update((each.job, now) for each in planned.starts)
        suspensions.update((each.job, now) for each in planned.suspends)
        used = Counter(name for each in virtual.active.values() for name in each.hosts)
        assert max(used.values(), default=0) <= CPUS
        ahead = (virtual.next_event, planned.next_pass_at or math.inf, *arrivals[:1])
        virtual.advance(min(*ahead, LESSONS * EVERY_S))

    for member in (each.job for each in snapshot.waiting):
        (dates,) = (each.starts for each in standing if each.project == member.project)
        assert [at for job, at in starts if job == member.id] == [at - 5 for at in dates]
        assert [at for job, at in suspensions if job == member.id] == [
            at + LESSON_S for at in dates
        ]
    assert any(job > len(snapshot.waiting) for job, _ in starts)


def with_seats(seats, *members, active=()):
    """Three hosts of one VM each, during an occurrence."""
    lab = Standing(project="p", name="lab", size=VM, hosts=seats, starts=(0,), length_s=LESSON_S)
    return cluster(
        [host(name, replace(VM, disk_mib=10**6)) for name in "abc"],
        standing=[lab],
        waiting=members,
        active=active,
    )


@pytest.mark.parametrize(("seats", "chosen"), [(("a", "b"), "b"), (("a",), "a")])
def test_a_member_takes_a_seat_where_it_failed_to_start_only_if_there_is_no_other(seats, chosen):
    member = replace(waiting(1, project="p", reservation="lab"), failed_on=("a",))
    assert plan(with_seats(seats, member), 10).starts == [Start(1, (chosen,))]


@pytest.mark.parametrize("paused_on", ["a", "b"])
def test_a_member_is_told_that_a_paused_job_is_in_its_way(paused_on):
    others = [
        Active(
            job=waiting(n).job,
            hosts=(name,),
            since=0,
            phase=Phase.BUSY,
            is_paused=name == paused_on,
        )
        for n, name in enumerate("ab", start=2)
    ]
    member = waiting(1, project="p", reservation="lab")
    (wait,) = plan(with_seats(("a",), member, active=others), 10).waits
    more = ", but a job there cannot be suspended while its host has it paused"
    assert wait.reason.text == "its seat is being cleared for it" + more * (paused_on == "a")
