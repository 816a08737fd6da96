"""Sets up a service's log, as text for people or as JSON for collectors."""

import json
import logging
import threading

from vmq.model.units import to_datetime
from vmq.settings.loading import Logging

_IDS = ("job", "operation", "host")
_VERBOSE_LOGGERS = ("alembic", "boto3", "botocore", "httpcore2", "httpx2", "s3transfer", "urllib3")
"""At debug level, some of them would print signatures."""


class _JsonFormatter(logging.Formatter):
    """One object a line, with the ids that were passed as `extra`."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": to_datetime(record.created).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **{name: value for name in _IDS if (value := getattr(record, name, None)) is not None},
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line)


def _log_uncaught(args: threading.ExceptHookArgs) -> None:
    logging.getLogger("vmq").error("uncaught exception in a thread", exc_info=args.exc_value)


def start_logging(settings: Logging) -> None:
    handler = logging.StreamHandler()
    text = logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s")
    handler.setFormatter(_JsonFormatter() if settings.format == "json" else text)
    logging.basicConfig(level=settings.level.upper(), handlers=[handler], force=True)
    # No line shows where it was written, and finding that out is a third of its cost.
    logging._srcfile = None
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    logging.captureWarnings(True)  # or they would be lines that are not JSON
    threading.excepthook = _log_uncaught
    for name in _VERBOSE_LOGGERS:
        logging.getLogger(name).setLevel(logging.WARNING)
    # At debug level these would print whole messages, and so user data.
    for name in ("celery", "kombu"):
        logging.getLogger(name).setLevel(max(logging.INFO, logging.root.level))
