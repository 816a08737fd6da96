"""Requests that get no answer, or no room: what is known of them, and when they are repeated."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from vmq.model.errors import Busy, StoreAway, Unreachable
from vmq.model.units import format_span

_T = TypeVar("_T")

OUTAGE_S = 30.0
LONG_POLL_S = 2.0
MAX_LONG_POLL_S = 30.0
"""For when so many clients wait that short polls would load the API."""
_MAX_CONFIRM_S = 60.0
"""Longer than a failover of the database."""
_RETRY_DELAY_S = 0.5
_SILENT_S = 5.0
"""A shorter outage, such as a restart of the API, is not worth a message."""
_CATCH_UP_S = 2.0
"""Hosts try twice a second to send the output that they could not."""


class ConnectionFailed(Unreachable):
    """The request was not sent. The advice is kept apart, for callers whom it does not suit."""

    advice = "if it is local, start it with `vmq up --detach`"

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.problem}; {self.advice}"


class UntrustedCertificate(ConnectionFailed):
    advice = "name the CA that signed it with `vmq login URL --ca-file FILE` or VMQ_CA_FILE"


class NoAnswer(ConnectionFailed):
    """The request may have arrived, and changes nothing."""

    advice = "it may be busy or restarting, so try again"


class Unconfirmed(NoAnswer):
    """The request may have arrived, and changed something."""

    advice = "it may have taken the request, so check before you repeat it"


class GaveUp(Unreachable):
    """A request was repeated for as long as the client may wait."""


class Retrier:
    """Rides out an outage for `outage_s`, and tells `on_outage` when one begins and ends."""

    def __init__(self, outage_s: float, on_outage: Callable[[str], None]) -> None:
        self.has_had_answer = False
        self._outage_s = outage_s
        self._on_outage = on_outage
        self._unsettled_at = -math.inf

    def read(self, request: Callable[[], _T]) -> _T:
        """Repeat a request that changes nothing.

        A cluster that has never answered is not waited for: its address may be wrong.
        """
        began = time.monotonic()
        try:
            return request()
        except Busy:
            raise  # `await_room` has waited for as long as the client may
        except Unreachable as failure:
            if not self.has_had_answer:
                raise
            return self._repeat(request, failure, began, self._outage_s)

    def confirm(self, request: Callable[[], _T]) -> _T:
        """Repeat a request that is safe to make twice, if it may have been taken or got 429.

        Also if the API lacked its store, which shows that the address is right.
        """
        began, request = time.monotonic(), partial(self.await_room, request)
        try:
            return request()
        except (Unconfirmed, StoreAway) as failure:
            return self._repeat(request, failure, began, min(self._outage_s, _MAX_CONFIRM_S))

    def await_room(self, request: Callable[[], _T]) -> _T:
        """Repeat a request that was not taken since too many are open, after the pause asked for.

        The time counts from the first try, so calls of this within each other do not add up.
        """
        began, is_announced = time.monotonic(), False
        while True:
            try:
                return request()
            except Busy as refusal:
                waited_s = time.monotonic() - began
                if waited_s >= self._outage_s:
                    raise
                if not is_announced and waited_s >= _SILENT_S:
                    is_announced = True
                    cause = str(refusal).partition(";")[0]
                    self._on_outage(f"{cause}; trying for up to {format_span(self._outage_s)}")
                time.sleep(refusal.pause_s)

    def is_catching_up(self, span_s: float = _CATCH_UP_S) -> bool:
        """Whether output may still come from a guest that went down during an outage."""
        return time.monotonic() - self._unsettled_at < span_s

    def note_outage(self) -> None:
        self._unsettled_at = time.monotonic()

    def note_output(self) -> None:
        if self.is_catching_up():
            self.note_outage()

    def _repeat(
        self, request: Callable[[], _T], failure: Unreachable, began: float, limit_s: float
    ) -> _T:
        deadline, is_announced = time.monotonic() + limit_s, False
        while time.monotonic() < deadline:
            if not is_announced and time.monotonic() - began >= _SILENT_S:
                is_announced = True
                self._on_outage(f"{_problem(failure)}; trying for up to {format_span(limit_s)}")
            time.sleep(_RETRY_DELAY_S)
            try:
                answer = request()
            except Unreachable as error:
                failure = error
                continue
            self.note_outage()
            if is_announced:
                self._on_outage("the cluster answers again")
            return answer
        waited = f"; gave up after {format_span(limit_s)}" if limit_s else ""
        raise GaveUp(f"{_problem(failure)}{waited}") from None


def _problem(failure: Unreachable) -> str:
    return failure.problem if isinstance(failure, ConnectionFailed) else str(failure)
