"""Totals of what was used."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from sqlalchemy import select

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.model.errors import Invalid
from vmq.model.roles import Permission
from vmq.model.units import HOUR_S
from vmq.model.views.accounts import UsageRow
from vmq.model.views.overview import UsageSeries
from vmq.store.tables import Booking, Charge, Delegation, Job, Vm

_BATCH_ROWS = 10_000


class _Interval(NamedTuple):
    job_id: int
    project: str
    user: str
    cpus: int
    memory_mib: int
    devices: dict[str, int] | None
    start_at: float
    end_at: float


@dataclass
class _Total:
    jobs: set[int] = field(default_factory=set)
    cpu_s: float = 0.0
    memory_mib_s: float = 0.0
    device_s: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))


def usage(
    tx: Transaction, caller: Caller, since: float, until: float, project: str | None
) -> list[UsageRow]:
    """By project and user. An interval that crosses an end of the period counts for its part."""
    if until < since:
        raise Invalid("the period ends before it begins")
    totals: defaultdict[tuple[str, str], _Total] = defaultdict(_Total)
    for charge in _visible_charges(tx, caller, since, until, project):
        span_s = min(charge.end_at, until) - max(charge.start_at, since)
        if span_s > 0:
            total = totals[charge.project, charge.user]
            total.jobs.add(charge.job_id)
            total.cpu_s += charge.cpus * span_s
            total.memory_mib_s += charge.memory_mib * span_s
            for kind, count in (charge.devices or {}).items():
                total.device_s[kind] += count * span_s
    return [
        UsageRow(
            project=name,
            user=user,
            jobs=len(total.jobs),
            cpu_hours=total.cpu_s / HOUR_S,
            memory_gib_hours=total.memory_mib_s / 1024 / HOUR_S,
            device_hours={kind: s / HOUR_S for kind, s in sorted(total.device_s.items())},
        )
        for (name, user), total in sorted(totals.items())
    ]


def usage_over_time(
    tx: Transaction, caller: Caller, edges: Sequence[float], project: str | None
) -> list[UsageSeries]:
    """Between each two edges: by project or, within one project, by user. The largest is first."""
    if any(later <= earlier for earlier, later in pairwise(edges)):
        raise Invalid("each edge must come after the one before it")
    periods = len(edges) - 1
    totals: defaultdict[str, list[list[float]]] = defaultdict(
        lambda: [[0.0] * periods for _ in range(3)]
    )
    for charge in _visible_charges(tx, caller, edges[0], edges[-1], project):
        cpus, memory, devices = totals[charge.user if project else charge.project]
        first = max(bisect_right(edges, charge.start_at) - 1, 0)
        for period in range(first, min(bisect_left(edges, charge.end_at), periods)):
            span_s = min(charge.end_at, edges[period + 1]) - max(charge.start_at, edges[period])
            hours = max(span_s, 0) / HOUR_S
            cpus[period] += charge.cpus * hours
            memory[period] += charge.memory_mib / 1024 * hours
            devices[period] += sum((charge.devices or {}).values()) * hours
    series = [
        UsageSeries(name=name, cpu_hours=(*a,), memory_gib_hours=(*b,), device_hours=(*c,))
        for name, (a, b, c) in totals.items()
    ]
    return sorted(series, key=lambda each: (-sum(each.cpu_hours), each.name))


def _visible_charges(
    tx: Transaction, caller: Caller, since: float, until: float, project: str | None
) -> Iterator[_Interval]:
    for charge in _charges(tx, since, until):
        is_wanted = project in (None, charge.project)
        if is_wanted and caller.may(Permission.SEE, charge.project, charge.user):
            yield charge


def _charges(tx: Transaction, since: float, until: float) -> Iterator[_Interval]:
    """Those on record, and then those that the guests now in memory have yet to be charged."""
    columns = (getattr(Charge, name) for name in _Interval._fields)
    past = select(*columns).where(Charge.end_at > since, Charge.start_at < until)
    for row in tx.session.execute(past.execution_options(yield_per=_BATCH_ROWS)):
        yield _Interval(*row)
    running = select(Job.id, Job.project, Job.user, Job.size, Vm.charged_since).join(Job.vms)
    here = select(Booking.vm_id).where(Booking.active)
    in_zones = select(Vm.id).join(Delegation, Delegation.job_id == Vm.job_id)
    running = running.where(Vm.id.in_(here.union_all(in_zones.where(Delegation.is_open))))
    for job, project, user, size, start_at in tx.session.execute(running):
        amounts = size.cpus, size.memory_mib, size.devices
        yield _Interval(job, project, user, *amounts, start_at or tx.now, tx.now)
