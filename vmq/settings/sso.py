"""The settings of single sign-on. `docs/login.md` explains them."""

from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr, model_validator

from vmq.model.names import check_name
from vmq.model.roles import Role
from vmq.model.units import HOUR_S
from vmq.settings.loading import AnyCase, Interval, Section


def is_encrypted_or_local(url: str) -> bool:
    parts = urlsplit(url)
    if parts.scheme != "http":
        return parts.scheme == "https" and bool(parts.hostname)
    try:
        return ip_address(parts.hostname or "").is_loopback
    except ValueError:
        return parts.hostname == "localhost"


def _check_url(url: str) -> str:
    if not is_encrypted_or_local(url) or any(mark in url for mark in "?# "):
        raise ValueError("write it like https://HOST/PATH; plain http will do only on loopback")
    return url


def _check_issuer(url: str) -> str:
    if "/.well-known/" in url:
        raise ValueError("leave out /.well-known/ and what follows it")
    return url


_Url = Annotated[str, AfterValidator(str.strip), AfterValidator(_check_url)]
_Folded = Annotated[str, AfterValidator(lambda text: text.strip().removeprefix("@").lower())]
_Project = Annotated[str, AfterValidator(lambda name: check_name("project", name))]


class Sso(Section):
    issuer: Annotated[_Url, AfterValidator(_check_issuer)] | None = None
    """With an issuer, people can sign in."""
    client_id: str = ""
    client_secret: SecretStr | None = None
    client_auth: Annotated[Literal["basic", "post"], AnyCase] = "basic"
    ca_file: Path | None = None
    public_url: Annotated[_Url, AfterValidator(lambda url: url.rstrip("/"))] = ""
    label: str = "single sign-on"
    scopes: tuple[str, ...] = ("profile", "email")
    email_domains: tuple[_Folded, ...] = ()
    trusted_name_claim: str | None = None
    reserved_names: tuple[_Folded, ...] = ()
    groups_claim: str = "groups"
    groups: dict[str, dict[_Project, Annotated[Role, AnyCase]]] = Field(default_factory=dict)
    """For each of the provider's groups, the role that it gives in each project."""
    session_s: Interval = Field(default=12 * HOUR_S, alias="session")

    @property
    def is_on(self) -> bool:
        return self.issuer is not None

    @property
    def redirect_uri(self) -> str:
        return f"{self.public_url}/sso/callback"

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not self.model_fields_set:
            return self
        for name, what in (
            ("issuer", "the provider's URL"),
            ("client_id", "the name under which the provider knows vmq"),
            ("public_url", "the URL at which browsers reach the dashboard"),
        ):
            if not getattr(self, name):
                raise ValueError(f"{name} is missing; give {what}")
        if not self.email_domains and not self.trusted_name_claim:
            raise ValueError(
                "nothing says where users' names come from; give email_domains, or as "
                "trusted_name_claim a claim that people cannot change themselves"
            )
        return self
