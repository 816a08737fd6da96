"""A VM's snapshots."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class SnapshotState(StrEnum):
    TAKING = "taking"
    READY = "ready"
    REMOVING = "removing"
    INCOMPLETE = "incomplete"
    """Taking or removing it was cut short. It counts against the quota until it is removed."""


@dataclass(frozen=True, kw_only=True)
class SnapshotView:
    name: str
    state: SnapshotState
    user: str
    taken_at: datetime | None
    size_mib: int
    is_clean: bool
    """The guest had powered itself off. Otherwise the disks are as after a power cut."""
