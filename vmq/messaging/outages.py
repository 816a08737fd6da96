"""Turns an outage of the broker into one kind of error, and into one line in the log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from kombu.exceptions import OperationalError
from redis import RedisError

from vmq.messaging.log_throttle import once_a_minute
from vmq.model.errors import Unreachable

_BROKER_ERRORS = (OperationalError, RedisError)
_LIBRARY_LOGS = (
    "celery.app.trace",
    "celery.bootsteps",
    "celery.worker.consumer.consumer",
    "celery.worker.request",
    "kombu.asynchronous.hub",
)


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
