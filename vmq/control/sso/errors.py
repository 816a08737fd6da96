"""Puts into words what goes wrong with the provider."""

import logging
from typing import Self

import httpx2
import msgspec
from joserfc.errors import ClaimError, ExpiredTokenError, JoseError

from vmq.messaging.log_throttle import once_a_minute
from vmq.model.errors import Forbidden, Refused, Unreachable

log = once_a_minute(logging.getLogger(__name__))

_WRONG_CLAIMS = {
    "aud": "it is meant for another client",
    "azp": "it is meant for another client",
    "iss": "it is from another issuer",
    "nonce": "it belongs to another sign-in",
    "iat": "it is from the future, so a clock is wrong",
}


class _Body(msgspec.Struct):
    error: str
    error_description: str | None = None


class OAuthError(Exception):
    """The provider's refusal, with its code, such as `access_denied`."""

    def __init__(self, code: str, description: str | None = None) -> None:
        super().__init__(f"{code[:80]}: {description[:200]}" if description else code[:80])
        self.code = code

    @classmethod
    def of(cls, response: httpx2.Response) -> Self:
        try:
            body = msgspec.json.decode(response.content, type=_Body)
        except msgspec.DecodeError:
            return cls(f"HTTP status {response.status_code}")
        return cls(body.error, body.error_description)

    def explained(self) -> Forbidden | Refused:
        match self.code:
            case "access_denied":
                return Forbidden(f"the sign-in was denied at the provider ({self})")
            case "expired_token":
                return Refused("the code expired before the sign-in was approved; start again")
            case "invalid_grant":
                return Refused(f"the provider no longer takes the code ({self}); start again")
        return Refused(
            f"the sign-on provider refused the request ({self}); start again, and if that fails, "
            "an admin must compare the settings under [sso] with the provider's"
        )


def bad_id_token(error: JoseError) -> Forbidden:
    if isinstance(error, ExpiredTokenError):
        fault = "it has expired, so a clock may be wrong"
    elif isinstance(error, ClaimError):
        fault = _WRONG_CLAIMS.get(error.claim, f"its claim {error.claim} is wrong or missing")
    else:
        fault = f"it is not signed with one of the provider's keys ({error.error})"
    log.warning("refused an ID token: %s", fault)
    return Forbidden(f"the provider's ID token is refused: {fault}")


def unusable(issuer: str, cause: str) -> Unreachable:
    problem = f"cannot use the sign-on provider at {issuer} ({cause})"
    log.warning("%s", problem)
    return Unreachable(f"{problem}; try again later, or use a token")
