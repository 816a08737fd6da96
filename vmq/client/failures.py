"""vmq's own errors for whatever goes wrong with one request to one address."""

from http import HTTPStatus

import httpx2
import msgspec

from vmq.client.retry import ConnectionFailed, NoAnswer, Unconfirmed, UntrustedCertificate
from vmq.messaging import retry_after
from vmq.messaging.transfers import STORE_AWAY_HEADER
from vmq.model.errors import (
    HTTP_STATUS,
    TOO_LARGE_FOR_PROXY,
    Busy,
    StoreAway,
    TooLarge,
    Unreachable,
    VmqError,
)

_ERRORS = {status: error for error, status in HTTP_STATUS.items()}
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


def failure_of(url: str, method: str, error: httpx2.HTTPError) -> ConnectionFailed:
    cause = str(error).rstrip(".") or type(error).__name__
    if not isinstance(error, _BEFORE_SENDING):
        return _no_answer(url, method, cause)
    kind = UntrustedCertificate if "CERTIFICATE_VERIFY_FAILED" in cause else ConnectionFailed
    return kind(f"cannot reach the cluster at {url} ({cause})")


def is_outage(response: httpx2.Response) -> bool:
    """Whether a proxy lacks its API, or an API its database. Other 503s are about one request."""
    if response.status_code == HTTPStatus.SERVICE_UNAVAILABLE:
        is_from_api = response.headers.get("Content-Type") == "application/json"
        return not is_from_api or "Retry-After" in response.headers
    return response.status_code in _LOST_BY_PROXY


def error_of(url: str, response: httpx2.Response) -> VmqError:
    status, method = response.status_code, response.request.method
    try:
        detail = msgspec.json.decode(response.content, type=_Problem).detail
    except msgspec.DecodeError:
        detail = None
    if status in _LOST_BY_PROXY or (detail is None and is_outage(response)):
        return _no_answer(url, method, f"a proxy gave HTTP status {status}")
    if status == HTTP_STATUS[Busy]:
        refusal = Busy(detail or f"a proxy at {url} has too many requests; try again")
        refusal.pause_s = retry_after.pause_s(response.headers)
        return refusal
    if detail is not None:
        if STORE_AWAY_HEADER in response.headers:
            return StoreAway(detail)
        if is_outage(response) and method != "GET":  # the database may have gone at the commit
            return Unconfirmed(detail)
        return _ERRORS.get(status, VmqError)(detail)
    if status == HTTP_STATUS[TooLarge]:
        return TooLarge(f"{url}: {TOO_LARGE_FOR_PROXY}")
    if status == HTTPStatus.INTERNAL_SERVER_ERROR:  # as from an API that was stopped meanwhile
        return _no_answer(url, method, f"it gave HTTP status {status}")
    return Unreachable(f"{url} answered with HTTP status {status}")


def _no_answer(url: str, method: str, cause: str) -> NoAnswer:
    kind = NoAnswer if method == "GET" else Unconfirmed
    return kind(f"the cluster at {url} did not answer ({cause})")
