"""Keeps a log readable while a failure repeats: one line for each cause, once a minute."""

import logging
import threading
import time

from vmq.model.units import MINUTE_S


class _OnceAMinute(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.Lock()
        self._logged_at: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        message, now = record.getMessage(), time.monotonic()
        with self._lock:
            self._logged_at = {
                text: at for text, at in self._logged_at.items() if now - at < MINUTE_S
            }
            is_new = message not in self._logged_at
            self._logged_at.setdefault(message, now)
        return is_new


def once_a_minute(log: logging.Logger) -> logging.Logger:
    """Have the logger drop a message that it has just written."""
    log.addFilter(_OnceAMinute())
    return log
