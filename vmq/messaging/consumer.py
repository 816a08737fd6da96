"""Celery's consumer, made to wait out the broker's absence quietly and to notice its return."""

from typing import Any

from celery.worker import consumer
from celery.worker.state import maybe_shutdown

from vmq.messaging.celery_app import RECONNECTING
from vmq.messaging.complaints import complain


class Consumer(consumer.Consumer):
    def ensure_connected(self, conn: Any) -> Any:
        """Celery's own pauses grow to half a minute, and it logs three lines for each."""
        return conn.ensure_connection(
            lambda error, _: complain(error), callback=maybe_shutdown, **RECONNECTING
        )
