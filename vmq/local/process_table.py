"""The supervisor's record of its children, by which others find them even after it has died."""

import fcntl
from collections.abc import Collection
from dataclasses import dataclass
from typing import BinaryIO

from vmq.local.home import Home, load
from vmq.local.plan import Plan
from vmq.local.processes import Identity, end, kill_group
from vmq.model.errors import Refused

_FOUNDATIONS = ("redis", "libvirtd")
_GRACE_S = 5.0


@dataclass(frozen=True)
class Member:
    role: str
    name: str
    host: str | None
    process: Identity


@dataclass(frozen=True)
class Roster:
    plan: Plan
    supervisor: Identity
    members: tuple[Member, ...]


def read_process_table(home: Home) -> Roster | None:
    return load(home.roster_file, Roster)


def dismiss(members: Collection[Member]) -> None:
    """Stop the services first: without their broker they would spend the grace time retrying."""
    for is_foundation in (False, True):
        tier = [each.process for each in members if (each.role in _FOUNDATIONS) == is_foundation]
        living = [process for process in tier if process.is_alive()]
        end(living, _GRACE_S)
        for process in living:
            kill_group(process.pid)


def dismiss_orphans(home: Home) -> None:
    """Stop whatever a supervisor that was killed has left. Call it with the lock held."""
    if roster := read_process_table(home):
        dismiss(roster.members)
        home.roster_file.unlink()


def take_lock(home: Home) -> BinaryIO:
    """The lock lasts while any process has the file open, and so cannot go stale."""
    file = home.lock_file.open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise Refused(
            f"a cluster is already up in {home.path}; see `vmq status`, or stop it with `vmq down`"
        ) from None
    return file
