"""Datasets and caches, as the API shows them."""

from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar


@dataclass(frozen=True, kw_only=True)
class DatasetOptions:
    __pydantic_config__: ClassVar = {"extra": "forbid"}

    project: str | None = None
    """By default, the caller's first."""
    shared: bool = False
    """It belongs to no project, and all may use it. Only admins may add such a one."""
    size_bytes: int = 0
    """Of the tar, if it is known, so that one that is too large is refused before it is sent."""


@dataclass(frozen=True, kw_only=True)
class DatasetView:
    name: str
    project: str | None
    """Null for a shared one."""
    user: str
    """Who added it."""
    sha256: str
    """Of its file system, which depends only on its files' names, content and modes."""
    size_bytes: int
    files: int
    added_at: datetime
    owner: str | None = None
    """The member of an isolated project whose own it is."""


@dataclass(frozen=True, kw_only=True)
class CacheView:
    key: str
    project: str
    size_bytes: int
    job: int
    """The job that saved it."""
    saved_at: datetime
    expires_at: datetime
    """Unless a job uses it before then."""
    owner: str | None = None
    """The user whose own it is, in an isolated project."""


@dataclass(frozen=True)
class FolderDigest:
    """Of a tar that is about to be uploaded for a command."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}

    sha256: str | None
    """Null asks only whether the size is within the limit, before the time goes into hashing."""
    size_bytes: int
    project: str | None = None
    """Whose storage it counts against. By default, the caller's first."""


@dataclass(frozen=True, kw_only=True)
class PlannedImage:
    """An image that is about to be uploaded."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}

    project: str | None = None
    size_bytes: int
