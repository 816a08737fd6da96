"""What a person may ask for in a new job."""

from collections.abc import Iterable

from vmq.control.accounts import members
from vmq.control.catalog import datasets, images, networks
from vmq.control.core.access import Caller, find_project
from vmq.control.core.transaction import Transaction
from vmq.control.placement import standing
from vmq.control.planner_input.supply import planner_hosts
from vmq.model.limits import UserLimits
from vmq.model.projects import Right, Terms
from vmq.model.resources import Resources
from vmq.model.roles import Permission, Role
from vmq.model.tick import tick_sha256
from vmq.model.views.choices import Choices, ImageChoice, ReservationChoice


def choices(tx: Transaction, caller: Caller, project: str) -> Choices:
    found = find_project(tx, caller, project)
    terms, own = found.terms, found.limits_of(caller.name)
    sizes = {h.size for h in planner_hosts(tx) if not h.projects or project in h.projects}
    return Choices(
        project=project,
        images=_images(tx, caller, project),
        datasets=_datasets(tx, caller, project),
        networks=tuple(
            network.name
            for network in networks.list_networks(tx, caller)
            if network.projects is None or project in network.projects
        ),
        max_cpus=_most((size.cpus for size in sizes), terms.max_cpus, own.max_cpus),
        max_memory_mib=_most(
            (size.memory_mib for size in sizes), terms.max_memory_mib, own.max_memory_mib
        ),
        max_disk_mib=_most((size.disk_mib for size in sizes), terms.max_disk_mib),
        devices=_devices(caller, terms, own, sizes),
        max_time_s=terms.ttl_s,
        has_private_quota=bool(terms.private_cpus or terms.private_memory_mib),
        rights=tuple(Right) if caller.admin else terms.rights,
        max_advance_s=None if caller.admin else terms.max_advance_s,
        reservations=tuple(
            ReservationChoice(name=each.name, cpus=each.cpus, memory_mib=each.memory_mib)
            for each in standing.list_reservations(tx, caller)
            if each.project == project
        ),
        members=_members(tx, caller, project),
    )


def _images(tx: Transaction, caller: Caller, project: str) -> tuple[ImageChoice, ...]:
    """The project's own image hides a shared one of the same name."""
    usable = [i for i in images.list_images(tx, caller) if i.shared or i.project == project]
    by_name = {image.name: image for image in sorted(usable, key=lambda i: i.project == project)}
    return tuple(
        ImageChoice(
            name=name,
            memory_mib=image.memory_mib,
            disk_mib=image.disk_mib,
            runs_commands=image.sha256 != tick_sha256(),
        )
        for name, image in sorted(by_name.items())
    )


def _members(tx: Transaction, caller: Caller, project: str) -> tuple[str, ...]:
    if not caller.may(Permission.SUBMIT, project):
        return ()
    return tuple(each.name for each in members.of(tx, project) if each.role is Role.MEMBER)


def _datasets(tx: Transaction, caller: Caller, project: str) -> tuple[str, ...]:
    names = (
        each.name
        for each in datasets.list_datasets(tx, caller)
        if each.project in (None, project) and each.owner in (None, caller.name)
    )
    return tuple(dict.fromkeys(names))


def _devices(
    caller: Caller, terms: Terms, own: UserLimits, sizes: set[Resources]
) -> dict[str, int]:
    def most(kind: str) -> int | None:
        allowance = terms.devices.get(kind, None if caller.admin else 0)
        return _most(
            (size.devices.get(kind, 0) for size in sizes), allowance, own.devices.get(kind)
        )

    kinds = sorted({kind for size in sizes for kind in size.devices})
    return {kind: count for kind in kinds if (count := most(kind))}


def _most(on_hosts: Iterable[int], *caps: int | None) -> int | None:
    limits = (max(on_hosts, default=None), *caps)
    return min((limit for limit in limits if limit is not None), default=None)
