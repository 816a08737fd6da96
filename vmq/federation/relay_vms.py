"""Passes on what is asked of one VM of a delegated job."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from vmq.client.vms import Chunk, Vms
from vmq.control.core.access import Caller, find_vm
from vmq.control.core.plane import ControlPlane
from vmq.federation.remote import Remote
from vmq.model.states import ENDED
from vmq.model.views.jobs import Display, OperationView


@dataclass(frozen=True)
class RemoteVm:
    job: Remote
    id: str
    index: int
    has_ended: bool

    def read_logs(self, stream: str, offset: int) -> Chunk:
        if self.job.last_seen is None:
            return Chunk(vm=self.id, data=b"", length=0, is_final=self.has_ended)
        with self.job.asking() as (client, theirs):
            chunk = client.vms.read(theirs.vms[self.index].id, stream=stream, offset=offset)
        return replace(chunk, vm=self.id)

    def migrate(self, to: str | None) -> OperationView:
        host = to and to.removeprefix(self.job.host(""))
        return self._begin(lambda vms, vm: vms.migrate(vm, to=host))

    def cancel_migration(self) -> OperationView:
        return self._begin(Vms.cancel_migration)

    def monitor(self, command: str) -> OperationView:
        return self._begin(lambda vms, vm: vms.monitor(vm, command))

    def change_cdrom(self, image: str | None) -> OperationView:
        return self._begin(lambda vms, vm: vms.change_cdrom(vm, image))

    def open_display(self) -> Display:
        with self.job.asking() as (client, theirs):
            display = client.vms.open_display(theirs.vms[self.index].id)
        return replace(display, operation=self._adopt(display.operation))

    def _begin(self, request: Callable[[Vms, str], OperationView]) -> OperationView:
        with self.job.asking() as (client, theirs):
            operation = request(client.vms, theirs.vms[self.index].id)
        return self._adopt(operation)

    def _adopt(self, operation: OperationView) -> OperationView:
        with self.job.plane.write(self.job.caller.name) as tx:
            return self.job.adopt(tx, operation)


def find(plane: ControlPlane, caller: Caller, ref: str) -> RemoteVm | None:
    """None if the VM is one of this cluster's own."""
    with plane.read() as tx:
        vm = find_vm(tx, caller, ref)
        if vm.job.zone is None:
            return None
        return RemoteVm(Remote.of(plane, tx, caller, vm.job), vm.id, vm.index, vm.state in ENDED)
