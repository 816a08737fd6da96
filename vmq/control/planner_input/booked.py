"""What the bookings hold, in the planner's terms."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import select

from vmq.control.core.loading import IDS, in_batches
from vmq.control.core.transaction import Transaction
from vmq.control.planner_input.demand import JOB_COLUMNS, planner_job, time_left_s
from vmq.messaging.orders import Action
from vmq.model.hosts import ASSUMED_MEMORY_MIB_S
from vmq.model.resources import Resources
from vmq.model.states import ALIVE, ENDED, State
from vmq.scheduling.snapshot import NO_PROJECT, Active, Holding, Phase, Waiting
from vmq.store.tables import Booking, Job, Operation, Vm

_BOOKINGS = (
    select(Booking.vm_id, Booking.host, Booking.active, Booking.saved_mib, Vm.host.label("home"))
    .add_columns(Vm.state.label("vm_state"), Vm.charged_since, Operation.deadline, Operation.kind)
    .add_columns(Job.state, Job.used_s, Job.expires_at, Job.suspensions, Job.preemptible_at)
    .add_columns(Job.changed_at, Job.desired_state, Job.disk_expires_at, Vm.hardware, *JOB_COLUMNS)
    .add_columns(Job.clock_since, Job.pause_reason, Operation.created_at.label("ordered_at"))
    .add_columns(Vm.snapshots_mib)
    .add_columns(Operation.action)
    .join(Vm, Vm.id == Booking.vm_id)
    .join(Job, Job.id == Vm.job_id)
    .outerjoin(Operation, Operation.occupies == Vm.id)
    .where(Job.id.in_(IDS))
    .order_by(Vm.index, Booking.host)
)


def read(
    tx: Transaction, ids: Collection[int]
) -> tuple[dict[int, Active], dict[int, list[Holding]], frozenset[int]]:
    """What these jobs run, what else they hold, and which of them must be read again each time."""
    rows_of = defaultdict(list)
    for batch in in_batches(ids):
        for row in tx.query(_BOOKINGS, **batch):
            rows_of[row.id].append(row)
    active, holdings, time_dependent = {}, {}, set()
    running_of = {job: list(filter(_runs_there, rows)) for job, rows in rows_of.items()}
    # Jobs that are being saved are time-dependent, so all of them are read together.
    saved_at = _saved_at(tx, filter(_is_saving, running_of.values()))
    for job, rows in rows_of.items():
        if running := running_of[job]:
            active[job] = _active(tx, running, saved_at)
            # In any other case, when the job will end depends on the time of asking.
            is_settled = active[job].phase is Phase.RUNNING and rows[0].state is not State.STARTING
            if not is_settled and rows[0].state is not State.UNKNOWN:
                time_dependent.add(job)
        if held := _holdings(rows, {row.vm_id for row in running}):
            holdings[job] = held
    return active, holdings, frozenset(time_dependent)


def _holdings(rows: Sequence[Any], counted: set[str]) -> list[Holding]:
    holdings = []
    for row in rows:
        if row.saved_mib:
            memory_file = Resources(disk_mib=row.saved_mib)
            holdings.append(Holding(row.host, NO_PROJECT, memory_file, row.id))
        if row.snapshots_mib:
            snapshots = Resources(disk_mib=row.snapshots_mib)
            holdings.append(Holding(row.host, NO_PROJECT, snapshots, row.id))
        if not _runs_there(row):
            size = row.size if row.active else Resources(disk_mib=row.size.disk_mib)
            # A project pays for each VM once, however many hosts have it just now.
            payer = NO_PROJECT if row.vm_id in counted else row.project
            counted.add(row.vm_id)
            until = row.disk_expires_at if row.vm_state in ENDED else None
            holdings.append(Holding(row.host, payer, size, row.id, until or math.inf))
    return holdings


def _runs_there(row: Any) -> bool:
    """Of the two active bookings of a migrating VM, the one at its home stands for the job."""
    return bool(row.active and (row.host == row.home or row.vm_state is not State.MIGRATING))


def _is_saving(rows: Sequence[Any]) -> bool:
    if not rows or rows[0].state is State.UNKNOWN:
        return False
    return all(row.vm_state in (State.SUSPENDING, State.SUSPENDED) for row in rows)


def _saving_since(rows: Sequence[Any]) -> float:
    return float(min(row.ordered_at or row.changed_at for row in rows))


def _saved_at(tx: Transaction, saving: Iterable[Sequence[Any]]) -> dict[int, float]:
    """When each job will be saved. The VMs of a host share its disk, as if they took turns."""
    saved_at: dict[int, float] = {}
    idle_at: dict[str, float] = defaultdict(float)
    for rows in sorted(saving, key=lambda rows: (_saving_since(rows), rows[0].id)):
        job, since, vms = rows[0], _saving_since(rows), Counter(row.host for row in rows)
        for host, count in vms.items():
            rate = tx.host(host).save_mib_s or ASSUMED_MEMORY_MIB_S
            idle_at[host] = max(idle_at[host], since) + count * job.size.memory_mib / rate
        saved_at[job.id] = max(idle_at[host] for host in vms)
    return saved_at


def _active(tx: Transaction, rows: Sequence[Any], saved_at: Mapping[int, float]) -> Active:
    job = rows[0]
    states = {row.vm_state for row in rows}
    ends_at = job.expires_at or tx.now + time_left_s(job.spec, job.used_s)
    if job.state is State.UNKNOWN:
        phase, ends_at = Phase.BUSY, math.inf
    elif job.id in saved_at:
        phase, ends_at = Phase.LEAVING, saved_at[job.id]
    elif states == {State.STOPPING}:
        phase, ends_at = Phase.LEAVING, _stopped_by(tx, rows)
    elif all(row.action == Action.BUILD_TEMPLATE for row in rows):
        # It makes way by giving up the build. If it need not, the build counts as its time.
        phase = Phase.RUNNING
        if not planner_job(job).yields:
            ends_at = max(job.ordered_at + time_left_s(job.spec, job.used_s), tx.now)
    else:
        is_idle = states <= ALIVE and not job.pause_reason and not any(row.kind for row in rows)
        phase = Phase.RUNNING if is_idle and (job.preemptible_at or 0) <= tx.now else Phase.BUSY
    active = Active(
        job=planner_job(job, [row.hardware for row in rows]),
        hosts=tuple(sorted(row.host for row in rows)),
        since=min(row.charged_since for row in rows),
        ends_at=ends_at,
        phase=phase,
        ran_s=job.used_s,
        suspensions=job.suspensions,
        data_mib=job.size.disk_mib,
        is_saving=job.id in saved_at,
        is_paused=bool(job.pause_reason),
    )
    if active.is_saving and job.desired_state is State.RUNNING:
        return replace(active, resumes_as=_once_saved(active, job, max(ends_at, tx.now)))
    return active


def _stopped_by(tx: Transaction, rows: Sequence[Any]) -> float:
    """A limit is noticed up to a tick late. That is no overrun, which would move bookings."""
    deadline: float = max(row.deadline or tx.now for row in rows)
    config = tx.settings.planner
    booked_end: float = (rows[0].expires_at or math.inf) + config.shutdown_s
    return booked_end if 0 < deadline - booked_end <= config.margin_s else deadline


def _once_saved(active: Active, job: Any, saved_at: float) -> Waiting:
    used_s = job.used_s + saved_at - (job.clock_since or saved_at)
    return Waiting(
        job=active.job,
        count=len(active.hosts),
        time_s=time_left_s(job.spec, used_s),
        ran_s=used_s,
        homes=active.hosts,
        suspended=True,
        suspensions=active.suspensions,
        data_mib=active.data_mib,
    )
