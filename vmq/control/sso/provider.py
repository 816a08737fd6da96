"""The requests to the provider, and the check of what it says.

Its description and keys are read anew for each use, so a change of either takes effect at once.
"""

import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import httpx2
import msgspec
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import OAuth2Client
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry

from vmq.control.sso.claims import Claims
from vmq.control.sso.errors import OAuthError, bad_id_token, unusable
from vmq.model.errors import Forbidden, Refused
from vmq.settings.sso import Sso, is_encrypted_or_local

Tokens = Mapping[str, Any]
"""The answer of the token endpoint."""

_TIMEOUT_S = 10.0
_CLOCK_SKEW_S = 120
_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
_SIGNATURES = JWSRegistry(
    algorithms=[f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)],
    strict_check_header=False,
)


class Description(msgspec.Struct, frozen=True):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    device_authorization_endpoint: str | None = None


class DeviceGrant(msgspec.Struct, frozen=True):
    device_code: str
    user_code: str
    verification_uri: str
    expires_in: float
    verification_uri_complete: str | None = None
    interval: float = 5.0


class Provider:
    def __init__(self, settings: Sso, http: OAuth2Client) -> None:
        self._settings, self._http = settings, http
        url = f"{str(settings.issuer).rstrip('/')}/.well-known/openid-configuration"
        self.description = msgspec.convert(self._get(url), Description)
        if self.description.issuer != settings.issuer:
            raise Refused(
                f"the sign-on provider calls itself {self.description.issuer[:200]}, and not "
                f"{settings.issuer}; an admin must correct sso.issuer"
            )
        for endpoint in filter(None, msgspec.structs.astuple(self.description)):
            if not is_encrypted_or_local(endpoint):
                raise Refused(f"the sign-on provider names {endpoint[:200]}, which is not https")

    def authorization_url(self, state: str, nonce: str, verifier: str) -> str:
        endpoint = self.description.authorization_endpoint
        return self._http.create_authorization_url(endpoint, state, verifier, nonce=nonce)[0]

    def redeem_code(self, code: str, verifier: str) -> Tokens:
        return self._redeem("authorization_code", code=code, code_verifier=verifier)

    def authorize_device(self, verifier: str) -> DeviceGrant:
        """PKCE is optional here, but a provider that demands it of a client does so everywhere."""
        if (endpoint := self.description.device_authorization_endpoint) is None:
            raise Refused(
                "the sign-on provider has no device flow; sign in to the dashboard, or ask an "
                "admin for a token"
            )
        form = {
            "scope": self._http.scope,
            "code_challenge": create_s256_code_challenge(verifier),
            "code_challenge_method": "S256",
        }
        method = self._http.token_endpoint_auth_method
        if method == "client_secret_basic":  # the other methods add it themselves
            form["client_id"] = self._settings.client_id
        auth: Any = self._http.client_auth(method)
        response = _checked(self._http.post(endpoint, data=form, auth=auth))
        return msgspec.json.decode(response.content, type=DeviceGrant, strict=False)

    def redeem_device_code(self, code: str, verifier: str) -> Tokens:
        return self._redeem(_DEVICE_GRANT, device_code=code, code_verifier=verifier)

    def keys(self) -> KeySet:
        keys = self._get(self.description.jwks_uri).get("keys")
        return KeySet.import_key_set({"keys": msgspec.convert(keys, list[dict[str, Any]])})

    def verify(self, tokens: Tokens, nonce: str | None, now: float) -> Claims:
        """The claims of the ID token, if it is the provider's, for vmq and for this sign-in."""
        if not isinstance(tokens.get("id_token"), str):
            raise Refused("the sign-on provider gave no ID token; let vmq use the scope openid")
        keys = self.keys()
        expected = {
            "nonce": nonce,
            "client_id": self._settings.client_id,
            "access_token": tokens.get("access_token"),
        }
        try:
            token = jwt.decode(tokens["id_token"], keys, registry=_SIGNATURES)
            claims = CodeIDToken(
                token.claims,
                token.header,
                {"iss": {"value": self.description.issuer}, "sub": {"essential": True}},
                expected,
            )
            claims.validate(int(now), _CLOCK_SKEW_S)
        except JoseError as error:
            raise bad_id_token(error) from None
        return claims

    def user_info(self, tokens: Tokens, subject: str) -> Claims:
        """Many providers give a person's address and groups only here."""
        if self.description.userinfo_endpoint is None:
            return {}
        bearer = {"Authorization": f"Bearer {tokens.get('access_token')}"}
        claims = self._get(self.description.userinfo_endpoint, bearer)
        if claims.get("sub") != subject:
            raise Forbidden("the provider's user info is refused: it is about another person")
        return claims

    def _redeem(self, grant_type: str, **form: Any) -> Tokens:
        endpoint = self.description.token_endpoint
        return self._http.fetch_token(endpoint, grant_type=grant_type, **form)

    def _get(self, url: str, headers: Mapping[str, str] | None = None) -> Claims:
        response = self._http.request("GET", url, withhold_token=True, headers=headers)
        return msgspec.json.decode(response.raise_for_status().content, type=dict[str, Any])


@contextmanager
def connect(settings: Sso) -> Iterator[Provider]:
    """Whatever goes wrong with the provider in the block leaves it as a `VmqError`."""
    if settings.issuer is None:
        raise Refused("this cluster has no single sign-on; ask an admin for a token")
    secret = settings.client_secret and settings.client_secret.get_secret_value()
    is_plain = settings.issuer.lower().startswith("http:")
    http = OAuth2Client(
        settings.client_id,
        secret,
        f"client_secret_{settings.client_auth}" if secret else "none",
        scope=" ".join(dict.fromkeys(("openid", *settings.scopes))),
        redirect_uri=settings.redirect_uri,
        code_challenge_method="S256",
        timeout=_TIMEOUT_S,
        verify=_trusting(settings.ca_file),
        trust_env=not is_plain,
    )
    http.register_compliance_hook("access_token_response", _checked)
    try:
        with http:
            yield Provider(settings, http)
    except OAuthError as error:
        raise error.explained() from None
    except httpx2.HTTPStatusError as error:
        cause = f"HTTP status {error.response.status_code} for {error.request.url.path}"
        raise unusable(settings.issuer, cause) from None
    except httpx2.HTTPError as error:
        raise unusable(settings.issuer, str(error) or type(error).__name__) from None
    except (msgspec.DecodeError, AuthlibBaseError, JoseError, httpx2.InvalidURL) as error:
        raise unusable(settings.issuer, f"its answer is not OpenID Connect: {error}") from None


def _checked(response: httpx2.Response) -> httpx2.Response:
    """Raise unless it is a success, with a JSON object."""
    if response.is_client_error:
        raise OAuthError.of(response)
    msgspec.json.decode(response.raise_for_status().content, type=dict)
    return response


@cache
def _trusting(ca_file: Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise Refused(f"the API cannot use sso.ca_file: {error.strerror}") from None
