"""Sums the bookings, for people to read."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, func, select, true
from sqlalchemy.orm import QueryableAttribute

from vmq.control.core.transaction import Transaction
from vmq.control.planner_input import delegated
from vmq.model.resources import Resources
from vmq.model.views.cluster import Amounts
from vmq.store.tables import Booking, Job, Vm

_OTHER_FILES_MIB = Booking.saved_mib + Vm.snapshots_mib


@dataclass
class Load:
    size: Resources = field(default_factory=Resources)
    guests: int = 0


def by_host(tx: Transaction, only: str | None = None) -> defaultdict[str, Load]:
    return _sum(tx, Booking.host, Booking.host == only if only else true(), _OTHER_FILES_MIB)


def of_hosts(tx: Transaction, names: Collection[str]) -> defaultdict[str, Load]:
    return _sum(tx, Booking.host, Booking.host.in_(names), _OTHER_FILES_MIB)


def by_project(tx: Transaction) -> defaultdict[str, Load]:
    """As quotas count it: each VM once, without its memory file and its snapshots."""
    loads = _sum(tx, Job.project, Booking.host == Vm.host, Booking.saved_mib * 0)
    for project, claim in delegated.by_project(delegated.claims_by_owner(tx)).items():
        loads[project].size += claim
    return loads


def amounts(size: Resources) -> Amounts:
    return Amounts(
        cpus=size.cpus,
        memory_mib=size.memory_mib,
        disk_mib=size.disk_mib,
        resources=size.site_resources,
        devices=size.devices,
    )


def _sum(
    tx: Transaction,
    key: QueryableAttribute[str],
    which: ColumnElement[bool],
    more_disk_mib: QueryableAttribute[int] | ColumnElement[int],
) -> defaultdict[str, Load]:
    groups = (key, Job.size, Booking.active)
    query = select(*groups, func.count(), func.sum(more_disk_mib)).select_from(Booking)
    query = query.join(Booking.vm).join(Vm.job).where(which).group_by(*groups)
    loads: defaultdict[str, Load] = defaultdict(Load)
    for name, size, active, count, more_mib in tx.session.execute(query):
        each = size if active else Resources(disk_mib=size.disk_mib)
        loads[name].size += each * count + Resources(disk_mib=int(more_mib))
        loads[name].guests += count * active
    return loads
