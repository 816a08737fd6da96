"""The two ways to sign in: by a browser's redirects, and by a code for the command line.

The API keeps nothing between their steps. The browser or the command holds the secrets, so any
API process can take the next step, and a caller without a token makes it store nothing.
"""

from dataclasses import dataclass, field

from vmq.control.core.plane import ControlPlane
from vmq.control.sso import claims as meaning
from vmq.control.sso import identities
from vmq.control.sso.errors import OAuthError
from vmq.control.sso.provider import Provider, Tokens, connect
from vmq.model.errors import Forbidden, Invalid
from vmq.model.views.accounts import IssuedToken
from vmq.model.views.sso import DeviceAnswer, DeviceCode, SsoView
from vmq.settings.sso import Sso


@dataclass(frozen=True)
class Redirect:
    url: str
    state: str
    secrets: str = field(repr=False)
    """For the browser to keep until it comes back with that state."""


def describe(settings: Sso) -> SsoView:
    if not settings.is_on:
        return SsoView(enabled=False)
    return SsoView(enabled=True, label=settings.label, start_url=f"{settings.public_url}/sso/start")


def begin_in_browser(plane: ControlPlane) -> Redirect:
    state, nonce, verifier = (_random(plane) for _ in range(3))
    with connect(plane.settings.sso) as provider:
        url = provider.authorization_url(state, nonce, verifier)
    return Redirect(url, state, f"{nonce}.{verifier}")


def finish_in_browser(plane: ControlPlane, code: str, secrets: str) -> IssuedToken:
    nonce, verifier = _split(secrets)
    with connect(plane.settings.sso) as provider:
        claims = _claims(plane, provider, provider.redeem_code(code, verifier), nonce)
    return _sign_in(plane, claims)


def begin_on_device(plane: ControlPlane) -> DeviceCode:
    verifier = _random(plane)
    with connect(plane.settings.sso) as provider:
        grant = provider.authorize_device(verifier)
    return DeviceCode(
        url=grant.verification_uri_complete or grant.verification_uri,
        user_code=grant.user_code,
        device_code=f"{verifier}.{grant.device_code}",
        interval_s=grant.interval,
        expires_in_s=grant.expires_in,
    )


def poll_device(plane: ControlPlane, device_code: str) -> DeviceAnswer:
    verifier, code = _split(device_code)
    with connect(plane.settings.sso) as provider:
        try:
            tokens = provider.redeem_device_code(code, verifier)
        except OAuthError as error:
            if error.code not in ("authorization_pending", "slow_down"):
                raise
            return DeviceAnswer(slow_down=error.code == "slow_down")
        claims = _claims(plane, provider, tokens, None)
    return DeviceAnswer(session=_sign_in(plane, claims))


def _claims(
    plane: ControlPlane, provider: Provider, tokens: Tokens, nonce: str | None
) -> meaning.Claims:
    claims = provider.verify(tokens, nonce, plane.clock())
    if meaning.are_complete(plane.settings.sso, claims):
        return claims
    return meaning.merged(claims, provider.user_info(tokens, claims["sub"]))


def _sign_in(plane: ControlPlane, claims: meaning.Claims) -> IssuedToken:
    with plane.write() as tx:
        outcome = identities.sign_in(tx, claims)
    if isinstance(outcome, Forbidden):
        raise outcome
    return outcome


def _random(plane: ControlPlane) -> str:
    return plane.random.randbytes(32).hex()


def _split(pair: str) -> tuple[str, str]:
    first, _, second = pair.partition(".")
    if not (first and second):
        raise Invalid("that is not a code that this cluster gave out; start again")
    return first, second
