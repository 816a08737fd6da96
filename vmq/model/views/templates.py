"""Templates, as the API shows them."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class TemplateView:
    id: str
    project: str
    user: str | None
    """Whose it is, in an isolated project."""
    image: str
    cpus: int
    memory_mib: int
    host: str
    job: int
    """The job for which it was built."""
    size_bytes: int | None
    """Null while it is being built, as is `built_at`."""
    built_at: datetime | None
    used_at: datetime
