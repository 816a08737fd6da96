"""The background tasks that are failing, as the services have recorded them."""

from collections.abc import Sequence

from sqlalchemy import select

from vmq.control.core.transaction import Transaction
from vmq.model.units import DAY_S
from vmq.store.tables import TaskFailure


def failing_tasks(tx: Transaction) -> Sequence[TaskFailure]:
    """A row that is a day old is left out: it is of a task that an upgrade has removed."""
    recent = select(TaskFailure).where(TaskFailure.last_failed_at > tx.now - DAY_S)
    return tx.session.scalars(recent.order_by(TaskFailure.task)).all()
