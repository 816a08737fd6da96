"""The policies that never suspend a job for the queue's sake: fcfs, easy and conservative."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from vmq.scheduling.cluster import Booking
from vmq.scheduling.demand import Demand
from vmq.scheduling.draft import Draft
from vmq.scheduling.snapshot import Waiting


@dataclass(frozen=True)
class Backfilling:
    bookings: float
    """How many waiting jobs hold a booking that later ones may not delay."""
    overtaking: bool = True

    def order(
        self, draft: Draft, ranked: Iterator[Waiting], booked: Sequence[Waiting]
    ) -> Iterator[Waiting]:
        """Jobs that keep their bookings from the last pass go first."""
        first = next(ranked)
        kept = [each for each in booked if self._keeps_booking(each, first)]
        kept.sort(key=lambda each: each.slot.start if each.slot else math.inf)
        ids = {each.job.id for each in kept}
        return chain(kept, (each for each in chain([first], ranked) if each.job.id not in ids))

    def _keeps_booking(self, holder: Waiting, first: Waiting) -> bool:
        """Shares shift, and a large job would starve if any small one could take its booking."""
        if holder.job.priority < first.job.priority:
            return False
        held, wanted = holder.job.size * holder.count, first.job.size * first.count
        larger = held.cpus > wanted.cpus or held.memory_mib > wanted.memory_mib
        return self.bookings > 1 or (self.overtaking and larger)

    def serve(self, draft: Draft, queue: Iterator[Waiting], booked: Sequence[Waiting]) -> None:
        cluster = draft.cluster
        standing = _Standing(draft, booked if self.bookings > 1 else ())
        depth, bookings = cluster.config.depth, self.bookings
        for waiting in queue:
            demand = draft.settled(cluster.demand(waiting))
            before = standing.lift(demand)
            if reason := draft.stands_aside(demand):
                if len(draft.waits) < cluster.config.depth:
                    draft.wait(demand, reason)
                continue
            if draft.try_start(demand):
                continue
            booking = standing.book(demand, before) if bookings > 0 else None
            bookings -= booking is not None
            draft.wait(demand, booking=booking)
            depth -= 1
            if depth == 0 or not self.overtaking:
                break


class _Standing:
    """The last pass's bookings, held while each in turn is moved forward, so that none slips."""

    def __init__(self, draft: Draft, booked: Sequence[Waiting]) -> None:
        cluster = self._cluster = draft.cluster
        bookings = filter(None, (cluster.booking_of(cluster.demand(each)) for each in booked))
        self._held = {booking.demand.job.id: booking for booking in bookings}
        for booking in self._held.values():
            cluster.take(booking)

    def lift(self, demand: Demand) -> Booking | None:
        booking = self._held.pop(demand.job.id, None)
        if booking:
            self._cluster.give_back(booking)
        elif demand.waiting.slot is None:
            # Those that are left have been outranked by an admin's priority.
            self._lift_all()
        return booking

    def book(self, demand: Demand, before: Booking | None) -> Booking | None:
        cluster = self._cluster
        booking = cluster.earliest(demand, cluster.now, sparing=True)
        if before and self._held and (booking is None or booking.begin > before.begin):
            # An overrun or a reservation is in its way. All move back, and it keeps its turn.
            self._lift_all()
            booking = cluster.earliest(demand, cluster.now, sparing=True)
        return booking

    def _lift_all(self) -> None:
        while self._held:
            self._cluster.give_back(self._held.popitem()[1])
