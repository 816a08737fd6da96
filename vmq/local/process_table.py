"""The supervisor's record of its children, so that commands can find them even if it has died."""

import fcntl
from collections.abc import Collection
from dataclasses import dataclass
from typing import BinaryIO

from vmq.local.home import Home, load
from vmq.local.plan import Plan
from vmq.local.processes import Identity, kill_group, terminate
from vmq.model.errors import Refused

_INFRASTRUCTURE = ("redis", "libvirtd")
_GRACE_S = 5.0


@dataclass(frozen=True)
class ChildRecord:
    role: str
    name: str
    host: str | None
    process: Identity


@dataclass(frozen=True)
class ProcessTable:
    plan: Plan
    supervisor: Identity
    members: tuple[ChildRecord, ...]


def read_process_table(home: Home) -> ProcessTable | None:
    return load(home.process_table_file, ProcessTable)


def stop_children(members: Collection[ChildRecord]) -> None:
    """Stop the services first: without their broker they would spend the grace time retrying."""
    for is_infrastructure in (False, True):
        tier = [
            each.process for each in members if (each.role in _INFRASTRUCTURE) == is_infrastructure
        ]
        alive = [process for process in tier if process.is_alive()]
        terminate(alive, _GRACE_S)
        for process in alive:
            kill_group(process.pid)


def stop_orphans(home: Home) -> None:
    """Stop whatever a supervisor that was killed has left. Call it with the lock held."""
    if table := read_process_table(home):
        stop_children(table.members)
        home.process_table_file.unlink()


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
