"""Reconciles the state table with a host's heartbeat, which lists all of its VMs."""

from dataclasses import replace

from sqlalchemy import exists, select

from vmq.control.catalog import templates
from vmq.control.core.transaction import Transaction
from vmq.control.hosts import resync, unconfirmed_bookings
from vmq.control.hosts.devices import note_devices
from vmq.control.hosts.expected import Differences, compare
from vmq.control.hosts.health import set_health, set_problem
from vmq.control.operations import dispatch
from vmq.control.operations.kinds import sweep
from vmq.control.operations.orders import IN_MEMORY
from vmq.control.operations.outcomes import apply_observed_state
from vmq.messaging.reports import SERIAL_BITS, Heartbeat, ObservedState
from vmq.model.hosts import HostState
from vmq.model.operations import OperationState
from vmq.store.tables import Host, Operation


def apply_heartbeat(
    tx: Transaction, host: Host, beat: Heartbeat, version: str, found: Differences | None = None
) -> None:
    """`found` is given if the heartbeat has been compared already."""
    heartbeat = host.heartbeat
    if beat.serial <= heartbeat.serial:
        return
    heartbeat.serial, heartbeat.seen_at, heartbeat.samples = beat.serial, tx.now, beat.samples
    heartbeat.clock_offset_s, heartbeat.fence_tried_at = beat.sent_at - tx.now, None
    heartbeat.free_disk_mib = beat.free_disk_mib

    restarted = beat.serial >> SERIAL_BITS != host.incarnation
    if restarted:
        host.incarnation, host.version = beat.serial >> SERIAL_BITS, version
        dispatch.resend_all(tx, host)
    _update_health(tx, host, beat)
    set_problem(tx, host, beat.problem)
    if tx.cluster.recovering:
        resync.note_heartbeat(tx, host, beat)
        _note_capacity(tx, host, beat, [])
    else:
        reconcile(tx, host, beat, found, restarted=restarted)


def reconcile(
    tx: Transaction,
    host: Host,
    beat: Heartbeat,
    found: Differences | None = None,
    *,
    restarted: bool,
) -> None:
    templates.note_listing(tx, host, beat.templates, beat.serial)
    found = found or compare(tx, host.name, beat)
    strays = _settle(tx, host, beat, found, restarted)
    _note_strays(tx, host, tuple(sorted(stray.vm for stray in strays)))
    _note_capacity(tx, host, beat, [stray for stray in strays if stray.power in IN_MEMORY])


def _update_health(tx: Transaction, host: Host, beat: Heartbeat) -> None:
    if host.health is HostState.FENCED and (sweeps := sweep.sweeps_on(tx, host.name)):
        host.reason = "it is back, and is stopping its stale guests"
        if beat.capabilities.shared_storage:
            sweep.block_starts(tx, sweeps)
    elif _ignores_orders(tx, host, beat):
        set_health(tx, host, HostState.DOWN, "its worker takes no orders; restart the worker")
    else:
        set_health(tx, host, HostState.UP)


def _ignores_orders(tx: Transaction, host: Host, beat: Heartbeat) -> bool:
    """Unanswered orders are sent again and again, so a worker that listens is never idle long."""
    max_idle_s = 2 * dispatch.MAX_BACK_OFF * tx.settings.timing.resend_s
    if beat.idle_s < max_idle_s:
        return False
    ignored = exists().where(
        Operation.state == OperationState.PENDING,
        Operation.host == host.name,
        Operation.sends > dispatch.MAX_BACK_OFF,
    )
    return bool(tx.session.scalar(select(ignored)))


def _settle(
    tx: Transaction, host: Host, beat: Heartbeat, found: Differences, restarted: bool
) -> list[ObservedState]:
    """Look closer at each VM that is not as expected. Return those that are not expected at all."""
    for observed in found.changed:
        apply_observed_state(tx, host, beat.serial, observed, restarted=restarted)
    for observed in found.unconfirmed:
        unconfirmed_bookings.check(tx, host, beat.serial, observed)
    if not found.unexpected or beat.serial < host.heartbeat.cleared_serial:
        # A heartbeat that was overtaken by the end of a DESTROY still lists that VM.
        return [observed for observed in found.unexpected if observed.vm in host.strays]
    being_swept = {each.vm_id for each in sweep.sweeps_on(tx, host.name)}
    return [observed for observed in found.unexpected if observed.vm not in being_swept]


def _note_strays(tx: Transaction, host: Host, strays: tuple[str, ...]) -> None:
    if new := set(strays) - set(host.strays):
        message = (
            f"host {host.name} has {len(new)} VMs that are not expected there, and are left alone"
        )
        tx.record("warning", message, host=host.name)
    host.strays = strays


def _note_capacity(
    tx: Transaction, host: Host, beat: Heartbeat, strays: list[ObservedState]
) -> None:
    devices = note_devices(tx, host, beat.capabilities.devices, strays)
    reported = {
        "capacity": beat.capacity,
        "capabilities": replace(beat.capabilities, devices=devices),
        "foreign_cpus": beat.foreign_cpus + sum(stray.cpus for stray in strays),
        "foreign_memory_mib": beat.foreign_memory_mib + sum(stray.memory_mib for stray in strays),
        "images": tuple(sorted(beat.images)),
        "images_used_mib": beat.images_used_mib,
    }
    for name, value in reported.items():
        if getattr(host, name) != value:
            setattr(host, name, value)
            tx.wake_placement()
