"""Fault injection: a test can break any call of any fake, before or after its effect."""

import functools
from collections.abc import Callable
from enum import Enum, auto
from typing import Any, TypeVar, cast

_Method = TypeVar("_Method", bound=Callable[..., Any])


class Killed(BaseException):
    """The worker's process dies here. Like SIGKILL, it cannot be handled by the worker."""


class Moment(Enum):
    BEFORE = auto()
    AFTER = auto()


class Faults:
    """Calls are named like `hypervisor.start`, `files.rename`, `api.get_image`."""

    def __init__(self) -> None:
        self.calls: list[str] = []
        self.watcher: Callable[[str, Moment], None] | None = None
        """Sees every call, and may raise."""
        self._planned: dict[tuple[str, Moment], Callable[[], object]] = {}

    def once(self, call: str, moment: Moment, what: BaseException | Callable[[], object]) -> None:
        """At the next such call, raise the error or run the function."""

        def throw() -> None:
            raise cast(BaseException, what)

        self._planned[call, moment] = what if callable(what) else throw

    def reach(self, call: str, moment: Moment) -> None:
        if moment is Moment.BEFORE:
            self.calls.append(call)
        if self._planned and (planned := self._planned.pop((call, moment), None)):
            planned()
        if self.watcher:
            self.watcher(call, moment)


def injectable(method: _Method) -> _Method:
    """For methods of a class that has `faults` and `PART`."""

    @functools.wraps(method)
    def guarded(self: Any, *arguments: Any, **options: Any) -> Any:
        call = f"{self.PART}.{method.__name__}"
        self.faults.reach(call, Moment.BEFORE)
        result = method(self, *arguments, **options)
        self.faults.reach(call, Moment.AFTER)
        return result

    return cast(_Method, guarded)
