"""The policies that never suspend a job for the queue's sake: fcfs, easy and conservative."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from vmq.scheduling.cluster import Booking
from vmq.scheduling.demand import Demand
from vmq.scheduling.draft import Draft
from vmq.scheduling.priority import ranked
from vmq.scheduling.snapshot import Waiting


@dataclass(frozen=True)
class Backfilling:
    bookings: float
    """How many waiting jobs hold a booking that later ones may not delay."""
    overtaking: bool = True

    def order(
        self, draft: Draft, queue: Sequence[Waiting], booked: Sequence[Waiting]
    ) -> Iterator[Waiting]:
        """Jobs that keep their bookings from the last pass go first."""
        by_share = ranked(draft.cluster.snapshot, queue, draft.cluster.now)
        first = next(by_share)
        kept = [each for each in booked if self._keeps_booking(each, first)]
        kept.sort(key=lambda each: each.slot.start if each.slot else math.inf)
        ids = {each.job.id for each in kept}
        return chain(kept, (each for each in chain([first], by_share) if each.job.id not in ids))

    def _keeps_booking(self, holder: Waiting, first: Waiting) -> bool:
        """Shares shift, and a large job would starve if any small one could take its booking."""
        if holder.job.priority < first.job.priority:
            return False
        held, wanted = holder.job.size, first.job.size
        larger = (
            holder.count * held.cpus > first.count * wanted.cpus
            or holder.count * held.memory_mib > first.count * wanted.memory_mib
        )
        return self.bookings > 1 or (self.overtaking and larger)

    def serve(self, draft: Draft, queue: Iterator[Waiting], booked: Sequence[Waiting]) -> None:
        standing = _Standing(draft, booked if self.bookings > 1 else ())
        depth, bookings = draft.cluster.config.depth, self.bookings
        for demand in draft.unstarted(map(standing.lift, queue) if self.bookings > 1 else queue):
            booking = standing.book(demand) if bookings > 0 else None
            if booking and booking.begin == draft.cluster.now:
                draft.start(booking)
                continue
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
        self._lifted: Booking | None = None
        for booking in self._held.values():
            cluster.take(booking)

    def lift(self, waiting: Waiting) -> Waiting:
        self._lifted = self._held.pop(waiting.job.id, None)
        if self._lifted:
            self._cluster.give_back(self._lifted)
        elif waiting.slot is None:
            # Any that are left have been outranked by an admin's priority.
            self._lift_all()
        return waiting

    def book(self, demand: Demand) -> Booking | None:
        cluster, before = self._cluster, self._lifted
        booking = cluster.earliest(demand, cluster.now, sparing=True)
        if before and self._held and (booking is None or booking.begin > before.begin):
            # An overrun or a reservation is in its way. All move back, and it keeps its turn.
            self._lift_all()
            booking = cluster.earliest(demand, cluster.now, sparing=True)
        return booking

    def _lift_all(self) -> None:
        while self._held:
            self._cluster.give_back(self._held.popitem()[1])
