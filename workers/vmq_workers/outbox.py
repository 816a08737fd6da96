"""Numbers a host's reports and publishes them, as soon as the broker takes them."""

import itertools
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress

from vmq.messaging.orders import Order
from vmq.messaging.reports import SERIAL_BITS, Change, ObservedState, Outcome, Progress
from vmq.model.errors import Unreachable
from vmq_workers.orders.ledger import Ending, Ledger, Record
from vmq_workers.output import OutputShipper
from vmq_workers.ports import Publisher
from vmq_workers.sightings import ALIVE

_MAX_BATCH = 200


class Outbox:
    """Endings wait in the ledger. Changes wait in memory, since a heartbeat repeats them."""

    def __init__(
        self,
        incarnation: int,
        publisher: Publisher,
        ledger: Ledger,
        output: OutputShipper,
        sight: Callable[[str], ObservedState],
    ) -> None:
        self._serials = itertools.count((incarnation << SERIAL_BITS) + 1)
        self._publisher = publisher
        self._ledger = ledger
        self._output = output
        self._sight = sight
        self._changed: dict[str, None] = {}
        self._flushing = threading.Lock()

    def draw_serial(self) -> int:
        return next(self._serials)

    def add_change(self, vm: str) -> None:
        self._changed[vm] = None

    def send_progress(self, order: Order, fraction: float) -> None:
        serial, operation, number = self.draw_serial(), order.operation, order.number
        progress = Progress(serial=serial, operation=operation, number=number, fraction=fraction)
        with suppress(Unreachable):  # the next one says more
            self._publisher.publish([progress])

    def ship_last_words(self, sightings: Iterable[ObservedState]) -> None:
        """Whoever hears that a guest is gone must find all its output there."""
        if gone := {seen.vm for seen in sightings if seen.power not in ALIVE}:
            self._output.ship_if_possible(gone)

    def flush(self) -> None:
        """Raises `Unreachable` if libvirt or the broker is away, and then keeps what is unsent."""
        with self._flushing:
            while owed := self._ledger.owed()[:_MAX_BATCH]:
                self._publish([self._outcome(record) for record in owed])
                for record in owed:
                    self._ledger.note_of_order(record.vm, record.number, owed=False)
            while changed := list(self._changed)[:_MAX_BATCH]:
                self._publish_changes(changed)

    def _publish_changes(self, vms: list[str]) -> None:
        # They are struck off first, so that what happens from here on is told again.
        for vm in vms:
            del self._changed[vm]
        try:
            self._publish(
                [Change(serial=self.draw_serial(), observed=self._sight(vm)) for vm in vms]
            )
        except Exception:
            self._changed.update(dict.fromkeys(vms))
            raise

    def _outcome(self, record: Record) -> Outcome:
        ending = record.ending or Ending()
        return Outcome(
            serial=self.draw_serial(),
            operation=record.operation,
            number=record.number,
            observed=self._sight(record.vm),
            error=ending.error,
            result=ending.result,
        )

    def _publish(self, reports: list[Outcome] | list[Change]) -> None:
        self.ship_last_words(report.observed for report in reports)
        self._publisher.publish(reports)
