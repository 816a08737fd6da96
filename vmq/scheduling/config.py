"""The knobs of the planner."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from vmq.model.units import WEEK_S


@dataclass(frozen=True, kw_only=True)
class Config:
    policy: str = "easy"
    bookings: int | None = None
    """How many waiting jobs hold a booking, if not the policy's own number."""
    depth: int = 1000
    """How many jobs that cannot start a pass looks at before it stops."""
    half_life_s: float = WEEK_S
    premium: float = 2.0
    """How many times over the use of a job that passes the queue is charged to its share."""
    pools: Mapping[str, int] = field(default_factory=dict)
    """Extra resources that belong to the cluster and not to a host, such as floating licences."""
    lead_s: float = 0.0
    """How long before a promised time a job is started, so that it is running by then."""
    margin_s: float = 0.0
    """Slack before a booking, for the delay between a decision and its effect."""
    shutdown_s: float = 0.0
    """How long a job may hold its hosts after its time has run out."""
    network_mib_s: float = 100.0
    image_server_mib_s: float = 100.0
