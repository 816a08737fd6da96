"""Hosts against time: what runs on each, and what is planned for it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from sqlalchemy import select

from vmq.control.core.access import Caller
from vmq.control.core.loading import IDS, in_batches
from vmq.control.core.transaction import Transaction
from vmq.control.monitoring.overview import HostFilter, filter_hosts
from vmq.control.placement import shared_plan
from vmq.control.planner_input.standing import read as read_standing
from vmq.model.roles import Permission
from vmq.model.states import ENDED
from vmq.model.units import optional_time, to_datetime
from vmq.model.views.overview import Bar, BarKind, Lane, Timeline
from vmq.scheduling import snapshot
from vmq.scheduling.decisions import Plan
from vmq.store.tables import Host, Job, Maintenance

MAX_BARS = 40
"""In one lane."""
_JOBS = select(Job.id, Job.name, Job.state).where(Job.id.in_(IDS))


@dataclass(frozen=True)
class _JobSpan:
    kind: BarKind
    job: snapshot.Job
    hosts: tuple[str, ...]
    start: float
    end: float
    suspend_at: float | None = None


def timeline(tx: Transaction, caller: Caller, wanted: HostFilter, span_s: float) -> Timeline:
    total, hosts = filter_hosts(tx, wanted)
    shown, until = {host.name for host in hosts}, tx.now + span_s
    by_host = shared_plan.recent(tx).derive(tx, _spans_by_host)
    there = {(span.job.id, span.kind): span for host in shown for span in by_host.get(host, ())}
    spans = [span for _, span in sorted(there.items()) if span.start < until]
    bars: defaultdict[str, list[Bar]] = defaultdict(list)
    for host, bar in (*_maintenance_bars(tx, shown, until), *_job_bars(tx, caller, spans)):
        bars[host].append(bar)
    for host, bar in _seat_bars(tx, caller, shown, until):
        bars[host].append(bar)
    lanes = tuple(_lane(host, bars[host.name]) for host in hosts)
    return Timeline(now=to_datetime(tx.now), until=to_datetime(until), total=total, lanes=lanes)


def _spans_by_host(tx: Transaction, planned: shared_plan.Planned) -> dict[str, list[_JobSpan]]:
    by_host: dict[str, list[_JobSpan]] = {}
    for span in _job_spans(tx, planned):
        for host in set(span.hosts):
            by_host.setdefault(host, []).append(span)
    return by_host


def _job_spans(tx: Transaction, planned: shared_plan.Planned) -> Iterator[_JobSpan]:
    # An outside scheduler's plans are not known.
    cluster, plan = planned.snapshot, Plan() if tx.settings.wiki.is_on else planned.plan
    leaving = {**plan.planned_suspensions, **{each.job: tx.now for each in plan.suspends}}
    for active in cluster.active:
        job, end = active.job, max(active.ends_at, tx.now)
        yield _JobSpan(BarKind.RUNNING, job, active.hosts, active.since, end, leaving.get(job.id))
    slots = {wait.job: wait.slot for wait in plan.waits if wait.slot}
    slots |= {start.job: snapshot.Slot(start.hosts, tx.now) for start in plan.starts}
    standing: dict[object, snapshot.Standing] = {each.key: each for each in cluster.standing}
    for waiting in cluster.waiting:
        if slot := slots.get(waiting.job.id):
            kind = BarKind.RESERVATION if waiting.job.promised else BarKind.BOOKING
            end = slot.start + waiting.time_s
            own = standing.get(waiting.job.reservation_key)
            if own and (start := own.next_start(slot.start)) is not None:
                end = min(end, start + own.length_s)
            yield _JobSpan(kind, waiting.job, slot.hosts, slot.start, end)


def _job_bars(tx: Transaction, caller: Caller, spans: list[_JobSpan]) -> Iterator[tuple[str, Bar]]:
    """As in the queue, a job that the caller may not see shows its size and place, and no more."""
    ids = [span.job.id for span in spans]
    rows = {row.id: row for batch in in_batches(ids) for row in tx.query(_JOBS, **batch)}
    for span in spans:
        if (row := rows.get(span.job.id)) is None or row.state in ENDED:  # since the plan was made
            continue
        is_seen = caller.may(Permission.SEE, span.job.project, span.job.user)
        for host, vms in Counter(span.hosts).items():
            bar = Bar(
                kind=span.kind,
                start=to_datetime(span.start),
                end=optional_time(span.end),
                suspend_at=optional_time(span.suspend_at),
                job=span.job.id,
                project=span.job.project,
                name=row.name if is_seen else None,
                state=row.state,
                vms=vms,
                cpus=span.job.size.cpus * vms,
                memory_mib=span.job.size.memory_mib * vms,
            )
            yield host, bar


def _maintenance_bars(
    tx: Transaction, hosts: Collection[str], until: float
) -> Iterator[tuple[str, Bar]]:
    ahead = (Maintenance.end_at > tx.now) & (Maintenance.start_at < until)
    for row in tx.session.scalars(select(Maintenance).where(ahead, Maintenance.host.in_(hosts))):
        start, end = to_datetime(row.start_at), to_datetime(row.end_at)
        yield row.host, Bar(kind=BarKind.MAINTENANCE, start=start, end=end, name=row.note)


def _seat_bars(
    tx: Transaction, caller: Caller, hosts: Collection[str], until: float
) -> Iterator[tuple[str, Bar]]:
    for standing in read_standing(tx):
        starts = standing.starts_between(tx.now - standing.length_s, until)
        for host, seats in Counter(host for host in standing.hosts if host in hosts).items():
            for start in starts:
                bar = Bar(
                    kind=BarKind.STANDING,
                    start=to_datetime(start),
                    end=to_datetime(start + standing.length_s),
                    project=standing.project,
                    name=standing.name if caller.sees(standing.project) else None,
                    vms=seats,
                    cpus=standing.size.cpus * seats,
                    memory_mib=standing.size.memory_mib * seats,
                )
                yield host, bar


def _lane(host: Host, bars: list[Bar]) -> Lane:
    """A crowded lane keeps its maintenance, then its reservations, then its largest jobs.

    Seats are counted apart, and the earliest are kept.
    """
    seats = sorted((b for b in bars if b.kind is BarKind.STANDING), key=lambda bar: bar.start)
    rest = [bar for bar in bars if bar.kind is not BarKind.STANDING]
    rest.sort(key=lambda b: (b.job is not None, b.kind is not BarKind.RESERVATION, -b.memory_mib))
    kept = sorted(seats[:MAX_BARS] + rest[:MAX_BARS], key=lambda bar: (bar.start, bar.job or 0))
    return Lane(host=host.name, state=host.state, bars=tuple(kept), omitted=len(bars) - len(kept))
