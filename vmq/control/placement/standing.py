"""Standing reservations: booking, skipping and removing them, and what falls due with time."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import func, select

from vmq.control.core.access import Caller, find_project
from vmq.control.core.loading import NOT_ENDED, WITH_ITS_VMS
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import jobs, members
from vmq.control.placement.admission import refused
from vmq.control.planner_input import snapshots
from vmq.control.planner_input.standing import as_standing
from vmq.control.planner_input.supply import planner_hosts
from vmq.model.errors import NotFound, Refused, TooLarge
from vmq.model.reservations import ReservationSpec, occurrences_at
from vmq.model.roles import Permission
from vmq.model.states import WAITING, State
from vmq.model.units import MINUTE_S, format_time, to_datetime
from vmq.model.views.reservations import ReservationView
from vmq.scheduling.admission import admit_standing
from vmq.scheduling.decisions import Refusal
from vmq.scheduling.selection import where
from vmq.store.tables import Job, Reservation

MAX_PER_PROJECT = 100
_RESTART_AHEAD_S = 10 * MINUTE_S
"""A member that is off joins the queue this long before an occurrence, to have its seat cleared."""
_EVENT = "reservation"


def add(tx: Transaction, caller: Caller, spec: ReservationSpec) -> Reservation:
    project = find_project(tx, caller, spec.project).name
    caller.must(Permission.RESERVE, project)
    _check(tx, project, spec)
    row = Reservation(project=project, name=spec.name, user=caller.name, spec=spec, hosts=())
    row.starts, row.skipped, row.ends_at = tuple(spec.starts()), (), 0.0
    _leave_out(row, [start for when in spec.skip for start in _occurrences(row, row.starts, when)])
    snapshot = snapshots.build_snapshot(tx)
    hosts = admit_standing(snapshot, as_standing(row), spec.count, tx.now, admin=caller.admin)
    if isinstance(hosts, Refusal):
        raise refused(f"reservation {spec.name} is refused", hosts)
    row.hosts = hosts
    tx.session.add(row)
    tx.session.flush()
    _note_change(tx, row, "was added")
    return row


def skip(tx: Transaction, caller: Caller, ref: str, when: str) -> Reservation:
    """An occurrence that is under way ends at once."""
    row = _find_to_change(tx, caller, ref)
    ahead = [start for start in (*row.starts, *row.skipped) if start + row.spec.time_s > tx.now]
    starts = _occurrences(row, sorted(ahead), when)
    _leave_out(row, starts, tx.now)
    _note_change(tx, row, f"skips {when}")
    return row


def cancel(tx: Transaction, caller: Caller, ref: str) -> None:
    remove(tx, _find_to_change(tx, caller, ref))


def remove(tx: Transaction, row: Reservation, event: str = "was removed") -> None:
    """The next pass suspends the members that run."""
    tx.session.delete(row)
    tx.session.flush()
    _note_change(tx, row, event)


def of_project(tx: Transaction, project: str) -> Sequence[Reservation]:
    return tx.session.scalars(select(Reservation).where(Reservation.project == project)).all()


def list_reservations(tx: Transaction, caller: Caller) -> list[ReservationView]:
    visible = select(Reservation).where(caller.sees_rows(Reservation.project))
    rows = tx.session.scalars(visible.order_by(Reservation.project, Reservation.name))
    return [view(tx, row) for row in rows if row.ends_at > tx.now]


def view(tx: Transaction, row: Reservation) -> ReservationView:
    spec = row.spec
    starts = [start for start in row.starts if start + spec.time_s > tx.now]
    working = {host.name for host in tx.once(planner_hosts) if host.working}
    own = (Job.reservation == row.name, Job.project == row.project, NOT_ENDED)
    return ReservationView(
        name=row.name,
        project=row.project,
        user=row.user,
        count=spec.count,
        cpus=spec.cpus,
        memory_mib=spec.memory_mib,
        time_s=spec.time_s,
        every_s=spec.every_s,
        time_zone=spec.zone_name,
        where=spec.where,
        starts=tuple(map(to_datetime, starts)),
        skipped=tuple(to_datetime(start) for start in row.skipped if start + spec.time_s > tx.now),
        is_open=bool(starts) and starts[0] <= tx.now,
        hosts=dict(Counter(row.hosts)),
        usable_seats=sum(host in working for host in row.hosts),
        jobs=tx.session.scalars(select(func.count()).where(*own)).one(),
    )


def advance(tx: Transaction) -> None:
    """Forget the reservations that are over, and queue the members that are to boot again."""
    if tx.cluster.recovering:
        return
    for row in tx.session.scalars(select(Reservation)).all():
        start = as_standing(row).next_start(tx.now)
        if start is None:
            remove(tx, row, "is over")
        elif start - _RESTART_AHEAD_S <= tx.now:
            _restart_members(tx, row, start)
            _wake_members(tx, row, start)


def _restart_members(tx: Transaction, row: Reservation, start: float) -> None:
    """One that has stopped during this occurrence stays off until the next."""
    own = (Job.reservation == row.name, Job.project == row.project, Job.state == State.STOPPED)
    stopped = select(Job).where(*own, Job.changed_at < start - tx.settings.planner.lead_s)
    for job in tx.session.scalars(stopped.order_by(Job.id).options(*WITH_ITS_VMS)).all():
        vms = [vm for vm in job.vms if vm.state is State.STOPPED]
        if members.will_restart(tx, job) and not any(vm.operation for vm in job.vms):
            job.failed_on = ()
            jobs.restart(tx, job, [vm for vm in vms if vm.has_disks] or vms)


def _wake_members(tx: Transaction, row: Reservation, start: float) -> None:
    """One that fell idle during this occurrence waits for the next, or for a session."""
    own = (Job.reservation == row.name, Job.project == row.project, Job.idle_suspended)
    idle = select(Job).where(*own, Job.changed_at < start - tx.settings.planner.lead_s)
    for job in tx.session.scalars(idle.order_by(Job.id)).all():
        jobs.keep_running(job)


def _check(tx: Transaction, project: str, spec: ReservationSpec) -> None:
    if tx.settings.wiki.is_on:
        raise Refused("Maui schedules this cluster; book standing reservations with its SRCFG")
    if spec.where is not None:
        where.parse(spec.where)
    existing = of_project(tx, project)
    if same := next((row for row in existing if row.name == spec.name), None):
        if same.ends_at > tx.now:
            raise Refused(
                f"project {project} has a reservation {spec.name} already; to change it, remove it "
                "and add it again",
                field="name",
            )
        remove(tx, same, "is over")
    elif len(existing) >= MAX_PER_PROJECT:
        raise TooLarge(f"project {project} has {MAX_PER_PROJECT} reservations, which is the limit")


def _find_to_change(tx: Transaction, caller: Caller, ref: str) -> Reservation:
    """`ref` is PROJECT:NAME, or a name that only one of the caller's projects has."""
    project, _, name = ref.rpartition(":")
    named = select(Reservation).where(
        Reservation.name == name, caller.sees_rows(Reservation.project)
    )
    rows = {row.project: row for row in tx.session.scalars(named) if project in ("", row.project)}
    if not rows:
        raise NotFound(f"there is no reservation {ref!r}; see `vmq reservation list`")
    if len(rows) > 1:
        choices = " or ".join(f"{each}:{name}" for each in sorted(rows))
        raise Refused(f"several projects have a reservation {name}; write {choices}")
    (row,) = rows.values()
    caller.must(Permission.RESERVE, row.project)
    return row


