"""The `[scheduler]` table of the control settings. `docs/scheduling.md` explains each."""

from collections.abc import Collection
from importlib.metadata import entry_points
from typing import Annotated, Any

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from vmq.scheduling.config import BUILT_IN_COSTS, DEFAULT_COSTS, Config, PolicyName
from vmq.settings.devices import DeviceWeights
from vmq.settings.loading import AnyCase, BadSettings, Interval, Section, Span


class Scheduler(Section):
    policy: Annotated[PolicyName, AnyCase] = "easy"
    bookings: NonNegativeInt | None = None
    depth: PositiveInt = Config.depth
    quantum_s: Interval = Field(default=Config.quantum_s, alias="quantum")
    half_life_s: Interval = Field(default=Config.half_life_s, alias="half_life")
    age_weight: float = Field(default=Config.age_weight, ge=0, le=1)
    premium: float = Field(default=Config.premium, ge=1)
    lead_s: Span = Field(default=5.0, alias="lead")
    margin_s: Span = Field(default=4.0, alias="margin")
    network_mib_s: PositiveFloat = Field(default=Config.network_mib_s, alias="network_rate")
    image_server_mib_s: PositiveFloat = Field(
        default=Config.image_server_mib_s, alias="image_server_rate"
    )
    device_weights: DeviceWeights = Field(default_factory=dict)
    pools: dict[str, NonNegativeInt] = Field(default_factory=dict)
    costs: dict[str, NonNegativeFloat] = Field(default_factory=lambda: dict(DEFAULT_COSTS))
    filters: tuple[str, ...] = ()

    def config(self) -> Config:
        site_costs = [name for name in self.costs if name not in BUILT_IN_COSTS]
        return Config(
            **self.model_dump(exclude={"filters"}),
            site_filters=_load("filters", self.filters, built_in=()),
            site_costs=_load("costs", site_costs, built_in=BUILT_IN_COSTS),
        )


def _load(kind: str, names: Collection[str], built_in: Collection[str]) -> dict[str, Any]:
    if not names:
        return {}
    installed = entry_points(group=f"vmq.{kind}")
    for name in names:
        if name not in installed.names:
            known = ", ".join([*built_in, *sorted(installed.names)]) or "none"
            raise BadSettings(
                f"scheduler.{kind} names {name!r}, which is not among the entry points of "
                f"vmq.{kind}; there are: {known}"
            )
    return {name: installed[name].load() for name in names}
