"""The ways in which a request can fail. A message names the thing, the cause and the way out."""

from collections.abc import Iterator
from contextlib import contextmanager


class VmqError(Exception):
    """A failure whose message is fit to show to a person."""

    field: str | None = None
    """The field of the request that caused it, at which a form shows the message."""

    def __init__(self, *args: object, field: str | None = None) -> None:
        super().__init__(*args)
        self.field = field


class Invalid(VmqError, ValueError):
    """The request is malformed, whatever the state of the cluster."""


class BadLine(Invalid):
    """An error in a file. The code that opened the file adds its name."""

    def __init__(self, line: int, fault: str) -> None:
        super().__init__(f"line {line}: {fault}")


class TooLarge(VmqError):
    """The request is past a stated limit."""


class Refused(VmqError):
    """The request is well formed, but the state of the cluster forbids it."""


class NotFound(VmqError):
    """The thing named does not exist, or the caller may not see it."""


class Unauthenticated(VmqError):
    """The token is missing, unknown, expired or revoked."""


class Forbidden(VmqError):
    """The caller lacks the right."""


class Unreachable(VmqError):
    """A server that the request needs does not answer."""


class Busy(Unreachable):
    """The request was not taken, since too many others are under way. It may be sent again."""

    pause_s = 0.0
    """In a client: how long to wait before that."""


class StoreAway(Unreachable):
    """The API cannot use the store that holds files and output."""


@contextmanager
def concerning(field: str) -> Iterator[None]:
    """Blame this field for an error that names none."""
    try:
        yield
    except VmqError as error:
        error.field = error.field or field
        raise


HTTP_STATUS: dict[type[VmqError], int] = {
    Unauthenticated: 401,
    Forbidden: 403,
    NotFound: 404,
    Refused: 409,
    TooLarge: 413,
    Invalid: 422,
    Busy: 429,
    Unreachable: 503,
}

TOO_LARGE_FOR_PROXY = (
    "the request is too large for a proxy; raise its limit, which in nginx is client_max_body_size"
)
