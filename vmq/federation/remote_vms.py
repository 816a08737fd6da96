"""The `VmHandle` for a VM in a zone."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from vmq.client.vms import Vms
from vmq.federation.relay import Relay
from vmq.model.states import ENDED
from vmq.model.views.jobs import Display, OperationView
from vmq.model.views.output import Chunk
from vmq.store.tables import Vm


@dataclass(frozen=True)
class RemoteVmHandle:
    relay: Relay
    id: str
    index: int
    has_ended: bool
    local_job: None = None

    @classmethod
    def of(cls, relay: Relay, vm: Vm) -> Self:
        return cls(relay, vm.id, vm.index, vm.state in ENDED)

    def read_logs(self, stream: str, offset: int) -> Chunk:
        if self.relay.last_seen is None:
            return Chunk(vm=self.id, data=b"", length=0, is_final=self.has_ended)
        with self.relay.connect() as (client, theirs):
            chunk = client.vms.read(theirs.vms[self.index].id, stream=stream, offset=offset)
        return replace(chunk, vm=self.id)

    def migrate(self, to: str | None) -> OperationView:
        host = to and to.removeprefix(self.relay.qualified_host(""))
        return self._begin(lambda vms, vm: vms.migrate(vm, to=host))

    def cancel_migration(self) -> OperationView:
        return self._begin(Vms.cancel_migration)

    def monitor(self, command: str) -> OperationView:
        return self._begin(lambda vms, vm: vms.monitor(vm, command))

    def change_cdrom(self, image: str | None) -> OperationView:
        return self._begin(lambda vms, vm: vms.change_cdrom(vm, image))

    def open_display(self) -> Display:
        with self.relay.connect() as (client, theirs):
            display = client.vms.open_display(theirs.vms[self.index].id)
        return replace(display, operation=self._register(display.operation))

    def _begin(self, request: Callable[[Vms, str], OperationView]) -> OperationView:
        with self.relay.connect() as (client, theirs):
            operation = request(client.vms, theirs.vms[self.index].id)
        return self._register(operation)

    def _register(self, operation: OperationView) -> OperationView:
        with self.relay.plane.write(self.relay.caller.name) as tx:
            return self.relay.register_operation(tx, operation)
