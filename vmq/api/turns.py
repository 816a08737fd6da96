"""Shares what one API has among its callers: each may take so much, and all together so much."""

import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TypeVar, TypeVarTuple
from weakref import WeakValueDictionary

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection

from vmq.model.errors import Busy

_T = TypeVar("_T")
_Arguments = TypeVarTuple("_Arguments")


class Count:
    """Past a limit, a request is refused. No caller may have more than half of the total."""

    def __init__(self, what: str, each: int, total: int, setting: str | None = None) -> None:
        self.in_use = 0
        self._what, self._each, self._total = what, min(each, total // 2), total
        self._setting = setting if each == self._each else None
        self._by_caller = Counter[str]()

    @contextmanager
    def one_more(self, caller: str) -> Iterator[None]:
        self._check(caller)
        self._by_caller[caller] += 1
        self.in_use += 1
        try:
            yield
        finally:
            self.in_use -= 1
            self._by_caller[caller] -= 1
            if not self._by_caller[caller]:
                del self._by_caller[caller]

    def _check(self, caller: str) -> None:
        if self._by_caller[caller] >= self._each:
            more = f", or ask an admin to raise {self._setting}" if self._setting else ""
            raise Busy(
                f"{caller} has {self._each:,} {self._what} already, which is the limit; try again "
                f"when some have ended{more}"
            )
        if self.in_use >= self._total:
            raise Busy(f"this API has no room for more {self._what}; try again")


class Slots:
    """Past a limit, a request waits without a thread, and behind at most `each` of each caller."""

    def __init__(self, each: int, total: int) -> None:
        self._each = each
        self._total = anyio.Semaphore(total, fast_acquire=True)
        self._by_caller = WeakValueDictionary[str, anyio.Semaphore]()

    async def acquire(self, caller: str) -> Callable[[], None]:
        """Return what releases the slot."""
        own = self._by_caller.get(caller)
        if own is None:
            own = self._by_caller[caller] = anyio.Semaphore(self._each, fast_acquire=True)
        await own.acquire()
        try:
            await self._total.acquire()
        except BaseException:
            own.release()
            raise

        def release() -> None:
            self._total.release()
            own.release()

        return release


class Turn:
    """A request's right to be worked on, which it gives up whenever it waits for anything else."""

    def __init__(
        self, caller: str, threads: Slots, conversions: Slots, conversion_s: float
    ) -> None:
        self.arrived_at = time.monotonic()
        self._caller = caller
        self._threads, self._conversions, self._conversion_s = threads, conversions, conversion_s
        self._release: Callable[[], None] | None = None

    async def take(self) -> None:
        if self._release is None:
            release = await self._threads.acquire(self._caller)
            self.give_up()  # another task of the request may have taken it meanwhile
            self._release = release

    def give_up(self) -> None:
        release, self._release = self._release, None
        if release:
            release()

    async def run(self, work: Callable[[*_Arguments], _T], *arguments: *_Arguments) -> _T:
        """Do a step in a thread, for a request that waits between its steps."""
        await self.take()
        try:
            return await run_in_threadpool(work, *arguments)
        finally:
            self.give_up()

    @asynccontextmanager
    async def converting(self) -> AsyncIterator[None]:
        """A conversion takes minutes and gigabytes, so it has slots of its own."""
        self.give_up()
        try:
            with anyio.fail_after(self._conversion_s):
                release = await self._conversions.acquire(self._caller)
        except TimeoutError:
            raise Busy(
                "other images and datasets are being converted, and this one has waited too long; "
                "send it again later, or ask an admin to raise limits.conversions"
            ) from None
        try:
            yield
        finally:
            release()


def turn_of(connection: HTTPConnection) -> Turn:
    turn: Turn = connection.state.turn
    return turn
