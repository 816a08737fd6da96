"""What a process keeps of its last snapshot, so that the next reads only what has changed."""

from dataclasses import dataclass, field

from vmq.scheduling.snapshot import Active, Holding, Host, Indexed, Waiting


@dataclass(frozen=True)
class CachedHosts:
    stamps: tuple[str, ...] = ()
    hosts: tuple[Host, ...] = ()


@dataclass(frozen=True)
class CachedJobs:
    """The jobs that hold or want room, by id, as they were after one commit."""

    epoch: int | None = None
    """The cluster's. A restore raises it, and takes the changes' numbers back."""
    change: int = 0
    """The highest `Job.change` then."""
    active: Indexed[Active] = field(default_factory=Indexed)
    holdings: Indexed[Holding] = field(default_factory=Indexed)
    waiting: Indexed[Waiting] = field(default_factory=Indexed)
    unsettled: frozenset[int] = frozenset()
    """The jobs to read again in any case: their description depends on the time, or has changes
    that were not yet committed."""
