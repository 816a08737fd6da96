"""What can be asked of a job, a VM or an operation, wherever it runs, and the local answers.

`vmq.federation` implements the same protocols for jobs in zones, and `vmq.api.gateway` chooses.
An operation without arguments goes through `JobHandle.act`, and needs no method of its own.
"""

from dataclasses import dataclass
from typing import ClassVar, Protocol

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import verbs, views, vms
from vmq.control.placement import explanations
from vmq.model.operations import JobAction
from vmq.model.units import MIB
from vmq.model.views.jobs import Display, Explanation, JobView, OperationView, Ticket
from vmq.model.views.output import Chunk
from vmq.store.output import Output
from vmq.store.tables import Job, Operation, Vm

_MAX_CHUNK_BYTES = 4 * MIB


class JobHandle(Protocol):
    def show(self) -> JobView: ...

    def why(self) -> Explanation: ...

    def act(self, verb: JobAction) -> Ticket: ...

    def extend(self, span_s: float) -> JobView: ...

    def set_priority(self, priority: int) -> JobView: ...


class OutputHandle(Protocol):
    @property
    def local_job(self) -> int | None:
        """Its job, unless that is in a zone, which does not tell of new output."""

    def read_logs(self, stream: str, offset: int) -> Chunk: ...


class VmHandle(Protocol):
    def migrate(self, to: str | None) -> OperationView: ...

    def cancel_migration(self) -> OperationView: ...

    def monitor(self, command: str) -> OperationView: ...

    def change_cdrom(self, image: str | None) -> OperationView: ...

    def open_display(self) -> Display: ...


class OperationHandle(Protocol):
    is_local: ClassVar[bool]
    """If not, its zone does the waiting in `show`."""

    def show(self) -> OperationView: ...


@dataclass(frozen=True)
class LocalJobHandle:
    tx: Transaction
    caller: Caller
    job: Job

    def show(self) -> JobView:
        return views.current_view(self.tx, self.job)

    def why(self) -> Explanation:
        return explanations.why(self.tx, self.caller, self.job)

    def act(self, verb: JobAction) -> Ticket:
        operations = verbs.act(self.tx, self.caller, self.job, verb)
        return views.ticket(self.tx, self.caller, self.job, operations)

    def extend(self, span_s: float) -> JobView:
        verbs.extend(self.tx, self.caller, self.job, span_s)
        return views.job_view(self.tx, self.job)

    def set_priority(self, priority: int) -> JobView:
        verbs.set_priority(self.tx, self.caller, self.job, priority)
        return views.job_view(self.tx, self.job)


@dataclass(frozen=True)
class LocalOutputHandle:
    """It has no transaction, since the store may be slow."""

    output: Output
    local_job: int
    vm: str
    is_down: bool
    has_exited: bool

    def read_logs(self, stream: str, offset: int) -> Chunk:
        is_polled = not (self.is_down or self.has_exited)
        data, size = self.output.read(
            self.vm, stream, offset, _MAX_CHUNK_BYTES, is_polled=is_polled
        )
        return Chunk(vm=self.vm, data=data, length=size, is_final=self.is_down)


@dataclass(frozen=True)
class LocalVmHandle:
    tx: Transaction
    caller: Caller
    vm: Vm

    def migrate(self, to: str | None) -> OperationView:
        return self._view(vms.relocate(self.tx, self.vm, to))

    def cancel_migration(self) -> OperationView:
        return self._view(vms.cancel_migration(self.tx, self.vm))

    def monitor(self, command: str) -> OperationView:
        return self._view(vms.monitor(self.tx, self.vm, command))

    def change_cdrom(self, image: str | None) -> OperationView:
        return self._view(vms.change_cdrom(self.tx, self.vm, image))

    def open_display(self) -> Display:
        operation, password = vms.open_display(self.tx, self.vm)
        return Display(self._view(operation), password)

    def _view(self, operation: Operation) -> OperationView:
        return views.operation_view(operation, self.caller)


@dataclass(frozen=True)
class LocalOperationHandle:
    tx: Transaction
    caller: Caller
    id: int
    is_local: ClassVar = True

    def show(self) -> OperationView:
        operation = views.find_operation(self.tx, self.caller, self.id)
        return views.operation_view(operation, self.caller)
