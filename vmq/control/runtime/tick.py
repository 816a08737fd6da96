"""All that the control plane does on each beat."""

from collections.abc import Callable

from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.hosts import evacuation, fencing, health
from vmq.control.jobs import timers
from vmq.control.operations import dispatch
from vmq.control.recovery import rounds
from vmq.model.errors import Unreachable

CHORES: tuple[Callable[[Transaction], None], ...] = (
    health.note_tick,
    health.mark_silent_hosts,
    rounds.advance,
    timers.warn_of_expiry,
    timers.enforce_time_limits,
    timers.expire_disks,
    evacuation.evacuate,
    fencing.answer_for_the_fenced,
    dispatch.resend_due,
    timers.prune_history,
)
_ACTING_ON_SILENCE = (health.mark_silent_hosts, dispatch.resend_due)
"""They wait while reports pile up, since the answer may be there and they would add to the load."""
_MAX_UNREAD_REPORTS = 100


def tick(plane: ControlPlane) -> None:
    """Each chore has a transaction of its own, so that a fault in one holds up no other."""
    left_out, faults = _ACTING_ON_SILENCE if _is_behind(plane) else (), []
    for chore in (chore for chore in CHORES if chore not in left_out):
        try:
            with plane.write() as tx:
                chore(tx)
        except Unreachable:
            raise
        except Exception as fault:  # noqa: BLE001 - raised below
            faults.append(fault)
    if faults:
        raise ExceptionGroup("chores failed", faults)


def _is_behind(plane: ControlPlane) -> bool:
    try:
        return plane.broker.unread_reports() > _MAX_UNREAD_REPORTS
    except Unreachable:
        return True
