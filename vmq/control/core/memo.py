"""Remembers what was worked out from rows until they change, so that a pass reads only the news."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from vmq.scheduling.snapshot import Active, Holding, Host, Waiting


@dataclass(frozen=True)
class KnownHosts:
    stamps: tuple[str, ...] = ()
    hosts: tuple[Host, ...] = ()


@dataclass(frozen=True)
class KnownJobs:
    """The jobs that hold or want room, by id, as they were after one commit."""

    change: int | None = None
    """The highest `Job.change` then."""
    active: Mapping[int, Active] = field(default_factory=dict)
    holdings: Mapping[int, list[Holding]] = field(default_factory=dict)
    waiting: Mapping[int, Waiting] = field(default_factory=dict)
    unsteady: frozenset[int] = frozenset()
    """Those whose description depends on the time of asking."""


@dataclass
class Memos:
    """Threads share this, and so only ever replace a part as a whole."""

    hosts: KnownHosts = field(default_factory=KnownHosts)
    jobs: KnownJobs = field(default_factory=KnownJobs)
