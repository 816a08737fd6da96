"""Standing reservations."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class ReservationView:
    name: str
    project: str
    user: str
    """Who booked it."""
    count: int
    cpus: int
    memory_mib: int
    """Like `cpus`, of one seat."""
    time_s: float
    every_s: float | None
    time_zone: str
    where: str | None
    starts: tuple[datetime, ...]
    """Of the occurrences that are not over. Each lasts `time_s`."""
    skipped: tuple[datetime, ...]
    is_open: bool
    """Whether the first of `starts` is under way."""
    hosts: dict[str, int] = field(hash=False)
    """How many seats each has."""
    usable_seats: int
    """Those on hosts that take jobs."""
    jobs: int
    """How many jobs that have not ended name it."""
