"""Whether the cluster can take a job and start it."""

from vmq.control.core.plane import ControlPlane
from vmq.control.files import checks
from vmq.model.errors import Unreachable
from vmq.model.views.health import Readiness


def readiness(plane: ControlPlane) -> Readiness:
    try:
        if plane.database.is_sqlite or plane.database.was_full:  # PostgreSQL's check is a write
            plane.database.check_room()
        with plane.read() as tx:
            database, scheduler, store = True, tx.is_ticking, checks.works_here(tx)
    except Unreachable:
        database = scheduler = store = False
    broker = _broker_answers(plane)
    return Readiness(database=database, broker=broker, scheduler=scheduler, store=store)


def check_database(plane: ControlPlane) -> None:
    """Raise `Unreachable` if it is away, or is too new for this process."""
    with plane.read() as tx:
        _ = tx.cluster


def _broker_answers(plane: ControlPlane) -> bool:
    try:
        plane.broker.backlog()
    except Unreachable:
        return False
    return True
