"""What a process keeps of its last snapshot, so that the next reads only what has changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from vmq.scheduling.snapshot import Active, Holding, Host, Waiting


@dataclass(frozen=True)
class CachedHosts:
    stamps: tuple[str, ...] = ()
    hosts: tuple[Host, ...] = ()


@dataclass(frozen=True)
class CachedJobs:
    """The jobs that hold or want room, by id, as they were after one commit."""

    change: int | None = None
    """The highest `Job.change` then."""
    active: Mapping[int, Active] = field(default_factory=dict)
    holdings: Mapping[int, list[Holding]] = field(default_factory=dict)
    waiting: Mapping[int, Waiting] = field(default_factory=dict)
    time_dependent: frozenset[int] = frozenset()
    """The jobs whose description depends on the time, and which are therefore read each time."""
