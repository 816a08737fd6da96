"""A snapshot: copies of a VM's disks, UEFI variables and TPM state, which lie beside its disks."""

from dataclasses import dataclass

MAX_SNAPSHOTS = 16
"""Of one VM."""


@dataclass(frozen=True, slots=True, kw_only=True)
class DiskSnapshot:
    id: str
    """Its files are named after this, so a name that is used again never finds old files."""
    name: str
    user: str
    size_mib: int = 0
    is_clean: bool = False
    """The guest had powered itself off."""
    taken_at: float | None = None
    """Set only while it is whole. Otherwise its host may hold any part of it."""
