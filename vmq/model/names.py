"""The one rule for the names of jobs, hosts, images, networks, projects and users."""

import re
from typing import NamedTuple

from vmq.model.errors import Invalid

MAX_NAME_LENGTH = 48
_NAME = re.compile(rf"[A-Za-z0-9][A-Za-z0-9._-]{{0,{MAX_NAME_LENGTH - 1}}}")


class Ref(NamedTuple):
    """`[PROJECT:][USER~]NAME`. A part is None if left out, and "" if only its mark is there."""

    project: str | None
    owner: str | None
    name: str

    @classmethod
    def parse(cls, text: str) -> "Ref":
        project, has_project, rest = text.rpartition(":")
        owner, has_owner, name = rest.rpartition("~")
        return cls(project if has_project else None, owner if has_owner else None, name)

    def __str__(self) -> str:
        project = "" if self.project is None else f"{self.project}:"
        return project + ("" if self.owner is None else f"{self.owner}~") + self.name


def check_name(kind: str, name: str) -> str:
    """Return the name if it is safe in a URL, a path and a protocol record, and is no id."""
    if not _NAME.fullmatch(name):
        raise Invalid(
            f"{name[:80]!r} is not a valid {kind} name; use up to {MAX_NAME_LENGTH} letters, "
            "digits, '.', '_' and '-', beginning with a letter or digit"
        )
    if kind == "job" and name.isdigit():
        raise Invalid(f"job name {name!r} would be taken for a job's id; add a letter")
    return name


def vm_name(job_name: str, index: int, count: int) -> str:
    return job_name if count == 1 else f"{job_name}-{index}"
