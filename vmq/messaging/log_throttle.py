"""Keeps a log readable while a failure repeats: one line for each cause, once a minute."""

import logging
import threading
import time

from vmq.model.units import MINUTE_S


class _OnceAMinute(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.Lock()
        self._said_at: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        message, now = record.getMessage(), time.monotonic()
        with self._lock:
            self._said_at = {said: at for said, at in self._said_at.items() if now - at < MINUTE_S}
            is_news = message not in self._said_at
            self._said_at.setdefault(message, now)
        return is_news


def once_a_minute(log: logging.Logger) -> logging.Logger:
    """Have the logger drop a message that it has just written."""
    log.addFilter(_OnceAMinute())
    return log
