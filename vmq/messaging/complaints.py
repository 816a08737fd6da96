"""Keeps a log readable while a server is away: one line for each cause, and not too often."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from kombu.exceptions import OperationalError
from redis import RedisError

from vmq.model.errors import Unreachable
from vmq.model.units import MINUTE_S

_BROKER_ERRORS = (OperationalError, RedisError)
_LIBRARY_LOGS = (
    "celery.app.trace",
    "celery.bootsteps",
    "celery.worker.consumer.consumer",
    "celery.worker.request",
    "kombu.asynchronous.hub",
)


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


_log = once_a_minute(logging.getLogger(__name__))


def describe_outage(error: BaseException) -> str:
    cause = " ".join(str(error).split()).rstrip(".")
    if "CERTIFICATE_VERIFY_FAILED" in cause:
        cause += "; name the CA that signed its certificate with ssl_ca_certs in broker_url"
    return f"cannot reach the broker: {cause}"


def complain(error: BaseException) -> None:
    """Tell of an outage of the broker, which the caller waits out."""
    _log.warning("%s; trying again", describe_outage(error))


@contextmanager
def reaching_broker() -> Iterator[None]:
    try:
        yield
    except (*_BROKER_ERRORS, OSError) as error:
        raise Unreachable(describe_outage(error)) from None


def tame_library_logs() -> None:
    """Celery writes a traceback for each task and timer that finds the broker away."""
    for name in _LIBRARY_LOGS:
        logging.getLogger(name).addFilter(_shorten_outage)
    # After a pause of the control worker, it would name every beat that has expired.
    logging.getLogger("celery.worker.request").setLevel(logging.WARNING)


def _shorten_outage(record: logging.LogRecord) -> bool:
    error = record.exc_info[1] if record.exc_info else None
    error = getattr(error, "exc", error)  # a task's error comes wrapped with its traceback
    if not isinstance(error, _BROKER_ERRORS):
        return True
    complain(error)
    return False
