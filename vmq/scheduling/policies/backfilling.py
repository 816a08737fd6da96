"""The policies that never preempt for a queued job: fcfs, easy and conservative."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from vmq.scheduling.plan_builder import PlanBuilder
from vmq.scheduling.policies.previous_slots import PreviousSlots
from vmq.scheduling.policies.priority import ranked
from vmq.scheduling.snapshot import Waiting, indexed


@dataclass(frozen=True)
class Backfilling:
    max_slots: float
    """How many waiting jobs hold a slot that later jobs may not delay."""
    overtaking: bool = True

    def order(
        self, builder: PlanBuilder, queue: Sequence[Waiting], booked: Sequence[Waiting]
    ) -> Iterator[Waiting]:
        """Jobs that keep their slots from the last pass go first."""
        by_share = ranked(builder, queue)
        first = next(by_share, None)
        if first is None:
            return by_share
        kept = [each for each in booked if self._keeps_slot(each, first)]
        if any(each.suspended for each in kept):
            oldest = _oldest_suspended_without_slot(builder, queue)
            kept = [each for each in kept if not (each.suspended and _arrival(each) > oldest)]
        kept.sort(key=lambda each: each.slot.start if each.slot else math.inf)
        ids = {each.job.id for each in kept}
        return chain(kept, (each for each in chain([first], by_share) if each.job.id not in ids))

    def _keeps_slot(self, holder: Waiting, first: Waiting) -> bool:
        """Shares shift, and a large job would starve if any small one could take its slot."""
        if holder.job.priority < first.job.priority:
            return False
        held, wanted = holder.job.size, first.job.size
        larger = (
            holder.count * held.cpus > first.count * wanted.cpus
            or holder.count * held.memory_mib > first.count * wanted.memory_mib
        )
        return self.max_slots > 1 or (self.overtaking and larger)

    def serve(
        self, builder: PlanBuilder, queue: Iterator[Waiting], booked: Sequence[Waiting]
    ) -> None:
        depth, slots_left = builder.cluster.config.depth, self.max_slots
        previous = PreviousSlots(builder, booked if self.max_slots > 1 else (), self.max_slots)
        for demand in (previous if self.max_slots > 1 else builder).start_what_fits(queue):
            allocation = previous.allocate(demand) if slots_left > 0 else None
            if allocation and allocation.begin == builder.cluster.now:
                builder.start(allocation)
                continue
            slots_left -= allocation is not None
            builder.wait(demand, allocation=allocation)
            depth -= 1
            if depth == 0 or not self.overtaking:
                break


def _arrival(waiting: Waiting) -> tuple[float, float]:
    return waiting.job.submitted_at, waiting.job.id


def _oldest_suspended_without_slot(
    builder: PlanBuilder, queue: Sequence[Waiting]
) -> tuple[float, float]:
    """Jobs that are suspended together get their slots by age, whichever is saved first."""
    unbooked = sorted(indexed(queue).where("suspended").where("slot", False), key=_arrival)
    ready = (
        each for each in unbooked if not builder.nonblocking_reason(builder.cluster.demand(each))
    )
    return next(map(_arrival, ready), (math.inf, math.inf))
