"""All that the control plane does on each beat."""

from collections.abc import Callable

from vmq.control import dispatch, timers
from vmq.control.hosts import evacuation, fencing, health
from vmq.control.plane import ControlPlane
from vmq.control.restore import recovery
from vmq.control.transaction import Transaction
from vmq.messaging.queues import REPORTS_QUEUE
from vmq.model.errors import Unreachable

CHORES: tuple[Callable[[Transaction], None], ...] = (
    recovery.advance,
    timers.warn_of_expiry,
    timers.enforce_time_limits,
    timers.expire_disks,
    evacuation.evacuate,
    fencing.answer_for_the_fenced,
    dispatch.resend_due,
    timers.prune_history,
)


def tick(plane: ControlPlane) -> None:
    """Each chore has a transaction of its own, so that a fault in one holds up no other."""
    faults = []

    def mark_silent_hosts(tx: Transaction) -> None:
        health.mark_silent_hosts(tx, lambda: plane.broker.backlog(REPORTS_QUEUE))

    for chore in (mark_silent_hosts, *CHORES):
        try:
            with plane.write() as tx:
                chore(tx)
        except Unreachable:
            raise
        except Exception as fault:  # noqa: BLE001 - raised below
            faults.append(fault)
    if faults:
        raise ExceptionGroup("chores failed", faults)
