"""What the state table expects on each host, and where a heartbeat says otherwise."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from vmq.control.core.loading import IDS, in_batches
from vmq.control.core.transaction import Transaction
from vmq.control.hosts import known_vms
from vmq.control.hosts.known_vms import KnownVm
from vmq.control.operations.orders import IN_MEMORY
from vmq.messaging.reports import Cause, Heartbeat, ObservedState, Power
from vmq.model.states import ALIVE
from vmq.store.tables import Booking

_Lookup = Callable[[Transaction, Collection[str]], Mapping[str, KnownVm]]

_BOOKINGS = select(Booking.host, Booking.vm_id, Booking.serial, Booking.unconfirmed).where(
    Booking.host.in_(IDS)
)


@dataclass(frozen=True)
class Differences:
    changed: list[ObservedState]
    unconfirmed: list[ObservedState]
    unexpected: list[ObservedState]


def compare_ahead(tx: Transaction, beats: Mapping[str, Heartbeat]) -> dict[str, Differences]:
    """Each host's heartbeat, before the first report of a group is applied."""
    return _compare(tx, beats, known_vms.recall) if beats else {}


def compare(tx: Transaction, host: str, beat: Heartbeat) -> Differences:
    """Between two reports, where a gang must not be reconciled each time."""
    return _compare(tx, {host: beat}, known_vms.read)[host]


def _compare(
    tx: Transaction, beats: Mapping[str, Heartbeat], look_up: _Lookup
) -> dict[str, Differences]:
    bookings = [row for batch in in_batches(beats) for row in tx.query(_BOOKINGS, **batch)]
    known, on_host = look_up(tx, [row[1] for row in bookings]), defaultdict(list)
    for row in bookings:
        on_host[row[0]].append(row)
    found = {host: _differences(on_host[host], known, beat) for host, beat in beats.items()}
    tx.load_jobs_of([observed.vm for each in found.values() for observed in each.changed])
    return found


def _differences(
    bookings: Iterable[Any], known: Mapping[str, KnownVm], beat: Heartbeat
) -> Differences:
    seen = {observed.vm: observed for observed in beat.vms}
    changed, unconfirmed = [], []
    for _, vm, serial, is_unconfirmed in bookings:
        state, addresses, pause, is_mute, is_shutting_down = known[vm]
        observed = seen.pop(vm, None) or ObservedState(vm, Power.ABSENT)
        if state in ALIVE:
            differs = (
                IN_MEMORY.get(observed.power) is not state
                or observed.addresses not in ((), addresses)
                or observed.is_mute != is_mute
                or (observed.cause or (pause and Cause.PAUSED)) is not pause
            )
        else:
            differs = bool(is_shutting_down) and observed.power not in IN_MEMORY
        if differs and beat.serial > serial:
            changed.append(observed)
        elif is_unconfirmed:
            unconfirmed.append(observed)
    return Differences(_in_order(changed), _in_order(unconfirmed), list(seen.values()))


def _in_order(states: list[ObservedState]) -> list[ObservedState]:
    """The database's order may differ from one run to the next."""
    return sorted(states, key=lambda observed: observed.vm)
