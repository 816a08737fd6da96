"""Holds a request open until there is news, so that the client hears at once."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, Query, Request
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from vmq.api.job_waiters import JobWaiters
from vmq.api.turns import turn_of

_T = TypeVar("_T")
_Timeout = Annotated[float, Query(ge=0, le=60)]

QUIET_ANSWERS_PER_S = 25
"""How many waits may end without news, if their clients allow for longer ones."""
_MIN_OUTPUT_RECHECK_S = 2.0


@dataclass(frozen=True)
class NoNews:
    jobs: tuple[int, ...]
    """Those whose changes may be news."""
    awaits_output: bool = False
    """The database knows nothing of output, so only another look makes up for a lost hint."""


@dataclass(frozen=True)
class LongPoll:
    request: Request
    timeout_s: float
    max_timeout_s: float

    async def answer(self, look: Callable[[bool], _T | NoNews]) -> _T:
        """Call `look` in a thread, now and after each change, until it has an answer.

        It is given whether the time is up, and must then answer. No thread is held in between.
        """
        waiters: JobWaiters = self.request.app.state.server.waiters
        turn, now = turn_of(self.request), time.monotonic()
        # The client's patience has been running out while the request queued for its turn.
        latest = turn.arrived_at + self.max_timeout_s
        deadline = max(now + self.timeout_s, min(now + _pace_s(waiters), latest))

        async def look_again() -> tuple[int, _T | NoNews]:
            serial, must_answer = waiters.serial, waiters.is_closed or time.monotonic() >= deadline
            return serial, await turn.run(look, must_answer)

        serial, found = await look_again()
        while isinstance(found, NoNews):
            with (
                waiters.subscribe(*(jobs := found.jobs), since=serial) as changed,
                self._presence(changed) as left,
            ):
                while isinstance(found, NoNews) and found.jobs == jobs:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_pause_s(waiters, found, deadline)):
                            await changed.wait()
                    changed.clear()
                    if left.done():
                        raise ClientDisconnect
                    serial, found = await look_again()
        return found

    @contextmanager
    def _presence(self, changed: asyncio.Event) -> Iterator[asyncio.Task[None]]:
        """A task that ends, and sets the event, when the client leaves."""

        async def await_leaving() -> None:
            with suppress(HTTPException):  # a body, which nobody wants, is past a limit
                while (await self.request.receive())["type"] != "http.disconnect":
                    pass
            changed.set()

        task = asyncio.create_task(await_leaving())
        try:
            yield task
        finally:
            task.cancel()


def _pace_s(waiters: JobWaiters) -> float:
    return waiters.count / QUIET_ANSWERS_PER_S


def _pause_s(waiters: JobWaiters, found: NoNews, deadline: float) -> float:
    recheck_s = max(_MIN_OUTPUT_RECHECK_S, _pace_s(waiters)) if found.awaits_output else math.inf
    return min(deadline - time.monotonic(), recheck_s)


async def _long_poll(
    request: Request, timeout_s: _Timeout = 0, max_timeout_s: _Timeout = 0
) -> LongPoll:
    return LongPoll(request, timeout_s, max_timeout_s)


Wait = Annotated[LongPoll, Depends(_long_poll)]
"""Waits for `timeout_s`, or for up to `max_timeout_s` when many requests wait."""
