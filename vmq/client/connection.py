"""HTTP to the API: typed answers, from whichever of its addresses gives one."""

import math
import ssl
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from functools import partial
from typing import Any, TypeVar
from urllib.parse import quote

import httpx2
import msgspec

from vmq.client.discovery import Endpoint
from vmq.client.failover import Attempt, Failover
from vmq.client.failures import error_of, failure_of, is_outage
from vmq.client.retry import MAX_LONG_POLL_S, Retrier
from vmq.messaging.keepalive import KEEP_ALIVE
from vmq.model.errors import Invalid, Unreachable
from vmq.model.units import to_utc

_T = TypeVar("_T")

TIMEOUT_S = 60.0
IDEMPOTENCY_KEY = "Idempotency-Key"
_POLL_LENGTHS = {"timeout_s", "max_timeout_s"}
_READY_S = 2.0
"""How long an API may take to say that it is ready, and for how long an answer shows that."""


def path(*parts: str | int) -> str:
    """Join the parts so that none can be read as more, or less, than one."""
    if any(part == "" or "/" in str(part) for part in parts):
        raise Invalid("a name cannot be empty or hold a '/'")
    quoted = (quote(str(part), safe="", errors="replace") for part in parts)
    return "/v1/" + "/".join(part.replace(".", "%2E") for part in quoted)


class Connection:
    def __init__(self, endpoint: Endpoint, timeout_s: float, retrier: Retrier) -> None:
        self.endpoint, self.url = endpoint, endpoint.url
        self.retrier = retrier
        self.on_close = ExitStack()
        self.max_wait_s = min(MAX_LONG_POLL_S, timeout_s / 2)
        self.failover = Failover(endpoint.url, timeout_s, retrier)
        self._answered_at = -math.inf
        token, urls = endpoint.token.strip(), self.failover.addresses.urls
        try:
            are_plain = [httpx2.URL(url).scheme == "http" for url in urls]
            self.uses_proxies = not any(are_plain)
            self._http = httpx2.Client(
                headers={"Authorization": f"Bearer {token}"} if token else {},
                # Loading the trusted certificates would double the time of a short command.
                verify=not all(are_plain) and ssl.create_default_context(cafile=endpoint.ca_file),
                trust_env=self.uses_proxies,
            )
        except (httpx2.InvalidURL, OSError, UnicodeError) as error:
            raise Invalid(f"cannot use the URL, token or CA file for {self.url}: {error}") from None

    def close(self) -> None:
        self.on_close.close()
        self._http.close()

    def get(self, answer: type[_T], target: str, **query: object) -> _T:
        return self.call(answer, "GET", target, query=query)

    def post(self, answer: type[_T], target: str, body: object = None) -> _T:
        return self.call(answer, "POST", target, body=body)

    def delete(self, target: str) -> None:
        self.request("DELETE", target)

    def call(self, answer: type[_T], method: str, target: str, **request: Any) -> _T:
        content = self.request(method, target, **request).content
        try:
            return msgspec.json.decode(content, type=answer)
        except msgspec.DecodeError as error:
            raise Unreachable(f"{self.url} does not answer like vmq: {error}") from None

    def request(
        self,
        method: str,
        target: str,
        *,
        query: Mapping[str, object] | None = None,
        body: object = None,
        upload: Iterable[bytes] | None = None,
        headers: Mapping[str, str] | None = None,
        no_timeout: bool = False,
        accept: int | None = None,
    ) -> httpx2.Response:
        """With `no_timeout`, wait for the answer however long that takes.

        `accept` is a status that is an answer, and not a failure.
        """
        kind = "application/json" if upload is None else "application/octet-stream"
        headers = {"Content-Type": kind, **(headers or {})}
        params = {name: _text(value) for name, value in (query or {}).items() if value is not None}

        def ask(attempt: Attempt) -> httpx2.Response:
            answer_s = None if no_timeout else attempt.answer_s
            try:
                response = self._http.request(
                    method,
                    attempt.url + target,
                    params=params or None,  # with any, the URL is parsed twice
                    content=upload if body is None else msgspec.json.encode(body),
                    headers=headers,
                    timeout=httpx2.Timeout(answer_s, connect=attempt.connect_s),
                    extensions=KEEP_ALIVE,
                )
            except UnicodeError:
                raise Invalid("the request holds text that is not UTF-8") from None
            except httpx2.HTTPError as error:
                raise failure_of(attempt.url, method, error) from None
            if is_outage(response):
                self.retrier.has_had_answer = True  # so the address is right
            if not response.is_success and response.status_code != accept:
                raise error_of(attempt.url, response)
            self.retrier.has_had_answer, self._answered_at = True, time.monotonic()
            return response

        is_repeatable = method == "GET" or IDEMPOTENCY_KEY in headers
        if not is_repeatable:
            self.find_ready_api()
        poll_s = max((float(params[name]) for name in _POLL_LENGTHS & params.keys()), default=None)
        send = partial(self.failover.run, ask, is_repeatable=is_repeatable, poll_s=poll_s)
        can_resend = upload is None or isinstance(upload, Sequence)
        return self.retrier.await_room(send) if can_resend else send()

    def find_ready_api(self) -> None:
        """A request that cannot be repeated must not be lost on an API that hangs or stops."""
        addresses = self.failover.addresses
        if len(addresses.urls) == 1 or time.monotonic() - self._answered_at < _READY_S:
            return
        for url in addresses.in_turn():
            with suppress(httpx2.HTTPError):
                if not self._http.get(f"{url}/readyz/api", timeout=_READY_S).is_server_error:
                    return
            addresses.note_failure(url)


def _text(value: object) -> str:
    return time_text(value) if isinstance(value, datetime) else str(value)


def time_text(time: datetime) -> str:
    if time.tzinfo is None:
        raise Invalid(f"the time {time.isoformat()} needs a time zone, such as datetime.UTC")
    return to_utc(time).isoformat()


class Routes:
    """A group of the API's routes."""

    def __init__(self, connection: Connection) -> None:
        self._api = connection
