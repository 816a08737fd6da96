"""What is being done to each VM, and what was."""

from sqlalchemy import ForeignKey, Index, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from vmq.messaging.orders import Details
from vmq.model.operations import OperationKind, OperationState
from vmq.store.columns import Json, Table
from vmq.store.tables.vms import Vm


class Operation(Table):
    """One lifecycle action on one VM: a series of orders, of which the row holds the current."""

    __tablename__ = "operations"
    __table_args__ = (Index(None, "state", "host"),)

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    vm_id: Mapped[str] = mapped_column(ForeignKey("vms.id"), index=True)
    occupies: Mapped[str | None] = mapped_column(ForeignKey("vms.id"), index=True)
    """The VM again, while this is the one operation that it has under way."""
    kind: Mapped[OperationKind]
    payload: Mapped[str | None]
    """While it is pending, the fields of its kind's handler, as JSON."""
    state: Mapped[OperationState]
    created_at: Mapped[float]
    deadline: Mapped[float | None] = mapped_column("force_at", key="deadline")
    """From then on, its orders tell the host to use force."""
    ended_at: Mapped[float | None] = mapped_column(index=True)
    source: Mapped[str | None]
    target: Mapped[str | None]
    """The two hosts, if it takes the VM from one to the other."""
    progress: Mapped[float | None]
    error: Mapped[str | None]
    result: Mapped[str | None]

    # The current order
    action: Mapped[str] = mapped_column(String(32))
    host: Mapped[str]
    number: Mapped[int]
    details: Mapped[Details] = mapped_column(Json(Details))
    issued_at: Mapped[float]
    send_at: Mapped[float | None] = mapped_column(index=True)
    sends: Mapped[int]
    failures: Mapped[int]

    vm: Mapped[Vm] = relationship(foreign_keys=[vm_id])
