"""The planner's settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, get_args

from vmq.model.units import WEEK_S

if TYPE_CHECKING:
    from vmq.scheduling.snapshot import Host, Job

PolicyName = Literal["fcfs", "easy", "conservative", "preemptive"]
POLICIES: tuple[str, ...] = get_args(PolicyName)
BUILT_IN_COSTS = ("pack", "spread", "image")
DEFAULT_COSTS: Mapping[str, float] = {"spread": 1.0, "image": 0.1}
DEFAULT_DEVICE_WEIGHT = 16.0

SiteFilter = Callable[[Sequence["Host"], "Job"], Sequence[bool]]
"""Says for each host whether it may run the job."""
SiteCost = Callable[[Sequence["Host"], "Job"], Sequence[float]]
"""Gives each host a cost for the job, from 0 (the best) to 1."""


@dataclass(frozen=True, kw_only=True)
class Config:
    policy: str = "easy"
    bookings: int | None = None
    """How many queued jobs hold a slot. None means the policy's default."""
    depth: int = 1000
    """How many jobs that cannot start a pass looks at before it stops."""
    quantum_s: float = 300.0
    """Under `preemptive`, the least that a job runs before a queued job may preempt it."""
    half_life_s: float = WEEK_S
    age_weight: float = 0.03
    """The fraction of its owner's use that is forgiven a job once it has waited a half-life."""
    premium: float = 2.0
    """The factor by which fair share multiplies the use of a job that cannot be preempted."""
    device_weights: Mapping[str, float] = field(default_factory=dict)
    """For how many vCPUs a device of each kind counts in fair share, if not the default."""
    pools: Mapping[str, int] = field(default_factory=dict)
    """Extra resources that belong to the cluster and not to a host, such as floating licences."""
    lead_s: float = 0.0
    """How long before its slot a reservation is started, so that it is running by then."""
    margin_s: float = 0.0
    """Slack before a slot, for the delay between a decision and its effect."""
    shutdown_s: float = 0.0
    """How long a job may hold its hosts after its time has run out."""
    disk_grace_s: float = 0.0
    """How long the disks of a job that is not kept stay after its time has run out."""
    network_mib_s: float = 100.0
    image_server_mib_s: float = 100.0
    costs: Mapping[str, float] = field(default_factory=lambda: DEFAULT_COSTS)
    """The weight of each cost, built in or the site's own."""
    site_filters: Mapping[str, SiteFilter] = field(default_factory=dict)
    site_costs: Mapping[str, SiteCost] = field(default_factory=dict)
