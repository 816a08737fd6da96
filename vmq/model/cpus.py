"""The CPU that a VM has, and the one that a host offers. Features go by libvirt's names."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

VIRTUALISATION = frozenset({"svm", "vmx"})
"""With either of these, a guest can run guests of its own."""
_LEVELS = {
    2: {"cx16", "lahf_lm", "pni", "popcnt", "sse4.1", "sse4.2", "ssse3"},
    3: {"abm", "avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "movbe", "xsave"},
    4: {"avx512bw", "avx512cd", "avx512dq", "avx512f", "avx512vl"},
}
"""What each level of x86-64 adds to the one below."""
_MAX_NAMED = 4


@dataclass(frozen=True, slots=True, kw_only=True)
class Cpu:
    """What a VM has beyond its model's name. The lists are text, since every report has them."""

    vendor: str
    features: str
    """All that the guest has, with spaces between."""
    changes: str = ""
    """How those differ from the model's, as in `+x2apic -svm`."""
    identity: str | None = None
    """Set if the guest has the whole CPU of a host, whose `HostCpu.identity` this is."""

    @property
    def feature_set(self) -> frozenset[str]:
        return _as_set(self.features)


@dataclass(frozen=True, kw_only=True)
class HostCpu:
    vendor: str
    model: str
    """The name that comes closest."""
    features: tuple[str, ...]
    """All that it can give a guest."""
    identity: str
    """The same on hosts that have the same processor, with the same features."""
    known_models: tuple[str, ...]
    """The names that its QEMU knows, whether or not it has all of their features."""
    default_model: str
    default_features: tuple[str, ...]
    """What a new VM gets, unless it asks for the whole CPU."""

    @property
    def whole(self) -> Cpu:
        return Cpu(vendor=self.vendor, features=" ".join(self.features), identity=self.identity)


def level_of(features: Collection[str]) -> int:
    """The N of x86-64-vN."""
    lacked = (level for level, added in _LEVELS.items() if not added.issubset(features))
    return min(lacked, default=max(_LEVELS) + 1) - 1


def name_features(features: Collection[str]) -> str:
    """As in `CPU features avx, avx2, fma and 9 more`. Those that make a level come first."""
    names = sorted(features, key=lambda name: (all(name not in v for v in _LEVELS.values()), name))
    if len(names) == 1:
        return f"CPU feature {names[0]}"
    if len(names) > _MAX_NAMED:
        names[_MAX_NAMED - 1 :] = [f"{len(names) - _MAX_NAMED + 1} more"]
    return f"CPU features {', '.join(names[:-1])} and {names[-1]}"


@lru_cache(maxsize=256)
def _as_set(features: str) -> frozenset[str]:
    """Many VMs share a few CPUs, and so the sets of their features."""
    return frozenset(features.split())
