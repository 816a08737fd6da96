"""Holds a request open until a job or operation changes, so that the client hears at once."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Annotated, TypeVar

import anyio
from fastapi import Query
from starlette.concurrency import run_in_threadpool

from vmq.api.job_waiters import JobWaiters
from vmq.model.views.jobs import JobView, OperationView

Timeout = Annotated[float, Query(ge=0, le=60)]

_Source = TypeVar("_Source")
_View = TypeVar("_View", JobView, OperationView)
_RECHECK_S = 0.5
"""Not every change is announced, and none is while the broker is unreachable."""


async def long_poll(
    waiters: JobWaiters,
    open_source: Callable[[], AbstractContextManager[_Source]],
    show: Callable[[_Source], _View],
    has_changed: Callable[[_Source, _View], bool],
    timeout_s: float,
) -> _View:
    """Return the view once `has_news`, which must be cheap, or when the time is up.

    The source is opened anew for each check, so that no transaction stays open while waiting.
    """
    deadline = time.monotonic() + timeout_s

    def check(seen: _View | None) -> tuple[_View, bool]:
        with open_source() as source:
            view = seen or show(source)
            is_late = time.monotonic() >= deadline or waiters.is_closed
            is_over = is_late or has_changed(source, view)
            return show(source) if seen and is_over else view, is_over

    view, is_over = await run_in_threadpool(check, None)
    with waiters.subscribe(view.id if isinstance(view, JobView) else view.job) as changed:
        changed.set()  # the job may have changed between the first check and the subscription
        while not is_over:
            with anyio.move_on_after(min(_RECHECK_S, deadline - time.monotonic())):
                await changed.wait()
            changed.clear()
            view, is_over = await run_in_threadpool(check, view)
    return view
