"""Amounts of what hosts offer and VMs take."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

_DEVICE = "device "
"""No site's name has a space in it."""


@dataclass(frozen=True, slots=True)
class Resources:
    cpus: int = 0
    memory_mib: int = 0
    disk_mib: int = 0
    extras: tuple[tuple[str, int], ...] = ()
    """Countable things, sorted by name: a site's own, such as licences, and kinds of device."""

    @property
    def devices(self) -> dict[str, int]:
        return {name.removeprefix(_DEVICE): n for name, n in self.extras if is_device(name)}

    @property
    def site_resources(self) -> dict[str, int]:
        return {name: amount for name, amount in self.extras if not is_device(name)}

    def __add__(self, other: "Resources") -> "Resources":
        return Resources(
            self.cpus + other.cpus,
            self.memory_mib + other.memory_mib,
            self.disk_mib + other.disk_mib,
            extras_of(Counter(dict(self.extras)) + Counter(dict(other.extras))),
        )

    def __mul__(self, count: int) -> "Resources":
        return Resources(
            self.cpus * count,
            self.memory_mib * count,
            self.disk_mib * count,
            tuple((name, amount * count) for name, amount in self.extras),
        )


def extras_of(
    amounts: Mapping[str, int], devices: Mapping[str, int] | None = None
) -> tuple[tuple[str, int], ...]:
    of_devices = ((device_extra(kind), count) for kind, count in (devices or {}).items())
    return tuple(sorted((*amounts.items(), *of_devices)))


def device_extra(kind: str) -> str:
    return _DEVICE + kind


def is_device(extra: str) -> bool:
    return extra.startswith(_DEVICE)
