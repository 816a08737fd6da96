"""The record of a public surface, and how a later surface can break it.

A record has one line for each item, with the item's traits:

    command vmq queue --limit: at least 1; takes integer

Most traits are offered to the user, and must stay. A restriction may go or loosen, but may not come
to an item that was released without it.
"""

from collections.abc import Iterable, Iterator, Mapping

Surface = Mapping[str, frozenset[str]]
Item = tuple[str, Iterable[str]]

_RESTRICTIONS = ("requires ", "at least ", "at most ", "matches ", "may be null", "refuses ")


def collect(items: Iterable[Item]) -> Surface:
    surface = {}
    for name, traits in items:
        surface[name] = surface.get(name, frozenset()) | frozenset(traits)
    return surface


def to_text(surface: Surface) -> str:
    lines = (f"{name}: {'; '.join(sorted(surface[name]))}" for name in sorted(surface))
    return "".join(line.removesuffix(": ") + "\n" for line in lines)


def from_text(text: str) -> Surface:
    lines = (line.partition(": ") for line in text.splitlines())
    return collect((name, filter(None, traits.split("; "))) for name, _, traits in lines)


def breaks(released: Surface, present: Surface) -> Iterator[str]:
    """Say what has gone or become stricter."""
    for name, before in released.items():
        if name not in present:
            yield f"{name} is gone"
            continue
        for trait in sorted(before - present[name]):
            if not trait.startswith(_RESTRICTIONS):
                yield f"{name} has lost: {trait}"
        for trait in sorted(present[name] - before):
            if trait.startswith(_RESTRICTIONS) and not any(_implies(old, trait) for old in before):
                yield f"{name} is stricter: {trait}"


def _implies(old: str, new: str) -> bool:
    """Whether `new` is the same kind of bound as `old`, and no tighter."""
    (kind, _, old_bound), (new_kind, _, new_bound) = old.rpartition(" "), new.rpartition(" ")
    if kind != new_kind or not kind.startswith(("at least", "at most")):
        return False
    if kind.startswith("at least"):
        return float(new_bound) <= float(old_bound)
    return float(new_bound) >= float(old_bound)
