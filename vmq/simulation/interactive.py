"""Simulates people who each have one VM with `--suspend-idle`, and use it now and then.

Each alternates between sessions and pauses, whose lengths are exponentially distributed. A session
begins only once the VM runs, and the time until then is its wait.
"""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from random import Random

import numpy as np

from vmq.model.errors import Invalid, TooLarge
from vmq.model.projects import Terms
from vmq.model.resources import Resources
from vmq.model.units import DAY_S, HOUR_S, MINUTE_S
from vmq.scheduling.config import Config
from vmq.scheduling.decisions import Plan, Suspend
from vmq.scheduling.planner import plan
from vmq.scheduling.snapshot import Host, Job, Snapshot, Waiting
from vmq.scheduling.virtual.cluster import Overheads, VirtualCluster

MAX_SESSIONS = 1_000_000
_PROJECT = "everyone"
_WARM_UP_CYCLES = 2
_GROWTH = 1.2
_PRECISION = 0.01


@dataclass(frozen=True, kw_only=True)
class Population:
    hosts: tuple[Host, ...]
    vm: Resources
    suspend_idle_s: float
    session_s: float = HOUR_S
    pause_s: float = 4 * HOUR_S
    """A mean, as is `session_s`."""
    duration_s: float = 2 * DAY_S
    """What is measured, after a warm-up."""
    seed: int = 0
    config: Config = Config()  # noqa: RUF009 - it is frozen

    @property
    def room(self) -> int:
        """How many VMs can run at once, which is how many users fit without suspension."""
        return sum(
            min(host.size.cpus // self.vm.cpus, host.size.memory_mib // self.vm.memory_mib)
            for host in self.hosts
        )

    @property
    def cycle_s(self) -> float:
        return self.session_s + self.pause_s

    @property
    def awake_fraction(self) -> float:
        """Of a user's time, if saving and restoring were free and nobody had to wait."""
        awake_pause_s = -self.pause_s * math.expm1(-self.suspend_idle_s / self.pause_s)
        return (self.session_s + awake_pause_s) / self.cycle_s


@dataclass(frozen=True, kw_only=True)
class Waits:
    """The waits are those of the sessions that found their VM suspended."""

    users: int
    sessions: int
    wakes: int
    median_wait_s: float
    p95_wait_s: float
    max_wait_s: float
    occupancy: float
    """The mean part of the room that VMs held."""


def simulate_users(population: Population, users: int) -> Waits:
    if not population.room:
        raise Invalid("no host has room for one VM; lower --cpus or --memory, or enlarge the hosts")
    if users * (_WARM_UP_CYCLES + population.duration_s / population.cycle_s) > MAX_SESSIONS:
        raise TooLarge(
            f"{users:,} users would have over {MAX_SESSIONS:,} sessions; shorten --duration, "
            "or simulate a part of the cluster"
        )
    return _Run(population, users).run()


def find_capacity(
    population: Population,
    max_wait_s: float = 2 * MINUTE_S,
    on_result: Callable[[Waits], object] = lambda waits: None,
) -> Waits | None:
    """The most users, to within 1%, for whom 95% of wakes take no longer than `max_wait_s`.

    None if they take longer even with room for everyone.
    """

    def attempt(users: int) -> Waits | None:
        on_result(waits := simulate_users(population, users))
        return waits if waits.p95_wait_s <= max_wait_s else None

    if (best := attempt(population.room)) is None:
        return None
    too_many = math.ceil(population.room / population.awake_fraction) + 1
    while waits := attempt(too_many):
        best, too_many = waits, math.ceil(too_many * _GROWTH)
    while too_many - best.users > max(1, _PRECISION * best.users):
        middle = (best.users + too_many) // 2
        if waits := attempt(middle):
            best = waits
        else:
            too_many = middle
    return best


class _Event(Enum):
    RETURNS = auto()
    FALLS_IDLE = auto()


class _Run:
    """A user's number is also that of their job."""

    def __init__(self, population: Population, users: int) -> None:
        self._population = population
        empty = Snapshot(
            hosts=population.hosts, projects={_PROJECT: Terms()}, config=population.config
        )
        self._cluster = VirtualCluster(empty, 0.0, Overheads(), counts_disk=False)
        self._begin = _WARM_UP_CYCLES * population.cycle_s
        self._end = self._begin + population.duration_s
        # Each has a generator of their own, and so the same habits however many others there are.
        self._randoms = [Random(f"{population.seed}/{user}") for user in range(users)]
        self._events: list[tuple[float, int, _Event]] = []
        """The next of each user who is not waiting."""
        self._returns_at = [self._pause_s(user) for user in range(users)]
        self._asleep: dict[int, Waiting] = {}
        self._asked_at: dict[int, float] = {}
        self._waits_s: list[float] = []
        self._sessions, self._held_s = 0, 0.0
        for user in range(users):
            job = Job(id=user, project=_PROJECT, user="", size=population.vm, submitted_at=0.0)
            self._asleep[user] = Waiting(job=job)
            heapq.heappush(self._events, (self._returns_at[user], user, _Event.RETURNS))

    def run(self) -> Waits:
        cluster, events = self._cluster, self._events
        while True:
            now = min(cluster.next_event, events[0][0] if events else math.inf)
            self._count_room_held(until=now)
            if now >= self._end:
                return self._figures()
            saved = cluster.advance(now)
            for left in saved:
                self._asleep[left.job.id] = cluster.waiting.pop(left.job.id)
                self._queue_if_wanted(left.job.id)
            queued = len(cluster.waiting)
            while events and events[0][0] <= now:
                self._handle(*heapq.heappop(events)[1:])
            has_news = saved or len(cluster.waiting) > queued
            if has_news and cluster.waiting and len(cluster.active) < self._population.room:
                self._place()

    def _handle(self, user: int, event: _Event) -> None:
        cluster = self._cluster
        if event is _Event.FALLS_IDLE:
            cluster.apply(Plan(suspends=[Suspend(user, None)]))
            heapq.heappush(self._events, (self._returns_at[user], user, _Event.RETURNS))
            return
        self._sessions += cluster.now >= self._begin
        if user in cluster.active and not cluster.active[user].is_saving:
            self._begin_session(user, cluster.now)
        else:
            self._asked_at[user] = cluster.now
            self._queue_if_wanted(user)

    def _queue_if_wanted(self, user: int) -> None:
        if user in self._asked_at and user in self._asleep:
            waiting = self._asleep.pop(user)
            job = replace(waiting.job, submitted_at=self._asked_at[user])
            self._cluster.waiting[user] = replace(waiting, job=job)

    def _place(self) -> None:
        cluster = self._cluster
        planned = plan(cluster.snapshot(), cluster.now)
        cluster.apply(planned)
        for user in (start.job for start in planned.starts):
            asked_at, running_from = self._asked_at.pop(user), cluster.running_from(user)
            if cluster.now >= self._begin and running_from > asked_at:  # a first boot is free
                self._waits_s.append(running_from - asked_at)
            self._begin_session(user, running_from)

    def _begin_session(self, user: int, at: float) -> None:
        leaves_at = at + self._randoms[user].expovariate(1 / self._population.session_s)
        returns_at = self._returns_at[user] = leaves_at + self._pause_s(user)
        idle_at = leaves_at + self._population.suspend_idle_s
        event = _Event.FALLS_IDLE if idle_at < returns_at else _Event.RETURNS
        heapq.heappush(self._events, (min(idle_at, returns_at), user, event))

    def _pause_s(self, user: int) -> float:
        return self._randoms[user].expovariate(1 / self._population.pause_s)

    def _count_room_held(self, until: float) -> None:
        span_s = min(until, self._end) - max(self._cluster.now, self._begin)
        self._held_s += len(self._cluster.active) * max(span_s, 0)

    def _figures(self) -> Waits:
        """Whoever still waits at the end counts with their wait so far."""
        waits_s = self._waits_s + [self._end - at for at in self._asked_at.values()]
        median_s, p95_s, max_s = np.percentile(waits_s or [0.0], (50, 95, 100)).tolist()
        return Waits(
            users=len(self._randoms),
            sessions=self._sessions,
            wakes=len(waits_s),
            median_wait_s=median_s,
            p95_wait_s=p95_s,
            max_wait_s=max_s,
            occupancy=self._held_s / (self._population.room * self._population.duration_s),
        )
