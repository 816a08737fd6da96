"""Seeded workloads on the in-memory cluster, to compare what jobs are told with what happens.

Jobs, reservations and maintenance arrive for a while. Then every job is asked about, nothing more
arrives, and every guest runs until its time limit shuts it down.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from tests.lab.memory_cluster import ADMIN, MemoryCluster
from vmq.control.core.access import find_host
from vmq.control.hosts import admin
from vmq.control.jobs import views
from vmq.control.planner_input.snapshots import build_snapshot
from vmq.model.errors import Refused
from vmq.scheduling.planner import plan
from vmq.store.tables import Job

_INSTANT_MIB_S = 1e6
_LIMITS_S = (120, 600, 1800, 3600, 86_400)


@dataclass(frozen=True)
class Told:
    job: int
    state: str
    ahead_s: float | None
    """How far ahead the estimate lay, if there was one."""
    error_s: float
    """How much later than that the job began to run. Infinite without an estimate or a start."""


def told_and_happened(seed, policy, *, projects=1):
    rng = Random(seed)
    settings = {"scheduler": {"policy": policy, "network_rate": _INSTANT_MIB_S}}
    with MemoryCluster(rng.randint(1, 3), memory="512M", settings=settings) as cluster:
        _set_up(cluster, projects)
        for _ in range(rng.randint(8, 16)):
            with suppress(Refused):
                _arrive(cluster, rng, f"p{rng.randrange(projects)}")
            cluster.deliver()
            _pass_time(cluster, rng, rng.choice((0, 0, 0, 7, 45, 300)))
        asked_at, asked = cluster.clock.now, _ask(cluster)
        began = {}
        while len(began) < len(asked) and _go_to_next_event(cluster, rng):
            for job in _jobs(cluster):
                if job.id in asked and job.started_at not in (None, asked[job.id].started_at):
                    began.setdefault(job.id, job.started_at.timestamp())
        return [_told(job, asked_at, began.get(job.id)) for job in asked.values()]


def _set_up(cluster, projects):
    for number in range(projects):
        cluster.add_project(f"p{number}")
    with cluster.plane.write() as tx:
        for name in cluster.hosts:  # as a real host's first suspension would teach the planner
            tx.host(name).save_mib_s = tx.host(name).restore_mib_s = _INSTANT_MIB_S


def _arrive(cluster, rng, project):
    kind = rng.choice(["plain"] * 7 + ["fixed", "at", "at", "now", "deadline", "maintenance"])
    time_s, ahead_s = rng.choice(_LIMITS_S) + rng.randrange(100), rng.randrange(200, 15_000)
    if kind == "maintenance":
        with cluster.plane.write(ADMIN) as tx:
            host, start_at = find_host(tx, rng.choice([*cluster.hosts])), tx.now + ahead_s
            admin.book_maintenance(tx, host, start_at, start_at + min(time_s, 4000), "")
        return
    options = {
        "plain": {},
        "fixed": {"preemptible": False},
        "at": {"at": cluster.time_in(ahead_s)},
        "now": {"now": True},
        "deadline": {"deadline": cluster.time_in(ahead_s + 2 * time_s)},
    }[kind]
    size = {"count": rng.choice((1, 1, 1, 2, 3)), "memory_mib": rng.choice((128, 128, 256))}
    cluster.submit(project=project, time_s=time_s, apart=rng.random() < 0.1, **size, **options)


def _jobs(cluster):
    with cluster.plane.read() as tx:
        return [views.job_view(tx, job) for job in tx.session.query(Job)]


def _ask(cluster):
    """What `vmq show` says of each job that waits, or is told that it will be suspended."""
    with cluster.plane.read() as tx:
        shown = [views.current_view(tx, job) for job in tx.session.query(Job).all()]
    return {job.id: job for job in shown if job.in_queue or job.estimated_suspension}


def _pass_time(cluster, rng, span_s):
    end = cluster.clock.now + span_s
    while cluster.clock.now < end:
        _go_to_next_event(cluster, rng, end)


def _go_to_next_event(cluster, rng, at_the_latest=None):
    """Skip the ticks at which nothing happens, but for one after each event."""
    with cluster.plane.read() as tx:
        snapshot = build_snapshot(tx)
        times = [plan(snapshot, tx.now).next_pass_at, at_the_latest]
        times += [active.ends_at for active in snapshot.active]
    if not any(times):
        return False
    until_tick_s = max(min(filter(None, times)) - cluster.clock.now, 0) + rng.random()
    for span_s in (until_tick_s, 1):
        cluster.advance(span_s, span_s)
    return True


def _told(job, asked_at, began_at):
    told_at = job.estimated_start and job.estimated_start.timestamp()
    return Told(
        job.id,
        job.state,
        told_at and told_at - asked_at,
        began_at - told_at if told_at and began_at else math.inf,
    )
