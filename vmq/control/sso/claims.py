"""What the provider's claims mean here: a user's name, and roles in projects."""

from collections.abc import Mapping
from typing import Any

from vmq.model.errors import Forbidden, Invalid
from vmq.model.names import check_name
from vmq.model.roles import Role, highest
from vmq.settings.sso import Sso

Claims = Mapping[str, Any]

_ADDRESS = ["email", "email_verified"]


def are_complete(settings: Sso, claims: Claims) -> bool:
    needed = [settings.trusted_name_claim] if settings.trusted_name_claim else _ADDRESS
    needed = [*needed, settings.groups_claim] if settings.groups else needed
    return all(_find(claims, name) is not None for name in needed)


def merged(token: Claims, user_info: Claims) -> Claims:
    """That one address is verified says nothing of another."""
    is_same = user_info.get("email", token.get("email")) == token.get("email")
    return {**token, **({} if is_same else {"email_verified": None}), **user_info}


def user_name(settings: Sso, claims: Claims) -> str:
    """It comes only from what a person cannot choose, since it decides whose account they get."""
    claim = settings.trusted_name_claim or "email"
    value = _find(claims, claim)
    if not isinstance(value, str):
        raise Forbidden(f"the provider did not give your {claim}, from which your name comes")
    name, at, domain = value.partition("@")
    if settings.trusted_name_claim is None and claims.get("email_verified") not in (True, "true"):
        raise Forbidden(f"the provider has not verified your address {value[:80]}")
    is_address = at or settings.trusted_name_claim is None
    if is_address and domain.lower() not in settings.email_domains:
        raise Forbidden(f"{value[:80]} is in none of the domains in sso.email_domains")
    try:
        return check_name("user", name).lower()
    except Invalid:
        raise Forbidden(f"your {claim}, {value[:80]}, makes no valid name for a user") from None


def roles(settings: Sso, claims: Claims) -> dict[str, Role]:
    """The highest that their groups give in each project, in the order of the settings."""
    value = _find(claims, settings.groups_claim)
    groups = value if isinstance(value, list) else [value]
    found: dict[str, Role] = {}
    for group, given in settings.groups.items():
        if group in groups:
            found |= {project: highest(role, found.get(project)) for project, role in given.items()}
    return found


def _find(claims: Claims, name: str) -> object:
    """Dots lead into objects, unless a claim has the whole name, as one named by a URL does."""
    if name in claims:
        return claims[name]
    first, _, rest = name.partition(".")
    inner = claims.get(first)
    return _find(inner, rest) if rest and isinstance(inner, dict) else None
