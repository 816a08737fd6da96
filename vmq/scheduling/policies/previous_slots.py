"""The last pass's slots, where several jobs hold one.

Each is held until its job's turn, so that no job is pushed back. Most cannot be bettered, which is
far cheaper to see than to search for a slot again, and those stay as they are.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence

from vmq.scheduling.capacity.openings import Openings
from vmq.scheduling.capacity.profile import Profile
from vmq.scheduling.plan_builder import PlanBuilder
from vmq.scheduling.selection.cluster import Allocation
from vmq.scheduling.selection.demand import Demand
from vmq.scheduling.snapshot import Waiting


class PreviousSlots:
    def __init__(self, builder: PlanBuilder, booked: Sequence[Waiting], max_slots: float) -> None:
        cluster = self._cluster = builder.cluster
        self._builder, self._all_may_stay = builder, len(booked) <= max_slots
        allocations = filter(None, (cluster.allocation_of(cluster.demand(each)) for each in booked))
        self._held = {allocation.demand.job.id: allocation for allocation in allocations}
        self._current: Allocation | None = None
        """The slot of the job whose turn it is."""
        self._stays = False
        self._profile: Profile | None = None
        self._openings: dict[Hashable, Openings] = {}
        for allocation in self._held.values():
            cluster.take(allocation)

    def start_what_fits(self, queue: Iterable[Waiting]) -> Iterator[Demand]:
        """Start each job that fits, and yield those that wait for room."""
        builder = self._builder
        for demand in builder.without_own_obstacles(map(self._begin_turn, queue)):
            if self._stays:
                yield demand
            elif not builder.try_start(placed := builder.prefer_homes(demand)):
                yield placed

    def _begin_turn(self, waiting: Waiting) -> Waiting:
        held = self._current = self._held.pop(waiting.job.id, None)
        self._stays = held is not None and self._may_stay(held)
        if held and not self._stays:
            self._cluster.release(held)
        elif waiting.slot is None:
            # The jobs whose slots are still held have been outranked by an admin's priority.
            self._release_all()
        return waiting

    def allocate(self, demand: Demand) -> Allocation | None:
        """For the job that was yielded last."""
        cluster, before = self._cluster, self._current
        if self._stays:
            return before
        allocation = cluster.earliest(demand, cluster.now, prefer_busy=True)
        if before and self._held and (allocation is None or allocation.begin > before.begin):
            # An overrun or a reservation delays this job. Later jobs move back to stay behind it.
            self._release_all()
            allocation = cluster.earliest(demand, cluster.now, prefer_busy=True)
        return allocation

    def _release_all(self) -> None:
        while self._held:
            self._cluster.release(self._held.popitem()[1])

    def _may_stay(self, held: Allocation) -> bool:
        cluster, demand = self._cluster, held.demand
        return (
            self._all_may_stay
            and held.begin > cluster.now
            and not cluster.avoids_seats(demand.job)
            and not self._builder.nonblocking_reason(demand)
            and not self._is_overbooked(held)
            and not self._could_begin_earlier(held)
            and not self._builder.gap_before_reservation(demand)
        )

    def _is_overbooked(self, held: Allocation) -> bool:
        cluster, span = self._cluster, (held.begin, held.end)
        scopes = cluster.quotas.of(held.demand.job)
        return cluster.timeline.profile.is_overbooked(held.rows, *span) or (
            bool(scopes) and cluster.quotas.timeline.profile.is_overbooked(scopes, *span)
        )

    def _could_begin_earlier(self, held: Allocation) -> bool:
        cluster, demand = self._cluster, held.demand
        openings = self._openings_for(demand).before_own(held.rows, held.begin)
        begin, _ = openings.earliest(demand.need.count, demand.length_s, cluster.now)
        if begin < held.begin and (scopes := cluster.quotas.of(demand.job)):
            need = cluster.quotas.need(demand.job, cluster.total(demand))
            openings = cluster.quotas.timeline.profile.openings(need).before_own(scopes, held.begin)
            begin, _ = openings.earliest(need.count, demand.length_s, begin)
        return begin < held.begin

    def _openings_for(self, demand: Demand) -> Openings:
        """Jobs of a kind share them, until the profile changes."""
        profile, need = self._cluster.timeline.profile, demand.need
        if demand.homes:
            return profile.openings(need)
        if profile is not self._profile:
            self._profile, self._openings = profile, {}
        key = demand.match, min(need.count, demand.match.max_vms_per_host)
        if key not in self._openings:
            self._openings[key] = profile.openings(need)
        return self._openings[key]
