"""PCI devices that a host passes through to guests."""

from collections.abc import Mapping
from dataclasses import dataclass

from vmq.model.errors import Invalid
from vmq.model.names import check_name

MAX_DEVICES = 16
"""In one VM."""


@dataclass(frozen=True, kw_only=True)
class Device:
    kind: str
    address: str
    model: str
    """Its vendor and product, as in `10de:2330`."""
    functions: tuple[str, ...]
    """The addresses of all that a guest gets with it: its IOMMU group, less the bridges."""
    problem: str | None = None
    """Why it is set aside."""


def check_devices(wanted: Mapping[str, int]) -> None:
    for kind, count in wanted.items():
        check_name("device", kind)
        if count < 1:
            raise Invalid(f"the number of {kind} devices must be at least 1, not {count}")
    if (total := sum(wanted.values())) > MAX_DEVICES:
        raise Invalid(f"a VM may have at most {MAX_DEVICES} devices, not {total}")
