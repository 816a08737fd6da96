"""The six requests that Maui sends."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from vmq.wiki.errors import Code, WikiError
from vmq.wiki.names import JobLabel, safe_word

_QUERY = re.compile(r"(?P<time>[0-9]{1,11}):(?P<names>.+)")


@dataclass(frozen=True, slots=True)
class Query:
    changed_since: datetime
    names: frozenset[str] | None
    """None for all."""

    def selects(self, name: str, changed_at: datetime) -> bool:
        return changed_at >= self.changed_since and (self.names is None or name in self.names)


@dataclass(frozen=True, slots=True)
class GetNodes:
    query: Query


@dataclass(frozen=True, slots=True)
class GetJobs:
    query: Query


@dataclass(frozen=True, slots=True)
class StartJob:
    job: JobLabel
    hosts: tuple[str, ...]
    """One for each VM, so a host may come several times."""


class CancelCause(StrEnum):
    ADMIN = "ADMIN"
    WALLCLOCK = "WALLCLOCK"


@dataclass(frozen=True, slots=True)
class CancelJob:
    job: JobLabel
    cause: CancelCause


@dataclass(frozen=True, slots=True)
class SuspendJob:
    job: JobLabel


@dataclass(frozen=True, slots=True)
class ResumeJob:
    job: JobLabel


Request = GetNodes | GetJobs | StartJob | CancelJob | SuspendJob | ResumeJob


def parse_request(data: str) -> Request:
    """Words that a command does not need are ignored, since later dialects add some."""
    words = {name: value for name, _, value in (word.partition("=") for word in data.split())}
    match _required(words, "CMD"):
        case "GETNODES":
            return GetNodes(_query(words))
        case "GETJOBS":
            return GetJobs(_query(words))
        case "STARTJOB":
            return StartJob(_job(words), _names(_required(words, "TASKLIST")))
        case "CANCELJOB":
            return CancelJob(_job(words), _cause(words))
        case "SUSPENDJOB":
            return SuspendJob(_job(words))
        case "RESUMEJOB":
            return ResumeJob(_job(words))
        case command:
            raise WikiError(Code.UNKNOWN_COMMAND, f"there is no command {safe_word(command)}")


def _required(words: Mapping[str, str], name: str) -> str:
    if not (value := words.get(name)):
        raise WikiError(Code.MALFORMED, f"the request lacks {name}")
    return value


def _job(words: Mapping[str, str]) -> JobLabel:
    return JobLabel.parse(_required(words, "ARG"))


def _query(words: Mapping[str, str]) -> Query:
    if not (query := _QUERY.fullmatch(_required(words, "ARG"))):
        raise WikiError(Code.MALFORMED, "a query's ARG must be a Unix time, then ALL or names")
    names = None if query["names"] == "ALL" else frozenset(_names(query["names"]))
    return Query(datetime.fromtimestamp(int(query["time"]), UTC), names)


def _names(text: str) -> tuple[str, ...]:
    names = tuple(text.split(":"))
    if not all(names):
        raise WikiError(Code.MALFORMED, "a list has an empty name in it")
    return names


def _cause(words: Mapping[str, str]) -> CancelCause:
    try:
        return CancelCause(words.get("TYPE", CancelCause.ADMIN))
    except ValueError:
        raise WikiError(Code.MALFORMED, "TYPE must be ADMIN or WALLCLOCK") from None
