"""Runs the planner on a virtual clock, and simulates the hosts."""

import heapq
import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from vmq.model.resources import Resources
from vmq.scheduling.admission import admit, needs_timeline
from vmq.scheduling.decisions import Plan, Reason, Refusal
from vmq.scheduling.planner import plan
from vmq.scheduling.policies.fairshare import charge
from vmq.scheduling.snapshot import Active, Holding, Phase, Snapshot, Usage, Waiting
from vmq.simulation.images import ImageServer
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


@dataclass(frozen=True, slots=True)
class _Run:
    working_from: float
    leaves_at: float
    next: Waiting | None = None
    """What the job becomes when it has left, if it is being suspended."""


def simulate(scenario: Scenario, progress: Callable[[int], object] = lambda jobs: None) -> Outcome:
    """`progress` is told how many jobs have finished or been refused."""
    return Simulation(scenario).run(progress)


class Simulation:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._now = -math.inf
        self._outcome = Outcome()
        self._arrivals = deque(scenario.requests)
        self._requests = {request.job.id: request for request in scenario.requests}
        self._hosts = {host.name: host for host in scenario.hosts}
        self._images = ImageServer(scenario.hosts, scenario.config.image_server_mib_s)
        self._waiting: dict[int, Waiting] = {}
        self._active: dict[int, Active] = {}
        self._runs: dict[int, _Run] = {}
        self._departures: list[tuple[float, int]] = []
        self._disk_idle_at: dict[str, float] = defaultdict(lambda: -math.inf)
        self._uses: dict[tuple[str, str], Usage] = {}
        self._counts_disk = any(host.size.disk_mib < UNLIMITED_DISK_MIB for host in scenario.hosts)

    def run(self, progress: Callable[[int], object]) -> Outcome:
        outcome, wake_at = self._outcome, math.inf
        while (now := min(wake_at, self._next_event())) < math.inf:
            self._now, wake_at = now, math.inf
            self._images.advance(now)
            while self._departures and self._departures[0][0] <= now:
                self._depart(*heapq.heappop(self._departures))
            while self._arrivals and self._arrivals[0].job.submitted_at <= now:
                self._submit(self._arrivals.popleft())
            if self._waiting:
                planned = plan(self._snapshot(), now)
                self._apply(planned)
                wake_at = math.inf if planned.next_pass_at is None else planned.next_pass_at
            progress(len(outcome.finished_at) + len(outcome.refused))
        if self._waiting:
            for wait in plan(self._snapshot(), self._now, explain=True).waits:
                outcome.refused[wait.job] = wait.reason
        return outcome

    def _next_event(self) -> float:
        return min(
            self._arrivals[0].job.submitted_at if self._arrivals else math.inf,
            self._departures[0][0] if self._departures else math.inf,
            self._images.done_at,
        )

    def _snapshot(self) -> Snapshot:
        return Snapshot(
            hosts=self._images.hosts,
            projects=self._scenario.projects,
            config=self._scenario.config,
            waiting=list(self._waiting.values()),
            active=list(self._active.values()),
            holdings=self._holdings() if self._counts_disk else (),
            uses=list(self._uses.values()),
        )

    def _holdings(self) -> list[Holding]:
        leaving = [run.next for run in self._runs.values() if run.next]
        holdings = []
        for waiting in (*leaving, *self._waiting.values()):
            job = waiting.job
            disk_mib = job.size.memory_mib + (0 if job.id in self._active else job.size.disk_mib)
            holdings += [
                Holding(h, job.project, Resources(disk_mib=disk_mib)) for h in waiting.homes
            ]
        return holdings

    def _submit(self, request: Request) -> None:
        job, scenario = request.job, self._scenario
        waiting = Waiting(job=job, count=request.count, time_s=request.time_s)
        if needs_timeline(job):
            snapshot = self._snapshot()
        else:
            snapshot = Snapshot(
                hosts=self._images.hosts, projects=scenario.projects, config=scenario.config
            )
        verdict = admit(snapshot, waiting, self._now, admin=True)
        if isinstance(verdict, Refusal):
            self._outcome.refused[job.id] = verdict.reason
            return
        self._waiting[job.id] = replace(waiting, slot=verdict.slot) if verdict.slot else waiting
        for moved, slot in verdict.moved.items():
            self._waiting[moved] = replace(self._waiting[moved], slot=slot)

    def _apply(self, planned: Plan) -> None:
        for wait in planned.waits:
            if wait.slot != self._waiting[wait.job].slot:
                self._waiting[wait.job] = replace(self._waiting[wait.job], slot=wait.slot)
        for start in planned.starts:
            self._start(self._waiting.pop(start.job), start.hosts)
        for suspend in planned.suspends:
            self._suspend(self._active[suspend.job])
        for fetch in planned.fetches[:1]:
            self._images.prefetch(self._waiting[fetch.job].job, fetch.host, self._now)

    def _start(self, waiting: Waiting, hosts: tuple[str, ...]) -> None:
        job = waiting.job
        working_from = self._now + self._images.send_now(job, hosts)
        if waiting.suspended:
            working_from += self._resuming_s(waiting, hosts)
        self._active[job.id] = Active(
            job=job,
            hosts=hosts,
            since=self._now,
            ends_at=working_from + waiting.time_s,
            ran_s=waiting.ran_s,
            suspensions=waiting.suspensions,
        )
        left_s = self._requests[job.id].run_s - waiting.ran_s
        self._schedule_departure(job.id, _Run(working_from, working_from + left_s))

    def _resuming_s(self, waiting: Waiting, hosts: tuple[str, ...]) -> float:
        """Hosts work in parallel, and the VMs of one host in turn."""
        vms = Counter(hosts)
        arriving = max((vms - Counter(waiting.homes)).values(), default=0)
        restoring = max(count / self._hosts[host].restore_mib_s for host, count in vms.items())
        moving = arriving / self._scenario.config.network_mib_s
        return waiting.job.size.memory_mib * (moving + restoring)

    def _suspend(self, active: Active) -> None:
        job, vms = active.job, Counter(active.hosts)
        run, request = self._runs[job.id], self._requests[job.id]
        stops_at = max(self._now, run.working_from)
        saved_at = stops_at
        for host, count in vms.items():
            save_s = count * job.size.memory_mib / self._hosts[host].save_mib_s
            self._disk_idle_at[host] = max(self._disk_idle_at[host], stops_at) + save_s
            saved_at = max(saved_at, self._disk_idle_at[host])
        ran_s = active.ran_s + stops_at - run.working_from
        suspended = Waiting(
            job=job,
            count=request.count,
            time_s=request.time_s - ran_s,
            ran_s=ran_s,
            homes=active.hosts,
            suspended=True,
            suspensions=active.suspensions + 1,
        )
        self._active[job.id] = replace(active, phase=Phase.LEAVING, ends_at=saved_at)
        self._schedule_departure(job.id, _Run(run.working_from, saved_at, suspended))

    def _schedule_departure(self, job: int, run: _Run) -> None:
        self._runs[job] = run
        heapq.heappush(self._departures, (run.leaves_at, job))

    def _depart(self, at: float, job_id: int) -> None:
        run = self._runs.get(job_id)
        if run is None or run.leaves_at != at:
            return  # The job was suspended, which replaced this departure.
        del self._runs[job_id]
        active = self._active.pop(job_id)
        job, owner = active.job, (active.job.project, active.job.user)
        self._uses[owner] = charge(
            self._uses.get(owner), job, len(active.hosts), active.since, at, self._scenario.config
        )
        self._outcome.intervals.append(RunInterval(job_id, active.hosts, active.since, at))
        if run.next:
            self._waiting[job_id] = run.next
        else:
            self._outcome.finished_at[job_id] = at
