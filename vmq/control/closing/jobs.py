"""The jobs of a project that is closing: destroying them, and putting their records away."""

from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import ColumnElement, exists, func, or_, select, update

from vmq.control.core.access import Caller, namespace
from vmq.control.core.loading import AWAITS_STATUS, NOT_ENDED, jobs_by_id
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import bulk_verbs, verbs
from vmq.model.errors import Refused
from vmq.model.names import Ref
from vmq.model.operations import OperationKind, Verb
from vmq.model.results import Result
from vmq.model.selectors import Selector
from vmq.model.states import ENDED, State
from vmq.model.units import to_datetime
from vmq.store.tables import Booking, Delegation, Job, Operation, Vm, Zone

_MAX_JOBS = 500
"""In one transaction."""
_MAX_IN_ZONES = 10
"""In one step, since each is a request that may time out."""
_HAS_DISKS = Job.id.in_(select(Vm.job_id).join(Booking))
_IS_LEFT = or_(NOT_ENDED, _HAS_DISKS, AWAITS_STATUS)
_VM_TO_DESTROY = exists().where(
    Vm.job_id == Job.id,
    Vm.state.not_in(sorted(ENDED)) | Vm.bookings.any(),
    ~Vm.operation.has(Operation.kind == OperationKind.DESTROY),
)
_ARRAY_TO_DESTROY = Job.is_array & NOT_ENDED & Job.stop_cause.is_distinct_from(Result.CANCELLED)


def count_left(tx: Transaction, project: str) -> int:
    return tx.session.scalars(select(func.count()).where(Job.project == project, _IS_LEFT)).one()


def names_left(tx: Transaction, project: str, limit: int) -> Sequence[str]:
    left = select(Job.user, Job.name).where(Job.project == project, _IS_LEFT)
    found = tx.session.execute(left.order_by(Job.id).limit(limit)).all()
    return [str(Ref(None, namespace(tx, project, user) or None, name)) for user, name in found]


def destroy_some(tx: Transaction, caller: Caller, project: str) -> None:
    """Arrays go first, so that they queue no more tasks, and each job before those it awaits."""
    ids = _ids(tx, project, Job.zone.is_(None), _ARRAY_TO_DESTROY | _VM_TO_DESTROY | AWAITS_STATUS)
    simple = set(tx.session.scalars(select(Job.id).where(Job.id.in_(ids), bulk_verbs.IS_SIMPLE)))
    bulk_verbs.act_on_simple(tx, caller, Verb.DESTROY, sorted(simple), Selector())
    found = jobs_by_id(tx.session, others := [job for job in ids if job not in simple])
    for job in others:
        with suppress(Refused):  # its array has taken it along
            verbs.act(tx, caller, found[job], Verb.DESTROY)


def to_destroy_in_zones(tx: Transaction, project: str) -> Sequence[int]:
    is_unasked = Job.id.in_(select(Delegation.job_id).where(~Delegation.cancel_requested))
    return _ids(tx, project, NOT_ENDED, Job.state != State.STOPPING, is_unasked)[:_MAX_IN_ZONES]


def obstacle(tx: Transaction, project: str) -> str | None:
    """Why waiting will not do, once every job has been told to go and the rest have gone."""
    is_own = Job.project == project
    holding = select(Booking.host).join(Booking.vm).join(Vm.job).where(is_own).distinct()
    hosts = set(tx.session.scalars(holding))
    asked = select(Zone.name, Zone.online).join(Job, Job.zone == Zone.name).join(Delegation)
    zones = tx.session.execute(asked.where(is_own, NOT_ENDED).distinct()).all()
    if hosts - tx.silent_hosts or any(online for _, online in zones):
        return None
    if _ids(tx, project, Job.zone.is_(None), _ARRAY_TO_DESTROY | _VM_TO_DESTROY):
        return None
    if hosts:
        return f"host {min(hosts)} has some of its VMs, and is down; bring it back or fence it"
    if zones:
        return f"zone {min(zones)[0]} has some of its jobs, and is offline; bring it back"
    return None


def put_away(tx: Transaction, project: str) -> None:
    """File the ended jobs under a name that no project can have.

    A later project of the same name would otherwise read their output, and retry them.
    """
    own = update(Job).where(Job.project == project).execution_options(synchronize_session=False)
    tx.session.execute(own.where(Job.retry_until.is_not(None)).values(retry_until=0))
    tx.session.execute(own.where(Job.secrets_expire_at.is_not(None)).values(secrets_expire_at=0))
    tx.session.execute(own.values(project=f"{project}@{to_datetime(tx.now):%Y-%m-%d}"))


def _ids(tx: Transaction, project: str, *which: ColumnElement[bool]) -> Sequence[int]:
    query = select(Job.id).where(Job.project == project, _IS_LEFT, *which)
    query = query.order_by(Job.is_array.desc(), Job.id.desc()).limit(_MAX_JOBS)
    return tx.session.scalars(query).all()
