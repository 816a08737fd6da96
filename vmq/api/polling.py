"""Holds a request open until the database has news, so that a waiting client hears at once."""

import time
from collections.abc import Callable
from typing import Annotated, TypeVar

import anyio
from fastapi import Query
from starlette.concurrency import run_in_threadpool

from vmq.api.calls import Call
from vmq.control.transaction import Transaction

Timeout = Annotated[float, Query(ge=0, le=60)]

_T = TypeVar("_T")
_SHORTEST_PAUSE_S = 0.015
_LONGEST_PAUSE_S = 0.25


async def poll(
    call: Call,
    show: Callable[[Transaction], _T],
    has_news: Callable[[Transaction, _T], bool],
    timeout_s: float,
) -> _T:
    """Show a thing once `has_news`, which must be cheap, or when the time is up."""

    def read(what: Callable[[Transaction], _T]) -> _T:
        with call.read() as tx:
            return what(tx)

    def shown_if_news() -> _T | None:
        with call.read() as tx:
            return show(tx) if has_news(tx, first) else None

    began, first = time.monotonic(), await run_in_threadpool(read, show)
    while (waited_s := time.monotonic() - began) < timeout_s:
        if (latest := await run_in_threadpool(shown_if_news)) is not None:
            return latest
        # Most operations take under a second, so look often at first and then less.
        await anyio.sleep(min(max(waited_s / 50, _SHORTEST_PAUSE_S), _LONGEST_PAUSE_S))
    return await run_in_threadpool(read, show) if timeout_s else first
