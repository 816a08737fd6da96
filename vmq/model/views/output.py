"""What a VM has printed."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Chunk:
    """A piece of a VM's output."""

    vm: str
    """The VM's id."""
    data: bytes
    length: int
    """The length of the whole output so far."""
    is_final: bool
    """Whether no more output can come."""
