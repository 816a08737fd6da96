"""Amounts of what hosts offer and VMs take."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Resources:
    cpus: int = 0
    memory_mib: int = 0
    disk_mib: int = 0
    extras: tuple[tuple[str, int], ...] = ()
    """Countable things that a site defines, such as licences, sorted by name."""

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


def extras_of(amounts: Mapping[str, int]) -> tuple[tuple[str, int], ...]:
    return tuple(sorted(amounts.items()))
