"""Holds a request open until the database has news, so that a waiting client hears at once."""

import time
from collections.abc import Callable
from typing import Annotated, TypeVar

import anyio
from fastapi import Query
from starlette.concurrency import run_in_threadpool

from vmq.api.calls import Call
from vmq.control.core.transaction import Transaction
from vmq.model.views.jobs import JobView, OperationView

Timeout = Annotated[float, Query(ge=0, le=60)]

_View = TypeVar("_View", JobView, OperationView)
_LOOK_ANYWAY_S = 0.5
"""Not every change rings a bell, and none does while the broker is away."""


async def poll(
    call: Call,
    show: Callable[[Transaction], _View],
    has_news: Callable[[Transaction, _View], bool],
    timeout_s: float,
) -> _View:
    """Show a thing once `has_news`, which must be cheap, or when the time is up."""
    deadline = time.monotonic() + timeout_s

    def look(seen: _View | None) -> tuple[_View, bool]:
        with call.read() as tx:
            view = seen or show(tx)
            is_over = time.monotonic() >= deadline or has_news(tx, view)
            return show(tx) if seen and is_over else view, is_over

    view, is_over = await run_in_threadpool(look, None)
    with call.server.bells.listening(view.id if isinstance(view, JobView) else view.job) as rung:
        rung.set()  # in case it rang just now
        while not is_over:
            with anyio.move_on_after(min(_LOOK_ANYWAY_S, deadline - time.monotonic())):
                await rung.wait()
            rung.clear()
            view, is_over = await run_in_threadpool(look, view)
    return view
