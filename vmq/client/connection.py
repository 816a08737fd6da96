"""HTTP to the API: typed answers, and vmq's own errors for whatever goes wrong."""

import ssl
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from datetime import datetime
from http import HTTPStatus
from typing import Any, TypeVar
from urllib.parse import quote

import httpx2
import msgspec

from vmq.client.discovery import Endpoint
from vmq.client.retry import (
    MAX_LONG_POLL_S,
    ConnectionFailed,
    NoAnswer,
    Retrier,
    Unconfirmed,
    UntrustedCertificate,
)
from vmq.model.errors import (
    HTTP_STATUS,
    TOO_LARGE_FOR_PROXY,
    Invalid,
    TooLarge,
    Unreachable,
    VmqError,
)
from vmq.model.units import to_utc

_T = TypeVar("_T")
_ERRORS = {status: error for error, status in HTTP_STATUS.items()}
_CONNECT_TIMEOUT_S = 5
TIMEOUT_S = 60.0
_BEFORE_SENDING = (
    httpx2.ConnectError,
    httpx2.ConnectTimeout,
    httpx2.PoolTimeout,
    httpx2.ProxyError,
    httpx2.UnsupportedProtocol,
    httpx2.LocalProtocolError,
)
_LOST_BY_PROXY = (HTTPStatus.BAD_GATEWAY, HTTPStatus.GATEWAY_TIMEOUT)


class _Problem(msgspec.Struct):
    detail: str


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
        self._timeout = httpx2.Timeout(timeout_s, connect=min(timeout_s, _CONNECT_TIMEOUT_S))
        token = endpoint.token.strip()
        is_plain = endpoint.url.lower().startswith("http://")
        try:
            self._http = httpx2.Client(
                base_url=endpoint.url,
                headers={"Authorization": f"Bearer {token}"} if token else {},
                # Loading the trusted certificates would double the time of a short command.
                verify=False if is_plain else ssl.create_default_context(cafile=endpoint.ca_file),
                trust_env=not is_plain,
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
        try:
            response = self._http.request(
                method,
                target,
                params={k: _text(v) for k, v in (query or {}).items() if v is not None},
                content=upload if body is None else msgspec.json.encode(body),
                headers={"Content-Type": kind, **(headers or {})},
                timeout=httpx2.Timeout(None, connect=_CONNECT_TIMEOUT_S)
                if no_timeout
                else self._timeout,
            )
        except UnicodeError:
            raise Invalid("the request holds text that is not UTF-8") from None
        except httpx2.HTTPError as error:
            raise self._failure(method, error) from None
        if not response.is_success and response.status_code != accept:
            raise self._error(method, response)
        self.retrier.has_had_answer = True
        return response

    def _failure(self, method: str, error: httpx2.HTTPError) -> ConnectionFailed:
        cause = str(error).rstrip(".") or type(error).__name__
        if not isinstance(error, _BEFORE_SENDING):
            return self._no_answer(method, cause)
        kind = UntrustedCertificate if "CERTIFICATE_VERIFY_FAILED" in cause else ConnectionFailed
        return kind(f"cannot reach the cluster at {self.url} ({cause})")

    def _no_answer(self, method: str, cause: str) -> NoAnswer:
        kind = NoAnswer if method == "GET" else Unconfirmed
        return kind(f"the cluster at {self.url} did not answer ({cause})")

    def _error(self, method: str, response: httpx2.Response) -> VmqError:
        if response.status_code in _LOST_BY_PROXY:
            return self._no_answer(method, f"a proxy gave HTTP status {response.status_code}")
        try:
            detail = msgspec.json.decode(response.content, type=_Problem).detail
        except msgspec.DecodeError:
            if response.status_code == HTTP_STATUS[TooLarge]:
                return TooLarge(f"{self.url}: {TOO_LARGE_FOR_PROXY}")
            return Unreachable(f"{self.url} answered with HTTP status {response.status_code}")
        return _ERRORS.get(response.status_code, VmqError)(detail)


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
