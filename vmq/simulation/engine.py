"""Submits a scenario's jobs to a virtual cluster, and runs the planner whenever it changes."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from vmq.scheduling.admission import admit, needs_timeline
from vmq.scheduling.decisions import Reason, Refusal
from vmq.scheduling.planner import plan
from vmq.scheduling.snapshot import Snapshot, Waiting
from vmq.scheduling.virtual.cluster import Overheads, VirtualCluster
from vmq.simulation.scenario import UNLIMITED_DISK_MIB, Scenario
from vmq.simulation.workload import Request


@dataclass(frozen=True, slots=True)
class RunInterval:
    """An interval in which a job held its hosts, overheads included."""

    job: int
    hosts: tuple[str, ...]
    start: float
    end: float


@dataclass(frozen=True)
class Outcome:
    intervals: list[RunInterval] = field(default_factory=list)
    finished_at: dict[int, float] = field(default_factory=dict)
    refused: dict[int, Reason] = field(default_factory=dict)
    """The jobs that were refused on submission, or that could never start."""


def simulate(scenario: Scenario, progress: Callable[[int], object] = lambda jobs: None) -> Outcome:
    """`progress` is told how many jobs have finished or been refused."""
    cluster, arrivals, outcome = _empty_cluster(scenario), deque(scenario.requests), Outcome()
    wake_at = math.inf
    while (now := min(wake_at, cluster.next_event, _next_arrival(arrivals))) < math.inf:
        for left in cluster.advance(now):
            outcome.intervals.append(RunInterval(left.job.id, left.hosts, left.since, now))
            if not left.is_saving:
                outcome.finished_at[left.job.id] = now
        while _next_arrival(arrivals) <= now:
            request = arrivals.popleft()
            if refusal := _submit(cluster, request):
                outcome.refused[request.job.id] = refusal.reason
        wake_at = math.inf
        if cluster.waiting:
            planned = plan(cluster.snapshot(), now)
            cluster.apply(planned)
            wake_at = math.inf if planned.next_pass_at is None else planned.next_pass_at
        progress(len(outcome.finished_at) + len(outcome.refused))
    if cluster.waiting:
        for wait in plan(cluster.snapshot(), cluster.now, explain=True).waits:
            outcome.refused[wait.job] = wait.reason
    return outcome


def _empty_cluster(scenario: Scenario) -> VirtualCluster:
    run_s = {request.job.id: request.run_s for request in scenario.requests}
    return VirtualCluster(
        Snapshot(hosts=scenario.hosts, projects=scenario.projects, config=scenario.config),
        -math.inf,
        Overheads(),
        run_s=run_s.__getitem__,
        counts_disk=any(host.size.disk_mib < UNLIMITED_DISK_MIB for host in scenario.hosts),
    )


def _next_arrival(arrivals: deque[Request]) -> float:
    return arrivals[0].job.submitted_at if arrivals else math.inf


def _submit(cluster: VirtualCluster, request: Request) -> Refusal | None:
    job = request.job
    waiting = Waiting(job=job, count=request.count, time_s=request.time_s)
    snapshot = cluster.snapshot() if needs_timeline(job) else cluster.empty_snapshot()
    verdict = admit(snapshot, waiting, cluster.now, admin=True)
    if isinstance(verdict, Refusal):
        return verdict
    cluster.waiting[job.id] = waiting
    for each, slot in {job.id: verdict.slot, **verdict.moved}.items():
        cluster.set_slot(each, slot)
    return None
