"""Finds the devices that the settings name, and says why any cannot be passed through."""

from collections.abc import Iterator, Sequence

from vmq.model.devices import Device
from vmq.settings.worker import WorkerSettings
from vmq_workers.ports import PciFunction

_VFIO = "vfio"
"""Also in the names of its variants, such as mlx5_vfio_pci."""


def select_devices(settings: WorkerSettings, functions: Sequence[PciFunction]) -> Iterator[Device]:
    first_in_group: dict[PciFunction, tuple[str, PciFunction]] = {}
    for kind, selectors in settings.devices.items():
        named = [each for each in functions if each.address in selectors or each.model in selectors]
        for function in named:
            group = _group_of(function, functions)
            first_kind, first = first_in_group.get(function, (None, function))
            if first_kind is None:
                problem = _problem(function, group, functions, settings.allow_unreset_devices)
                first_in_group |= dict.fromkeys(group, (kind, function))
            elif first.slot != function.slot:
                problem = f"it is in the IOMMU group of {first.address}, and goes with that"
                problem += "; move one of them to another slot"
            elif first_kind != kind:
                problem = f"it is offered as {first_kind} {first.address} already"
                problem += "; name each card under one kind only"
            else:
                continue  # such as a graphics card's audio
            yield Device(
                kind=kind,
                address=function.address,
                model=function.model,
                functions=tuple(each.address for each in group),
                problem=problem,
            )
        yield from _missing(kind, selectors, named)


def _missing(kind: str, selectors: Sequence[str], named: Sequence[PciFunction]) -> Iterator[Device]:
    """A kind may list models that only other hosts have, so long as this host has one of them."""
    present = {each.address for each in named}
    for selector in selectors:
        is_address = "." in selector
        if selector not in present and (is_address or not named):
            problem = "the host has no such device; see `lspci -Dnn`"
            yield Device(kind=kind, address=selector, model="", functions=(), problem=problem)


def _group_of(function: PciFunction, functions: Sequence[PciFunction]) -> list[PciFunction]:
    if function.iommu_group is None:
        return [function]
    group = (each for each in functions if each.iommu_group == function.iommu_group)
    return [each for each in group if each is function or not each.is_bridge]


def _problem(
    function: PciFunction,
    group: Sequence[PciFunction],
    functions: Sequence[PciFunction],
    allow_unreset: bool,
) -> str | None:
    """vmq never takes a function from one of the host's drivers, since the host may need it."""
    if function.iommu_group is None:
        return "the IOMMU is off; turn it on in the firmware, and on Intel boot with intel_iommu=on"
    for each in sorted(group, key=lambda each: each is not function):
        which = "it" if each is function else f"{each.address}, which is in its IOMMU group,"
        if _VFIO not in (each.driver or ""):
            way_out = f"run `driverctl set-override {each.address} vfio-pci`"
            if each.slot != function.slot:  # it may be the host's own disk or network
                way_out = f"move the card to another slot or, if the host can spare that, {way_out}"
            return f"{which} is bound to {each.driver or 'no driver'}, not vfio-pci; {way_out}"
        if not (allow_unreset or _can_be_reset(each, group, functions)):
            return f"{which} cannot be reset between jobs; see `allow_unreset_devices`"
    return None


def _can_be_reset(
    function: PciFunction, group: Sequence[PciFunction], functions: Sequence[PciFunction]
) -> bool:
    """By itself, or through its bridge if the guest has everything on that bus."""
    on_its_bus = (each for each in functions if each.bus == function.bus)
    return function.has_reset or (
        function.is_behind_bridge and all(each in group for each in on_its_bus)
    )
