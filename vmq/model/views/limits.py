"""What a project and each of its users may have, and what they do have."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class StorageView:
    project: str
    max_bytes: int | None
    used_bytes: int
    kinds: dict[str, int] = field(hash=False)
    """The bytes of each kind of stored thing."""
