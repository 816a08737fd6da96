"""Names that are safe for Maui. Its escaping is unreliable, so special characters are replaced."""

import re
from dataclasses import dataclass
from typing import Self

from vmq.wiki.errors import Code, WikiError

_MAX_WORD = 63
_UNSAFE = re.compile(r"[^A-Za-z0-9._-]")
_JOB_LABEL = re.compile(r"(?P<name>.+)\.(?P<id>[0-9]{1,18})")


def safe_word(text: str) -> str:
    """Never empty. A name that vmq accepts comes through unchanged."""
    return _UNSAFE.sub("_", text[:_MAX_WORD]) or "_"


@dataclass(frozen=True, slots=True)
class JobLabel:
    """`name.id`, by which Maui knows a job."""

    name: str
    id: int

    @classmethod
    def of(cls, name: str, job_id: int) -> Self:
        # Maui takes a record's state from wherever it first finds that word.
        word = safe_word(name).replace("STATE", "state")
        return cls(word[: _MAX_WORD - len(f".{job_id}")], job_id)

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (label := _JOB_LABEL.fullmatch(text)):
            raise WikiError(
                Code.MALFORMED, f"{safe_word(text)} is not a job's name and id, as web.17"
            )
        return cls(label["name"], int(label["id"]))

    def __str__(self) -> str:
        return f"{self.name}.{self.id}"
