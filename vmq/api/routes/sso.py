"""Signing in through the provider, and who signs in as whom."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Annotated, ClassVar, TypeVar, TypeVarTuple

import anyio.to_thread
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import StringConstraints

from vmq.api.calls import ByAdmin, ByUser, Secret
from vmq.api.errors import describe_error
from vmq.api.routes.data import NoArguments
from vmq.api.turns import turn_of
from vmq.control.accounts import users
from vmq.control.core.plane import ControlPlane
from vmq.control.sso import flows, identities
from vmq.control.sso.errors import OAuthError
from vmq.model.errors import Refused, VmqError
from vmq.model.views.sso import DeviceAnswer, DeviceCode, IdentityView, SsoView
from vmq.settings.sso import Sso

router = APIRouter(tags=["single sign-on"])

_T = TypeVar("_T")
_Arguments = TypeVarTuple("_Arguments")
_TIME_TO_SIGN_IN_S = 15 * 60
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
}
_REFUSAL_PAGE = """<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>Not signed in · vmq</title>
<h1>You are not signed in</h1>
<p>{reason}.</p>
<p><a href="../">Back to vmq</a></p>
"""


@dataclass(frozen=True)
class Poll:
    __pydantic_config__: ClassVar = {"extra": "forbid"}

    device_code: Annotated[str, StringConstraints(max_length=8192)]


@dataclass(frozen=True)
class Link:
    __pydantic_config__: ClassVar = {"extra": "forbid"}

    subject: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255)]


@router.get("/v1/sso")
async def describe_sso(request: Request) -> SsoView:
    return flows.describe(_settings(request))


@router.post("/v1/sso/device")
async def begin_on_device(request: Request, _: NoArguments | None = None) -> DeviceCode:
    return await _with_provider(request, flows.begin_on_device)


@router.post("/v1/sso/device/token")
async def poll_device(request: Request, poll: Poll) -> DeviceAnswer:
    """Ask every `interval_s`, and 5 s less often after each `slow_down`."""
    return await _with_provider(request, flows.poll_device, poll.device_code)


@router.delete("/v1/sso/session", status_code=204)
def sign_out(call: ByUser, secret: Secret, _: NoArguments | None = None) -> None:
    """Revoke the token of this request, if a sign-in made it."""
    with call.write() as tx:
        identities.sign_out(tx, secret)


@router.get("/v1/identities")
def list_identities(call: ByAdmin) -> list[IdentityView]:
    with call.read() as tx:
        return identities.list_identities(tx)


@router.put("/v1/users/{user}/identity")
def link_user(call: ByAdmin, user: str, link: Link) -> IdentityView:
    with call.write() as tx:
        return identities.link(tx, users.find(tx, call.caller, user), link.subject)


@router.delete("/v1/users/{user}/identity", status_code=204)
def unlink_user(call: ByAdmin, user: str, _: NoArguments | None = None) -> None:
    with call.write() as tx:
        identities.unlink(tx, users.find(tx, call.caller, user))


@router.get("/sso/start", include_in_schema=False)
async def begin_in_browser(request: Request) -> Response:
    try:
        redirect = await _with_provider(request, flows.begin_in_browser)
    except VmqError as error:
        return _refusal_page(error)
    response = RedirectResponse(redirect.url, 303, _HEADERS)
    _set_cookie(request, response, redirect.state, redirect.secrets, _TIME_TO_SIGN_IN_S)
    return response


@router.get("/sso/callback", include_in_schema=False)
async def finish_in_browser(
    request: Request, state: str = "", code: str = "", error: str = "", error_description: str = ""
) -> Response:
    """The token follows a `#`, as in the link of `vmq dashboard`, and so is in no server's log."""
    if not (secrets := request.cookies.get(_cookie_name(request, state))):
        reason = "this sign-in is over, or was not started in this browser; start again"
        return _refusal_page(Refused(reason))
    try:
        if not code:
            raise OAuthError(error or "no code", error_description).explained()
        session = await _with_provider(request, flows.finish_in_browser, code, secrets)
    except VmqError as refusal:
        response = _refusal_page(refusal)
    else:
        url = f"{_settings(request).public_url}/#token={session.token}"
        response = RedirectResponse(url, 303, _HEADERS)
    _set_cookie(request, response, state, "", 0)
    return response


async def _with_provider(
    request: Request, step: Callable[[ControlPlane, *_Arguments], _T], *arguments: *_Arguments
) -> _T:
    """In threads of their own, so that a provider that hangs holds up no other request."""
    server = request.app.state.server
    turn_of(request).give_up()
    return await anyio.to_thread.run_sync(
        step, server.plane, *arguments, limiter=server.sign_in_threads
    )


def _settings(request: Request) -> Sso:
    settings: Sso = request.app.state.server.plane.settings.sso
    return settings


def _is_https(request: Request) -> bool:
    return _settings(request).public_url.lower().startswith("https:")


def _cookie_name(request: Request, state: str) -> str:
    """Each sign-in has its own, for several tabs. The prefix bars other hosts of the domain."""
    return f"{'__Host-' if _is_https(request) else ''}vmq-sso-{state}"


def _set_cookie(request: Request, response: Response, state: str, value: str, age_s: int) -> None:
    name = _cookie_name(request, state)
    response.set_cookie(name, value, age_s, secure=_is_https(request), httponly=True)


def _refusal_page(error: VmqError) -> Response:
    status, reason = describe_error(error)
    page = _REFUSAL_PAGE.format(reason=escape(reason[:1].upper() + reason[1:]))
    return HTMLResponse(page.encode(errors="replace"), status, _HEADERS)
