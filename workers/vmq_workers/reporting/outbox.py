"""Numbers a host's reports and publishes them, as soon as the broker takes them."""

import itertools
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress

from vmq.messaging.orders import Order
from vmq.messaging.reports import SERIAL_BITS, Change, ObservedState, Outcome, Progress
from vmq.model.errors import Unreachable
from vmq_workers.ports import Publisher
from vmq_workers.reporting.observer import ALIVE
from vmq_workers.reporting.output import OutputShipper
from vmq_workers.storage.ledger import Completion, Ledger, Record

_MAX_BATCH = 200


class Outbox:
    """Outcomes wait in the ledger. Changes wait in memory, since a heartbeat repeats them."""

    def __init__(
        self,
        incarnation: int,
        publisher: Publisher,
        ledger: Ledger,
        output: OutputShipper,
        observe: Callable[[str], ObservedState],
    ) -> None:
        self._serials = itertools.count((incarnation << SERIAL_BITS) + 1)
        self._publisher = publisher
        self._ledger = ledger
        self._output = output
        self._observe = observe
        self._changed: dict[str, None] = {}
        self._flushing = threading.Lock()

    def next_serial(self) -> int:
        return next(self._serials)

    def add_change(self, vm: str) -> None:
        self._changed[vm] = None

    def send_progress(self, order: Order, fraction: float) -> None:
        serial, operation, number = self.next_serial(), order.operation, order.number
        progress = Progress(serial=serial, operation=operation, number=number, fraction=fraction)
        with suppress(Unreachable):  # the next progress report replaces it
            self._publisher.publish([progress])

    def ship_final_output(self, states: Iterable[ObservedState]) -> None:
        """All of a guest's output must reach the API before the report that it is gone."""
        if gone := {seen.vm for seen in states if seen.power not in ALIVE}:
            self._output.ship_if_possible(gone)

    def flush(self) -> None:
        """Raises `Unreachable` if libvirt or the broker is away, and then keeps what is unsent."""
        with self._flushing:
            # What comes during a batch that is not full waits for the next call, with more.
            while self._publish_batch() == _MAX_BATCH:
                pass

    def _publish_batch(self) -> int:
        """Outcomes and then changes, in one message. Return their number."""
        records = self._ledger.unreported()[:_MAX_BATCH]
        reports: list[Outcome | Change] = [self._outcome(record) for record in records]
        vms = list(self._changed)[: _MAX_BATCH - len(records)]
        # Removed first, so that a change that happens meanwhile is reported again.
        for vm in vms:
            del self._changed[vm]
        try:
            reports += [Change(serial=self.next_serial(), observed=self._observe(vm)) for vm in vms]
            if reports:
                self.ship_final_output(report.observed for report in reports)
                self._publisher.publish(reports)
        except Exception:
            self._changed.update(dict.fromkeys(vms))
            raise
        for record in records:
            self._ledger.update_for_order(record.vm, record.number, unreported=False)
        return len(reports)

    def _outcome(self, record: Record) -> Outcome:
        completion = record.completion or Completion()
        return Outcome(
            serial=self.next_serial(),
            operation=record.operation,
            number=record.number,
            observed=self._observe(record.vm),
            error=completion.error,
            result=completion.result,
            host_problem=completion.host_problem,
        )
