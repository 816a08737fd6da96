"""The cluster's totals, and its hosts and jobs a page at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement, ColumnExpressionArgument, case, func, select
from sqlalchemy.orm import load_only, raiseload, selectinload

from vmq.control.core.access import Caller
from vmq.control.core.loading import NOT_ENDED
from vmq.control.core.transaction import Transaction
from vmq.control.hosts.availability import availability
from vmq.control.hosts.views import shown_note
from vmq.control.jobs.views import job_views
from vmq.control.placement.shared_plan import MAX_AGE_S
from vmq.control.planner_input import load
from vmq.control.planner_input.supply import bookable
from vmq.model.hosts import HostState
from vmq.model.resources import Resources
from vmq.model.results import Result
from vmq.model.states import ENDED, State
from vmq.model.views.jobs import JobView
from vmq.model.views.overview import HostLoad, HostPage, Overview
from vmq.store.tables import Booking, Host, Job, Vm

_MANY = 500
"""Hosts, or jobs."""
_NEWEST_IDS = 1000
_HOST_STATE = case(
    ((Host.health == HostState.UP) & Host.draining, HostState.DRAINING.value), else_=Host.health
)
_WITHOUT_CAPABILITIES = (
    load_only(
        *(Host.health, Host.draining, Host.reason, Host.note, Host.capacity),
        *(Host.foreign_cpus, Host.foreign_memory_mib, Host.images_used_mib),
    ),
    raiseload(Host.heartbeat),
)


@dataclass(frozen=True, kw_only=True)
class HostFilter:
    match: str = ""
    """A part of the name."""
    state: HostState | None = None
    offset: int = 0
    limit: int = 50


@dataclass(frozen=True, kw_only=True)
class JobFilter:
    match: str = ""
    """A part of the job's, user's or project's name, or the whole of a state, result or host."""
    ended: bool = False
    """A state or a result includes the ended jobs that have it."""
    state: State | None = None
    result: Result | None = None
    user: str | None = None
    host: str | None = None
    before: int | None = None
    limit: int = 50

    @property
    def has_ended_jobs(self) -> bool:
        return bool(self.ended or self.result or self.state in ENDED)


@dataclass(frozen=True)
class _Totals:
    at: float
    overview: Overview


def recent_overview(tx: Transaction) -> Overview:
    """A large cluster's totals are shared by all who read them within a few seconds."""
    if (last := tx.cached(_Totals)) and abs(tx.now - last.at) < MAX_AGE_S:
        return replace(last.overview, scheduling=tx.is_ticking)
    totals = overview(tx)
    if max(sum(totals.hosts.values()), sum(totals.jobs.values())) > _MANY:
        tx.keep_in_cache(_Totals(tx.now, totals))
    return totals


def overview(tx: Transaction) -> Overview:
    hosts = tx.session.scalars(select(Host).options(*_WITHOUT_CAPABILITIES)).all()
    working = [host for host in hosts if host.health is HostState.UP]
    loads = load.by_host(tx)
    by_state = select(Job.state, func.count()).where(NOT_ENDED, ~Job.is_array).group_by(Job.state)
    return Overview(
        hosts=dict(Counter(host.state for host in hosts)),
        jobs=dict(tx.session.execute(by_state).all()),
        waiting=tx.session.scalars(select(func.count()).where(Job.in_queue)).one(),
        bookable=load.amounts(sum(map(bookable, working), Resources())),
        booked=load.amounts(sum((loads[host.name].size for host in working), Resources())),
        scheduling=tx.is_ticking,
        flower_url=tx.settings.flower.url,
    )


def filter_hosts(tx: Transaction, wanted: HostFilter) -> tuple[int, Sequence[Host]]:
    """How many match, and one page of them. Shorter names come first: host2 before host10."""
    conditions: list[ColumnElement[bool]] = [Host.name.icontains(wanted.match, autoescape=True)]
    if wanted.state:
        conditions.append(_HOST_STATE.in_([wanted.state.value]))
    total = tx.session.scalars(select(func.count()).where(*conditions)).one()
    page = select(Host).where(*conditions).order_by(func.length(Host.name), Host.name)
    return total, tx.session.scalars(page.offset(wanted.offset).limit(wanted.limit)).all()


def host_page(tx: Transaction, caller: Caller, wanted: HostFilter) -> HostPage:
    total, hosts = filter_hosts(tx, wanted)
    loads = load.of_hosts(tx, [host.name for host in hosts])
    rows = tuple(_host_load(tx, caller, host, loads[host.name]) for host in hosts)
    return HostPage(total=total, hosts=rows)


def _host_load(tx: Transaction, caller: Caller, host: Host, booked: load.Load) -> HostLoad:
    available = availability(tx, caller, host)
    return HostLoad(
        name=host.name,
        state=host.state,
        reason=available.reason,
        maintenance_until=available.maintenance_until,
        problem=host.problem,
        free_disk_mib=host.heartbeat.free_disk_mib,
        note=shown_note(caller, host),
        bookable=load.amounts(bookable(host)),
        booked=load.amounts(booked.size),
        vms=booked.guests,
        devices_set_aside=sum(bool(device.problem) for device in host.capabilities.devices),
    )


def job_page(tx: Transaction, caller: Caller, wanted: JobFilter) -> list[JobView]:
    """Newest first."""
    wanted = _with_match_resolved(tx, wanted)
    query = select(Job).where(*_job_conditions(caller, wanted)).limit(wanted.limit)
    query = query.options(selectinload(Job.vms).joinedload(Vm.operation))
    # Behind a long queue, the newest few fill the page, and the rest need not be sorted.
    last = tx.cluster.last_job if wanted.before is None else wanted.before - 1
    newest = query.where(Job.id.between(last - _NEWEST_IDS, last)).order_by(Job.id.desc())
    if not wanted.has_ended_jobs:
        newest = newest.where(Job.state.not_in(ENDED))  # which no index serves
        query = query.where(NOT_ENDED)
    jobs = tx.session.scalars(newest).all()
    if len(jobs) < wanted.limit and last > _NEWEST_IDS:
        # Adding 0 keeps the database from walking the ended jobs in order of id.
        order = Job.id if wanted.has_ended_jobs and not wanted.host else Job.id + 0
        jobs = tx.session.scalars(query.where(order <= last).order_by(order.desc())).all()
    return job_views(tx, jobs)


def _job_conditions(caller: Caller, wanted: JobFilter) -> Iterator[ColumnExpressionArgument[bool]]:
    yield caller.sees_owned(Job.project, Job.user)
    exact = {Job.state: wanted.state, Job.result: wanted.result, Job.user: wanted.user}
    yield from (column == value for column, value in exact.items() if value)
    if wanted.match:
        names = Job.name + " " + Job.user + " " + Job.project
        yield names.icontains(wanted.match, autoescape=True)
    if not wanted.host:
        yield Job.was_submitted
    elif wanted.has_ended_jobs:
        yield Job.id.in_(select(Vm.job_id).where(Vm.host == wanted.host))
    else:
        yield Job.id.in_(select(Vm.job_id).join(Booking).where(Booking.host == wanted.host))


def _with_match_resolved(tx: Transaction, wanted: JobFilter) -> JobFilter:
    """`failed` is both a result and a state, and people mean the result."""
    word = wanted.match.strip()
    status = word.lower().replace(" ", "_")
    if status in tuple(Result):
        return replace(wanted, match="", result=Result(status))
    if status in tuple(State):
        return replace(wanted, match="", state=State(status))
    if word and tx.hosts([word]).get(word):
        return replace(wanted, match="", host=word)
    return replace(wanted, match=word)