def _occurrences(row: Reservation, starts: Sequence[float], when: str) -> list[float]:
    found = occurrences_at(when, starts, row.spec.time_s, row.spec.zone_name)
    if not found:
        raise Refused(f"reservation {row.name} has no occurrence to come at {when}")
    return found


def _leave_out(row: Reservation, skipped: Sequence[float], now: float = 0.0) -> None:
    starts = sorted(set(row.starts).difference(skipped))
    if not starts or starts[-1] + row.spec.time_s <= now:
        raise Refused(
            f"reservation {row.name} would have no occurrence after skipping "
            f"{format_time(max(skipped, default=now))}; `vmq reservation remove` removes one"
        )
    row.starts, row.skipped = tuple(starts), tuple(sorted({*row.skipped, *skipped}))
    row.ends_at = starts[-1] + row.spec.time_s


def _note_change(tx: Transaction, row: Reservation, event: str) -> None:
    """The gate of each waiting member depends on whether its reservation exists."""
    own = (Job.reservation == row.name, Job.project == row.project, Job.state.in_(sorted(WAITING)))
    for job in tx.session.scalars(select(Job).where(*own).order_by(Job.id).options(*WITH_ITS_VMS)):
        tx.changed_jobs.add(job)
    tx.record(_EVENT, f"reservation {row.project}:{row.name} {event}")
    tx.wake_placement()
