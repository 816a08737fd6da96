"""What the state table expects on each host, and where a heartbeat says otherwise."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import case, exists, select

from vmq.control.core.loading import IDS, in_batches
from vmq.control.core.transaction import Transaction
from vmq.control.operations.orders import IN_MEMORY
from vmq.messaging.orders import Action
from vmq.messaging.reports import Cause, Heartbeat, ObservedState, Power
from vmq.model.states import ALIVE, State
from vmq.store.tables import Booking, Operation, Vm

_IS_SHUTTING_DOWN = case(
    (
        Vm.state == State.STOPPING,
        exists().where(Operation.occupies == Vm.id, Operation.action == Action.SHUTDOWN),
    )
)
_EXPECTED = (
    select(Booking.host, Vm.id, Vm.state, Vm.addresses, Vm.pause_cause, Vm.is_mute)
    .add_columns(_IS_SHUTTING_DOWN, Booking.serial, Booking.unconfirmed)
    .join(Booking.vm)
    .where(Booking.host.in_(IDS))
)


@dataclass(frozen=True)
class Differences:
    changed: list[ObservedState]
    unconfirmed: list[ObservedState]
    unexpected: list[ObservedState]


def compare(tx: Transaction, beats: Mapping[str, Heartbeat]) -> dict[str, Differences]:
    """Each host's heartbeat, with one query for them all."""
    rows_of = defaultdict(list)
    for batch in in_batches(beats):
        for row in tx.query(_EXPECTED, **batch):
            rows_of[row[0]].append(row)
    found = {host: _differences(rows_of[host], beat) for host, beat in beats.items()}
    tx.load_jobs_of([observed.vm for each in found.values() for observed in each.changed])
    return found


def _differences(rows: Iterable[Any], beat: Heartbeat) -> Differences:
    seen = {observed.vm: observed for observed in beat.vms}
    changed, unconfirmed = [], []
    for _, vm, state, addresses, pause, is_mute, is_shutting_down, serial, is_unconfirmed in rows:
        observed = seen.pop(vm, None) or ObservedState(vm, Power.ABSENT)
        if state in ALIVE:
            differs = (
                IN_MEMORY.get(observed.power) is not state
                or observed.addresses not in ((), addresses)
                or observed.is_mute != is_mute
                or (observed.cause or (pause and Cause.PAUSED)) is not pause
            )
        else:
            differs = is_shutting_down and observed.power not in IN_MEMORY
        if differs and beat.serial > serial:
            changed.append(observed)
        elif is_unconfirmed:
            unconfirmed.append(observed)
    return Differences(_in_order(changed), _in_order(unconfirmed), list(seen.values()))


def _in_order(states: list[ObservedState]) -> list[ObservedState]:
    """The database's order may differ from one run to the next."""
    return sorted(states, key=lambda observed: observed.vm)
