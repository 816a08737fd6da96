"""Moves a file to or from the store itself, with a new signed URL for each request."""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from vmq.messaging.signed_urls import StoreClient, UrlRefused
from vmq.model.errors import Unreachable

_T = TypeVar("_T")

_OUTAGE_S = 30.0
"""How long a transfer that is under way waits for a server. After that its step begins again."""
_RETRY_S = 0.5


def repeat(request: Callable[[], _T]) -> _T:
    deadline = time.monotonic() + _OUTAGE_S
    while True:
        try:
            return request()
        except Unreachable:
            if time.monotonic() > deadline:
                raise
        time.sleep(_RETRY_S)


def download(store: StoreClient, url: str, sign_again: Callable[[], str]) -> Iterator[bytes]:
    """One that breaks off goes on where it was. A URL need last only until its request begins."""
    offset, is_first_url, deadline = 0, True, None
    while True:
        try:
            for block in store.get(url, offset):
                yield block
                offset, deadline = offset + len(block), None
            return
        except UrlRefused:
            if not is_first_url:
                raise
        except Unreachable:
            deadline = deadline or time.monotonic() + _OUTAGE_S
            if not offset or time.monotonic() > deadline:
                raise
            time.sleep(_RETRY_S)
        url, is_first_url = repeat(sign_again), False
