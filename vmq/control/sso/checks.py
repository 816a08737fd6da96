"""What `vmq doctor` says about single sign-on."""

from collections.abc import Iterator

from sqlalchemy import select

from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.sso.provider import connect
from vmq.model.errors import VmqError
from vmq.model.views.health import Finding, ok, problem, warning
from vmq.store.tables import Project


def check_provider(plane: ControlPlane) -> Iterator[Finding]:
    if plane.settings.sso.is_on:
        yield _provider(plane)


def _provider(plane: ControlPlane) -> Finding:
    """Asking for a device code, which nobody uses, also tries the client's secret and scopes."""
    settings = plane.settings.sso
    try:
        with connect(settings) as provider:
            provider.keys()
            if provider.description.device_authorization_endpoint is None:
                text = f"{settings.issuer} has no device flow, so `vmq login --sso` cannot work"
                return warning("sign-on", text, "turn it on at the provider")
            provider.authorize_device(plane.random.randbytes(32).hex())
    except VmqError as error:
        remedy = "see that the provider runs and lets vmq's client use the device flow; check [sso]"
        return problem("sign-on", str(error).partition("; ")[0], remedy)
    text = f"{settings.issuer} knows vmq, and must allow the redirect to {settings.redirect_uri}"
    return ok("sign-on", text)


def check_groups(tx: Transaction) -> Iterator[Finding]:
    named = {project for roles in tx.settings.sso.groups.values() for project in roles}
    if missing := sorted(named - set(tx.session.scalars(select(Project.name)))):
        text = f"sso.groups names projects that do not exist: {', '.join(missing)}"
        yield warning("sign-on groups", text, "add them with `vmq project add`, or correct it")
