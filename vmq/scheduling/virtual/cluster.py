"""A cluster that starts, suspends and ends jobs as plans say, and takes its time over each."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from vmq.model.resources import Resources
from vmq.scheduling.decisions import Plan
from vmq.scheduling.policies.fairshare import charge
from vmq.scheduling.snapshot import (
    NO_PROJECT,
    Active,
    Holding,
    Job,
    Phase,
    Slot,
    Snapshot,
    Usage,
    Waiting,
)
from vmq.scheduling.virtual.image_server import ImageServer

_LATE_S = 10.0
"""A guest that takes this much longer than usual to shut down is taken to ignore the button."""


@dataclass(frozen=True, kw_only=True)
class Overheads:
    """What a job costs besides saving, restoring and transfers, which go by the rates."""

    start_s: float = 0.0
    """From the order to start until the guest runs."""
    stop_s: float = 0.0
    """From the end of a job's time until its hosts are free."""
    delay_s: float = 0.0
    """From when a pass is due until it runs."""
    saving_uses_time: bool = False
    """Whether a job's clock runs on while it is saved."""


@dataclass(frozen=True, slots=True)
class _Run:
    running_from: float
    leaves_at: float


class VirtualCluster:
    def __init__(
        self,
        snapshot: Snapshot,
        now: float,
        overheads: Overheads,
        *,
        run_s: Callable[[int], float] = lambda job: math.inf,
        counts_disk: bool = True,
    ) -> None:
        """`run_s` gives a job's run time, if it ends before its limit."""
        self.now = now
        self.waiting = {each.job.id: each for each in snapshot.waiting}
        self.active: dict[int, Active] = {}
        self._base, self._overheads = snapshot, overheads
        self._run_s, self._counts_disk = run_s, counts_disk
        self._hosts = {host.name: host for host in snapshot.hosts}
        self._images = ImageServer(tuple(snapshot.hosts), snapshot.config.image_server_mib_s)
        self._runs: dict[int, _Run] = {}
        self._departures: list[tuple[float, int]] = []
        self._disk_idle_at: dict[str, float] = defaultdict(lambda: -math.inf)
        self._holdings = list(snapshot.holdings)
        self._standing = {each.key: each for each in snapshot.standing}
        self._new_uses: dict[tuple[str, str], Usage] = {}
        for active in snapshot.active:
            self._take_over(active)

    def snapshot(self) -> Snapshot:
        return Snapshot(
            hosts=self._images.hosts,
            projects=self._base.projects,
            config=self._base.config,
            waiting=list(self.waiting.values()),
            active=list(self.active.values()),
            holdings=self._holdings,
            maintenance=[work for work in self._base.maintenance if work.end > self.now],
            standing=list(self._standing.values()),
            uses=[*self._base.uses, *self._new_uses.values()],
            elsewhere=self._base.elsewhere,
            users_elsewhere=self._base.users_elsewhere,
            own_limits=self._base.own_limits,
        )

    def empty_snapshot(self) -> Snapshot:
        base = self._base
        return Snapshot(
            hosts=self._images.hosts,
            projects=base.projects,
            own_limits=base.own_limits,
            config=base.config,
        )

    @property
    def has_victims(self) -> bool:
        """Whether a job that is being saved will then wait for room."""
        return any(each.resumes_as for each in self.active.values())

    def running_from(self, job: int) -> float:
        """When the guests of an active job run, once they have been fetched or restored."""
        return self._runs[job].running_from

    def set_slot(self, job: int, slot: Slot | None) -> None:
        if slot != self.waiting[job].slot:
            self.waiting[job] = replace(self.waiting[job], slot=slot)

    def apply(self, plan: Plan) -> None:
        self._standing.update((each.key, each) for each in plan.reseated)
        for wait in plan.waits:
            if wait.slot or self.waiting[wait.job].slot:
                self.set_slot(wait.job, wait.slot)
        for start in plan.starts:
            self._start(self.waiting.pop(start.job), start.hosts)
        for suspend in plan.suspends:
            self._suspend(self.active[suspend.job])
        for fetch in plan.fetches[:1]:
            self._images.prefetch(self.waiting[fetch.job].job, fetch.host, self.now)

    @property
    def next_event(self) -> float:
        departure = self._departures[0][0] if self._departures else math.inf
        expiry = min((each.until for each in self._holdings), default=math.inf)
        return max(min(departure, expiry, self._images.done_at), self.now)

    def advance(self, now: float) -> list[Active]:
        """Go to a time no later than `next_event`. Return the jobs that left their hosts then."""
        self.now, left = now, []
        self._images.advance(now)
        while self._departures and self._departures[0][0] <= now:
            at, job = heapq.heappop(self._departures)
            # A suspension replaces a job's departure, and the old one is still in the heap.
            if job in self._runs and self._runs[job].leaves_at == at:
                left.append(self._depart(job))
        if self._holdings:
            self._holdings = [each for each in self._holdings if each.until > now]
        return left

    def _take_over(self, active: Active) -> None:
        """Enter a job that was on its hosts before this cluster's first moment."""
        stop_s, leaves_at = self._overheads.stop_s, active.ends_at
        if active.is_saving:
            for host in active.hosts:
                self._disk_idle_at[host] = max(self._disk_idle_at[host], leaves_at)
        elif active.phase is Phase.LEAVING:
            usually_gone_at = active.ends_at - self._base.config.shutdown_s + stop_s
            if self.now < usually_gone_at + _LATE_S:
                leaves_at = min(usually_gone_at, leaves_at)
        else:
            leaves_at += stop_s
            if active.phase is Phase.BUSY and self._can_reach(active.hosts):
                active = replace(active, phase=Phase.RUNNING)
        self._enter(active, _Run(active.since, max(leaves_at, self.now)))

    def _can_reach(self, hosts: Iterable[str]) -> bool:
        return all(name in self._hosts and self._hosts[name].reachable for name in hosts)

    def _enter(self, active: Active, run: _Run) -> None:
        self.active[active.job.id], self._runs[active.job.id] = active, run
        heapq.heappush(self._departures, (run.leaves_at, active.job.id))

    def _start(self, waiting: Waiting, hosts: tuple[str, ...]) -> None:
        job = waiting.job
        running_from = self.now + self._images.send_now(job, hosts)
        running_from += (
            self._resuming_s(waiting, hosts) if waiting.suspended else self._overheads.start_s
        )
        # A reservation is booted ahead of its time, which does not count against it.
        running_from = max(running_from, job.at or running_from)
        active = Active(
            job=job,
            hosts=hosts,
            since=self.now,
            ends_at=running_from + waiting.time_s,
            ran_s=waiting.ran_s,
            suspensions=waiting.suspensions,
            data_mib=waiting.data_mib,
        )
        left_s = min(self._run_s(job.id) - waiting.ran_s, waiting.time_s)
        self._enter(active, _Run(running_from, running_from + left_s + self._overheads.stop_s))
        if waiting.homes:
            self._set_holdings(job, ())

    def _resuming_s(self, waiting: Waiting, hosts: tuple[str, ...]) -> float:
        """Hosts work in parallel, and the VMs of one host in turn."""
        vms = Counter(hosts)
        arriving = max((vms - Counter(waiting.homes)).values(), default=0)
        restoring = max(count / self._hosts[host].restore_mib_s for host, count in vms.items())
        moving = arriving / self._base.config.network_mib_s
        return waiting.job.size.memory_mib * (moving + restoring)

    def _suspend(self, active: Active) -> None:
        job, running_from = active.job, self.running_from(active.job.id)
        saved_at = stops_at = max(self.now, running_from)
        for host, count in Counter(active.hosts).items():
            save_s = count * job.size.memory_mib / self._hosts[host].save_mib_s
            self._disk_idle_at[host] = max(self._disk_idle_at[host], stops_at) + save_s
            saved_at = max(saved_at, self._disk_idle_at[host])
        clock_stops_at = saved_at if self._overheads.saving_uses_time else stops_at
        waiting = Waiting(
            job=job,
            count=len(active.hosts),
            time_s=max(active.ends_at - clock_stops_at, 0),
            ran_s=active.ran_s + clock_stops_at - running_from,
            homes=active.hosts,
            suspended=True,
            suspensions=active.suspensions + 1,
            data_mib=active.data_mib,
        )
        leaving = replace(
            active, phase=Phase.LEAVING, ends_at=saved_at, is_saving=True, resumes_as=waiting
        )
        self._enter(leaving, _Run(running_from, saved_at))
        self._set_holdings(job, _memory_files(active))

    def _depart(self, job_id: int) -> Active:
        del self._runs[job_id]
        active, config = self.active.pop(job_id), self._base.config
        job, owner = active.job, (active.job.project, active.job.user)
        self._new_uses[owner] = charge(
            self._new_uses.get(owner), job, len(active.hosts), active.since, self.now, config
        )
        if active.resumes_as:
            self.waiting[job_id] = active.resumes_as
        if active.is_saving:
            self._set_holdings(job, (*_memory_files(active), *_disks(active, math.inf)))
        else:
            until = math.inf if job.keep else self.now + config.disk_grace_s
            self._set_holdings(job, _disks(active, until))
        return active

    def _set_holdings(self, job: Job, holdings: Iterable[Holding]) -> None:
        if self._counts_disk:
            others = (each for each in self._holdings if each.job != job.id)
            self._holdings = [*others, *holdings]


def _memory_files(active: Active) -> Iterator[Holding]:
    size = Resources(disk_mib=active.job.size.memory_mib)
    return (Holding(host, NO_PROJECT, size, active.job.id) for host in active.hosts)


def _disks(active: Active, until: float) -> Iterator[Holding]:
    job, size = active.job, Resources(disk_mib=active.job.size.disk_mib)
    return (Holding(host, job.project, size, job.id, until) for host in active.hosts)
