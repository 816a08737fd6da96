"""The ways in which a request can fail. A message names the thing, the cause and the way out."""


class VmqError(Exception):
    """A failure whose message is fit to show to a person."""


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


HTTP_STATUS: dict[type[VmqError], int] = {
    Unauthenticated: 401,
    Forbidden: 403,
    NotFound: 404,
    Refused: 409,
    TooLarge: 413,
    Invalid: 422,
    Unreachable: 503,
}

TOO_LARGE_FOR_PROXY = (
    "the request is too large for a proxy; raise its limit, which in nginx is client_max_body_size"
)
