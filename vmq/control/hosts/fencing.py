"""Gives up a silent host, once it is known to be off.

The control plane then answers in the host's place, as a machine without power would, so that every
operation ends by its usual path. What the host must do if it returns is left for it as sweeps.
"""

from sqlalchemy import select

from vmq.control.core.access import find_host
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.hosts.health import jobs_on, listening_since, set_health
from vmq.control.operations.guest_loss import guest_went_down
from vmq.control.operations.kinds.sweep import Sweep
from vmq.control.operations.outcomes import advance
from vmq.messaging.orders import Action
from vmq.messaging.reports import ObservedState, Outcome, Power
from vmq.model.errors import Refused
from vmq.model.hosts import HostState
from vmq.model.operations import OperationKind, OperationState
from vmq.model.states import ALIVE
from vmq.settings.hooks import HookFailed
from vmq.store.tables import Host, HostHeartbeat, Operation

_SILENT = (HostState.DOWN, HostState.INCOMPATIBLE)


def power_off(plane: ControlPlane, name: str, actor: str | None) -> None:
    """Run the fence command, outside any transaction, and fence the host if it succeeds."""
    hook = plane.settings.hooks.fence
    with plane.write(actor) as tx:
        host = find_host(tx, name)
        _check_is_silent(host)
        if hook is None:
            raise Refused(
                f"there is no fence command in the settings; power {name} off yourself, "
                f"then run `vmq host fence {name} --is-off`"
            )
        host.heartbeat.fence_tried_at = tx.now
        facts = {"event": "fence", "host": name, "labels": host.capabilities.labels | host.labels}
    try:
        hook.run(facts)
    except HookFailed as error:
        with plane.write(actor) as tx:
            if (host := find_host(tx, name)).health is HostState.DOWN:  # for `vmq doctor`
                host.reason = f"it sends no heartbeats, and could not be fenced: {error}"
            tx.record("warning", f"host {name} could not be fenced: {error}", host=name)
        raise Refused(f"host {name} is not fenced: {error}") from None
    with plane.write(actor) as tx:
        host = find_host(tx, name)
        # If it was heard from meanwhile, it may be up again: its heartbeats will tell.
        _check_is_silent(host)
        _fence(tx, host, "the fence command powered it off")


def confirm_off(tx: Transaction, host: Host) -> None:
    _check_is_silent(host)
    _fence(tx, host, f"{tx.actor} confirmed that it is off")


def fence_overdue(plane: ControlPlane) -> None:
    """Fence the host that has been silent longest, if that is long enough."""
    hooks = plane.settings.hooks
    if hooks.fence is None:
        return
    with plane.write() as tx:
        overdue = tx.now - max(hooks.fence_after_s, tx.settings.timing.host_timeout_s)
        candidates = (
            select(Host.name)
            .join(HostHeartbeat)
            .where(Host.health == HostState.DOWN, HostHeartbeat.seen_at <= overdue)
            .where(
                HostHeartbeat.fence_tried_at.is_(None) | (HostHeartbeat.fence_tried_at <= overdue)
            )
        )
        name = tx.session.scalar(candidates.order_by(HostHeartbeat.seen_at).limit(1))
        # After a restore, a healthy host may be silent because the backup has its old key.
        if name is None or listening_since(tx) > overdue or tx.cluster.recovering:
            return
        tx.host(name).heartbeat.fence_tried_at = tx.now  # so that no other worker tries as well
    power_off(plane, name, None)


def answer_for_fenced_hosts(tx: Transaction) -> None:
    fenced = select(Host.name).where(Host.health == HostState.FENCED)
    unanswerable = select(Operation).where(
        Operation.state == OperationState.PENDING,
        Operation.host.in_(fenced),
        Operation.kind != OperationKind.SWEEP,
    )
    while operations := tx.session.scalars(unanswerable.order_by(Operation.id)).all():
        for operation in operations:
            is_current = operation.state is OperationState.PENDING
            if is_current and tx.host(operation.host).health is HostState.FENCED:
                _answer(tx, operation)


def _check_is_silent(host: Host) -> None:
    if host.health not in _SILENT:
        raise Refused(f"host {host.name} is {host.state}; only a silent host can be fenced")


def _fence(tx: Transaction, host: Host, reason: str) -> None:
    jobs = jobs_on(tx, host)
    set_health(tx, host, HostState.FENCED, reason)
    if tx.cluster.recovering:  # what it had is not known yet
        return
    answer_for_fenced_hosts(tx)
    for job in jobs:
        for vm in job.vms:
            if vm.host == host.name and vm.state in ALIVE:
                guest_went_down(tx, vm, Power.CRASHED)
        tx.changed_jobs.add(job)  # it is no longer `unknown`, even if none of its VMs changed
    answer_for_fenced_hosts(tx)


def _answer(tx: Transaction, operation: Operation) -> None:
    vm, action = operation.vm, operation.action
    is_removal = action in (Action.RELEASE, Action.DESTROY)
    if is_removal:
        Sweep(operation.host, action).begin(tx, vm)
    outcome = Outcome(
        serial=0,
        operation=operation.id,
        number=operation.number,
        observed=ObservedState(vm.id, Power.CRASHED),
        error=None if is_removal else f"host {operation.host} was fenced",
    )
    advance(tx, operation, outcome)
