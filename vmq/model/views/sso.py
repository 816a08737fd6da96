"""Signing in through a provider."""

from dataclasses import dataclass, field
from datetime import datetime

from vmq.model.roles import Role
from vmq.model.views.accounts import IssuedToken


@dataclass(frozen=True, kw_only=True)
class SsoView:
    """All that a caller without a token can learn."""

    enabled: bool
    label: str | None = None
    start_url: str | None = None
    """Where a browser goes to sign in."""


@dataclass(frozen=True, kw_only=True)
class DeviceCode:
    """A sign-in that a person is to approve in a browser, perhaps on another machine."""

    url: str
    user_code: str
    """What they type there, or compare with what is shown."""
    device_code: str = field(repr=False)
    """The secret with which to ask for the outcome."""
    interval_s: float
    expires_in_s: float


@dataclass(frozen=True, kw_only=True)
class DeviceAnswer:
    session: IssuedToken | None = None
    """None until the person has approved."""
    slow_down: bool = False


@dataclass(frozen=True, kw_only=True)
class IdentityView:
    """Who signs in as a user."""

    user: str
    issuer: str
    subject: str
    signed_in_at: datetime | None
    roles: dict[str, Role] = field(default_factory=dict, hash=False)
    """Those that the user has only through their groups."""
