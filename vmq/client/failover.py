"""Takes a request from one of a cluster's addresses to the next, as far as that is safe."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from vmq.client.retry import ConnectionFailed, NoAnswer, Retrier, Unconfirmed, UntrustedCertificate
from vmq.model.addresses import addresses_of
from vmq.model.errors import Busy, Unreachable

_T = TypeVar("_T")

_CONNECT_S, _CONNECT_BEFORE_NEXT_S = 5.0, 2.0
_ANSWER_BEFORE_NEXT_S = 10.0


@dataclass(frozen=True)
class Attempt:
    url: str
    connect_s: float
    answer_s: float


class Failover:
    def __init__(self, urls: str, timeout_s: float, retrier: Retrier) -> None:
        self.addresses = addresses_of(urls)
        self._timeout_s = timeout_s
        self._retrier = retrier

    def run(
        self, ask: Callable[[Attempt], _T], *, is_repeatable: bool, poll_s: float | None = None
    ) -> _T:
        """A request that is not repeatable goes on to the next address only if it was never sent.

        `poll_s` is for how long the API is asked to hold its answer back.
        """
        urls, failures = self.addresses.in_turn(), list[Unreachable]()
        for url in urls:
            try:
                answer = ask(self._attempt(url, url == urls[-1], is_repeatable, poll_s))
            except Unreachable as failure:
                if not isinstance(failure, Busy):
                    self.addresses.note_failure(url)
                if _may_have_arrived(failure) and not is_repeatable:
                    raise
                failures.append(failure)
            else:
                if failures:
                    self._retrier.note_outage()
                return answer
        raise _as_one(failures)

    def _attempt(
        self, url: str, is_last: bool, is_repeatable: bool, poll_s: float | None
    ) -> Attempt:
        """An API that hangs is given up early if another can be asked, or this one again."""
        connect_s = min(self._timeout_s, _CONNECT_S if is_last else _CONNECT_BEFORE_NEXT_S)
        is_asked_again = poll_s is not None and self._retrier.has_had_answer
        if not is_repeatable or (is_last and not is_asked_again):
            return Attempt(url, connect_s, self._timeout_s)
        answer_s = (poll_s or 0) + min(_ANSWER_BEFORE_NEXT_S, self._timeout_s / 2)
        return Attempt(url, connect_s, min(answer_s, self._timeout_s))


def _may_have_arrived(failure: Unreachable) -> bool:
    return isinstance(failure, NoAnswer) or not isinstance(failure, ConnectionFailed)


def _as_one(failures: list[Unreachable]) -> Unreachable:
    """Of the kind that matters most: above all, that the request may have been taken."""
    worst = max(
        failures,
        key=lambda failure: (
            isinstance(failure, Unconfirmed),
            _may_have_arrived(failure),
            isinstance(failure, UntrustedCertificate),
        ),
    )
    if not isinstance(worst, ConnectionFailed):
        return worst
    problems = (each.problem for each in failures if isinstance(each, ConnectionFailed))
    return type(worst)("; ".join(dict.fromkeys(problems)))
