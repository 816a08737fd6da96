"""Celery's consumer, made to wait out the broker's absence quietly, and to send events in bulk."""

from typing import Any

from celery.worker import consumer
from celery.worker.state import maybe_shutdown

from vmq.messaging.celery_app import RECONNECTING
from vmq.messaging.outages import complain

_EVENTS_EVERY_S = 0.5


class Consumer(consumer.Consumer):
    event_dispatcher: Any

    def ensure_connected(self, conn: Any) -> Any:
        """Celery's own pauses grow to half a minute, and it logs three lines for each."""
        return conn.ensure_connection(
            lambda error, _: complain(error), callback=maybe_shutdown, **RECONNECTING
        )

    def register_with_event_loop(self, hub: Any) -> None:
        super().register_with_event_loop(hub)
        hub.call_repeatedly(_EVENTS_EVERY_S, self._send_events)

    def on_send_event_buffered(self) -> None:  # type: ignore[override]
        """Celery would send Flower each event at once, and hold up the next step meanwhile."""

    def _send_events(self) -> None:
        if self.event_dispatcher:
            self.event_dispatcher.flush()
