"""Other clusters to which this one may hand jobs, and what clusters tell each other."""

import math
import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import ClassVar

from vmq.model.addresses import split_urls
from vmq.model.errors import Invalid
from vmq.model.views.cluster import Amounts
from vmq.model.vms import ImageRef

_URL = re.compile(r"https?://[A-Za-z0-9._:\[\]-]{1,260}(/[A-Za-z0-9._~/-]{0,200})?", re.IGNORECASE)
_TOKEN = re.compile(r"[!-~]{1,500}")
_MAX_WEIGHT = 1e9


class ZoneState(StrEnum):
    ONLINE = "online"
    OFFLINE = "offline"


@dataclass(frozen=True)
class Range:
    min: int
    max: int


@dataclass(frozen=True, kw_only=True)
class Summary:
    """Totals and ranges over a cluster's hosts that are up."""

    cluster_id: str
    user: str
    """The caller's user name in that cluster."""
    hosts: int
    capabilities: dict[str, Range]
    """For each size or resource, the least and the most that one host has."""
    archs: tuple[str, ...]
    accels: tuple[str, ...]
    free: Amounts
    below: tuple[str, ...]
    """The ids of the cluster's zones, of their zones, and so on."""


@dataclass(frozen=True, kw_only=True)
class ZoneView:
    name: str
    url: str
    cluster_id: str
    state: ZoneState
    weight_offset: float
    weight_scale: float
    failures: int
    """How many polls in a row have failed."""
    last_error: str | None
    last_error_at: datetime | None
    seen_at: datetime
    jobs: int
    """How many of the jobs that it was given have not ended."""
    summary: Summary | None
    """Null while the zone is offline."""


@dataclass(frozen=True, kw_only=True)
class ZoneChange:
    """A field that is left out is not changed. A new zone needs a URL and a token."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}  # so that the API rejects a misspelt field

    url: str | None = None
    token: str | None = field(default=None, repr=False)
    ca_file: str | None = None
    """A path on the machines of this cluster's control plane."""
    weight_offset: float | None = None
    weight_scale: float | None = None

    def __post_init__(self) -> None:
        # Neither is quoted back, since either may hold a secret.
        if self.url is not None and not all(map(_URL.fullmatch, split_urls(self.url))):
            raise Invalid("a zone's URL must be like https://host:8642, with no login or query")
        if self.token is not None and not _TOKEN.fullmatch(self.token):
            raise Invalid("a zone's token must be one word, as `vmq user add` prints it")
        for name, value, low in (
            ("offset", self.weight_offset, -_MAX_WEIGHT),
            ("scale", self.weight_scale, 0),
        ):
            if value is not None and (math.isnan(value) or not low <= value <= _MAX_WEIGHT):
                raise Invalid(f"a zone's weight {name} must be from {low:g} to 1e9, not {value}")


@dataclass(frozen=True, kw_only=True)
class Offer:
    """What a cluster would do with a job, and what it knows of the job's image."""

    cost: float
    """From 0, for idle hosts, to 1 if the job has to wait."""
    estimated_start: datetime | None
    image: ImageRef
    arch: str
    memory_mib: int
    disk_mib: int
    """The sizes of one VM, with the image's defaults filled in."""
