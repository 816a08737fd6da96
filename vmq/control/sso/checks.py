"""What `vmq doctor` says about single sign-on."""

from collections.abc import Iterator

from sqlalchemy import select

from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.sso.errors import OAuthError
from vmq.control.sso.provider import Provider, connect
from vmq.model.errors import VmqError
from vmq.model.views.health import Finding, ok, problem, warning
from vmq.store.tables import Project

_BAD_CLIENT = ("invalid_client", "unauthorized_client", "HTTP status 401")


def check_provider(plane: ControlPlane) -> Iterator[Finding]:
    if plane.settings.sso.is_on:
        yield _provider(plane)


def _provider(plane: ControlPlane) -> Finding:
    settings = plane.settings.sso
    try:
        with connect(settings) as provider:
            provider.keys()
            obstacle = _try_device_flow(provider, plane.random.randbytes(32).hex())
    except VmqError as error:
        remedy = "see that the provider runs, and compare the settings under [sso] with its own"
        return problem("sign-on", str(error).partition("; ")[0], remedy)
    if obstacle:
        text = f"`vmq login --sso` cannot work: {obstacle}"
        return warning("sign-on", text, "at the provider, let vmq's client use the device flow")
    text = f"{settings.issuer} knows vmq, and must allow the redirect to {settings.redirect_uri}"
    return ok("sign-on", text)


def _try_device_flow(provider: Provider, verifier: str) -> str | None:
    """Say why it fails. Raise if the provider does not take vmq's client at all."""
    try:
        if provider.description.device_authorization_endpoint is None:
            obstacle = "the provider has no device flow"
        else:
            provider.authorize_device(verifier)  # nobody uses the code, and it expires
            return None
    except OAuthError as error:
        obstacle = f"the provider refuses it ({error})"
    try:
        provider.redeem_code(verifier, verifier)
    except OAuthError as error:  # a good client is told only that there is no such code
        if error.code in _BAD_CLIENT:
            raise
    return obstacle


def check_groups(tx: Transaction) -> Iterator[Finding]:
    named = {project for roles in tx.settings.sso.groups.values() for project in roles}
    if missing := sorted(named - set(tx.session.scalars(select(Project.name)))):
        text = f"sso.groups names projects that do not exist: {', '.join(missing)}"
        yield warning("sign-on", text, "add them with `vmq project add`, or correct it")
