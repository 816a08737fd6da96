"""Whether the cluster can take a job and start it."""

from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.model.errors import Unreachable
from vmq.model.views.health import Readiness

_MISSED_TICKS = 5
_MIN_TIMEOUT_S = 15.0
"""A long placement pass holds up the tick."""


def is_ticking(tx: Transaction) -> bool:
    timeout_s = max(_MISSED_TICKS * tx.settings.timing.tick_s, _MIN_TIMEOUT_S)
    return tx.now - tx.cluster.ticked_at <= timeout_s


def readiness(plane: ControlPlane) -> Readiness:
    try:
        if plane.database.is_sqlite or plane.database.was_full:  # PostgreSQL's check is a write
            plane.database.check_room()
        with plane.read() as tx:
            database, scheduler = True, is_ticking(tx)
    except Unreachable:
        database = scheduler = False
    return Readiness(database=database, broker=_broker_answers(plane), scheduler=scheduler)


def _broker_answers(plane: ControlPlane) -> bool:
    try:
        plane.broker.backlog()
    except Unreachable:
        return False
    return True
