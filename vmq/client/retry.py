"""Retries requests while the API restarts."""

import time
from collections.abc import Callable
from typing import TypeVar

from vmq.model.errors import Unreachable

_T = TypeVar("_T")
_RETRY_DELAY_S = 0.5
OUTAGE_S = 30.0
LONG_POLL_S = 2.0


def with_retries(request: Callable[[], _T], outage_s: float = OUTAGE_S) -> _T:
    """Repeat a request that is safe to repeat, until the API has been down for `outage_s`."""
    deadline = time.monotonic() + outage_s
    while True:
        try:
            return request()
        except Unreachable:
            if time.monotonic() > deadline:
                raise
            time.sleep(_RETRY_DELAY_S)
