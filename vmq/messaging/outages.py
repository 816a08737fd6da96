"""Turns an outage of the broker into one kind of error, and into one line in the log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from celery.exceptions import OperationalError
from redis import RedisError

from vmq.messaging.log_throttle import once_a_minute
from vmq.model.errors import Unreachable

BROKER_ERRORS = (OperationalError, RedisError)

_log = once_a_minute(logging.getLogger(__name__))


@contextmanager
def reaching_broker() -> Iterator[None]:
    try:
        yield
    except (*BROKER_ERRORS, OSError) as error:
        raise Unreachable(_describe(error)) from None


def log_outage(error: BaseException) -> None:
    """For a caller that waits until the broker is back."""
    _log.warning("%s; trying again", _describe(error))


def _describe(error: BaseException) -> str:
    cause = " ".join(str(error).split()).rstrip(".")
    if "CERTIFICATE_VERIFY_FAILED" in cause:
        cause += "; name the CA that signed its certificate with ssl_ca_certs in broker_url"
    return f"cannot reach the broker: {cause}"
