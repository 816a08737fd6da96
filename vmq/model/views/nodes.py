"""The control nodes' processes, as the API shows them."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class NodeProcessView:
    node: str
    service: str
    """`api`, `control`, `beat` or `wiki`."""
    pid: int
    version: str
    schema_revision: str | None
    """The last migration that its code has. Null for beat, which uses no database."""
    is_silent: bool
    leads: bool
    """Whether it runs the periodic tasks that only one process of its service runs."""
    started_at: datetime
    seen_at: datetime
