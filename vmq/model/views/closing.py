"""What is left of a project that is to be closed."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True, kw_only=True)
class ClosingOptions:
    __pydantic_config__: ClassVar = {"extra": "forbid"}

    keep_users: bool = False
    """Whether even those who are in no other project keep their accounts."""


@dataclass(frozen=True, kw_only=True)
class ClosingItem:
    kind: str
    count: int
    fate: str
    """What becomes of them, in a few words."""
    names: tuple[str, ...]
    """Of the first few."""


@dataclass(frozen=True, kw_only=True)
class ClosingView:
    project: str
    items: tuple[ClosingItem, ...] = ()
    closed: bool = False
    obstacle: str | None = None
    """Set if the rest cannot go until someone acts."""
