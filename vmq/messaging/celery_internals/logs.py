"""Keeps Celery's and kombu's logs short, and users' data out of them."""

import logging

from vmq.messaging.outages import BROKER_ERRORS, log_outage

_CONSUMER_LOG = "celery.worker.consumer.consumer"
_LOGS_OF_OUTAGES = (
    _CONSUMER_LOG,
    "celery.app.trace",
    "celery.bootsteps",
    "celery.worker.request",
    "kombu.asynchronous.hub",
)
"""These write a traceback for each task and timer that finds the broker away."""
_LOGS_OF_EACH_TASK = (
    "celery.app.trace",
    "celery.beat",
    "celery.worker.request",
    "celery.worker.strategy",
)
"""These write a line at INFO for each task that is sent, received, finished or expired."""


def filter_logs() -> None:
    for name in _LOGS_OF_OUTAGES:
        logging.getLogger(name).addFilter(_shorten_outage)
    for name in _LOGS_OF_EACH_TASK:
        logging.getLogger(name).setLevel(logging.WARNING)
    logging.getLogger(_CONSUMER_LOG).addFilter(_hide_body)


def _shorten_outage(record: logging.LogRecord) -> bool:
    error = record.exc_info[1] if record.exc_info else None
    error = getattr(error, "exc", error)  # a task's error comes wrapped with its traceback
    if not isinstance(error, BROKER_ERRORS):
        return True
    log_outage(error)
    return False


def _hide_body(record: logging.LogRecord) -> bool:
    """Celery logs in full a message that it cannot use, and orders hold user data."""
    if "The full contents of the message body" in str(record.msg):
        record.msg, record.args = "dropped a message that is not a valid call of a task", ()
        record.exc_info = None
    return True
