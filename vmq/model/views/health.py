"""Whether things work, and what to do where they do not."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True, kw_only=True)
class Readiness:
    """All that a caller without a token can learn."""

    database: bool
    broker: bool
    scheduler: bool
    """Whether the control worker has ticked recently."""
    store: bool = True
    """Whether this API could use the store when it last tried, which the database records."""

    @property
    def is_ready(self) -> bool:
        return self.database and self.broker and self.scheduler and self.store


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    """Work goes on, but someone should look."""
    PROBLEM = "problem"


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    text: str
    remedy: str | None = None


def ok(check: str, text: str) -> Finding:
    return Finding(check, Level.OK, text)


def warning(check: str, text: str, remedy: str) -> Finding:
    return Finding(check, Level.WARNING, text, remedy)


def problem(check: str, text: str, remedy: str) -> Finding:
    return Finding(check, Level.PROBLEM, text, remedy)
