"""Turns every failure into a status and one line, as `{"detail": "..."}`.

If one field of the request is to blame, `field` names it.
"""

import errno
import logging
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from vmq.messaging.log_throttle import once_a_minute
from vmq.messaging.retry_after import RETRY_AFTER_S
from vmq.messaging.transfers import STORE_AWAY_HEADER
from vmq.model.errors import HTTP_STATUS, Busy, Invalid, StoreAway, Unreachable, VmqError
from vmq.store.database import DatabaseAway, DatabaseFull

log = once_a_minute(logging.getLogger(__name__))

_HEADERS: dict[int, dict[str, str]] = {
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    HTTPStatus.TOO_MANY_REQUESTS: {"Retry-After": str(RETRY_AFTER_S)},
}


def add_error_handlers(app: FastAPI) -> None:
    for kind in (VmqError, RequestValidationError, UnicodeError, ClientDisconnect, OSError):
        app.add_exception_handler(kind, respond)
    app.add_exception_handler(Exception, respond)  # after which Starlette logs the traceback


async def respond(_: Request, error: Exception) -> JSONResponse:
    status, detail = describe_error(error)
    headers = _HEADERS.get(status)
    if isinstance(error, DatabaseAway) and not isinstance(error, DatabaseFull):
        headers = {"Retry-After": "1"}
    if isinstance(error, StoreAway):
        headers = {STORE_AWAY_HEADER: "true"}
    body = {"detail": detail.encode(errors="replace").decode()}
    if field := _field_of(error):
        body["field"] = field
    return JSONResponse(body, status, headers)


def _field_of(error: Exception) -> str | None:
    if isinstance(error, RequestValidationError):
        error = error.errors()[0].get("ctx", {}).get("error")
    return error.field if isinstance(error, VmqError) else None


def describe_error(error: Exception) -> tuple[int, str]:
    match error:
        case DatabaseAway() | StoreAway():
            log.warning("%s", error)
            return _outage(error)
        case Busy():
            log.warning("refused a request: %s", error)
            return HTTP_STATUS[Busy], str(error)
        case VmqError():
            return HTTP_STATUS.get(type(error), HTTPStatus.CONFLICT), str(error)
        case RequestValidationError():
            return HTTP_STATUS[Invalid], _first_error(error)
        case UnicodeError():
            return HTTP_STATUS[Invalid], "the request holds text that is not UTF-8"
        case ClientDisconnect():
            return HTTPStatus.BAD_REQUEST, "the request was cut off"
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return _full_disk("the API's data_dir")
        case OSError():
            log.error("cannot use the data_dir", exc_info=error)
            return HTTPStatus.INTERNAL_SERVER_ERROR, f"the API cannot use a file: {error.strerror}"
    return HTTPStatus.INTERNAL_SERVER_ERROR, "a fault in vmq; see the API's log"


def _outage(error: DatabaseAway | StoreAway) -> tuple[int, str]:
    """The error itself names servers, which is not for every caller."""
    if isinstance(error, DatabaseFull):
        return _full_disk("the cluster's database")
    if isinstance(error, DatabaseAway):
        return HTTP_STATUS[Unreachable], "the API cannot use the database; see its log"
    advice = "try again later; `vmq doctor` tells admins why"
    return HTTP_STATUS[Unreachable], f"the API cannot use its store of files; {advice}"


def _full_disk(of: str) -> tuple[int, str]:
    advice = "an admin must make room, and `vmq doctor` tells them where"
    return HTTPStatus.INSUFFICIENT_STORAGE, f"the disk of {of} is full; {advice}"


def _first_error(error: RequestValidationError) -> str:
    """The message leaves out the invalid value, which may be user data."""
    first = error.errors()[0]
    if isinstance(cause := first.get("ctx", {}).get("error"), Invalid):
        return str(cause)
    place = ".".join(map(str, first["loc"][1:])) or "the body"
    return f"{place[:80]}: {first['msg']}"
