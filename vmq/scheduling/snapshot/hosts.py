"""The planner's view of a host, and of its maintenance."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from vmq.model.hosts import Trait
from vmq.model.resources import Resources


@dataclass(frozen=True, slots=True, kw_only=True)
class Host:
    name: str
    size: Resources
    """What may be allocated: overcommit applied, and what vmq does not manage subtracted."""
    working: bool = True
    """False while it is down, draining or incompatible: it keeps its jobs and takes no more."""
    unavailable: str = ""
    """Why it is not working, in words that follow its name, such as "is down"."""
    reachable: bool = True
    """False while it is down, so that the disks on it cannot be moved either."""
    arch: str = "x86_64"
    traits: Mapping[str, Trait] = field(default_factory=dict)
    """Labels and capabilities, for `--where`."""
    features: frozenset[str] = frozenset()
    """What a job may need, such as `bridge br0` or `CPU model qemu64`."""
    cpu_features: frozenset[str] = frozenset()
    projects: frozenset[str] = frozenset()
    """If not empty, the host is dedicated to these projects."""
    images: frozenset[str] = frozenset()
    """What it has cached: images, jobs' data and templates."""
    set_aside: frozenset[str] = frozenset()
    """The kinds of device of which it has some that cannot be used, and so are not in `size`."""
    save_mib_s: float = 50.0
    restore_mib_s: float = 50.0
    usable_disk_mib: float = math.inf
    """How much more can really be written there, whatever is booked."""


@dataclass(frozen=True, slots=True)
class Maintenance:
    host: str
    start: float
    end: float


def maintenance_ends(booked: Iterable[Maintenance], now: float) -> dict[str, float]:
    """For each host that is in maintenance now, when that and any that follows on is over."""
    ends: dict[str, float] = {}
    for work in sorted(booked, key=lambda work: work.start):
        if work.start <= ends.get(work.host, now) < work.end:
            ends[work.host] = work.end
    return ends
