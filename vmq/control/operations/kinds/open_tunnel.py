"""Has a host connect a guest's console, display, ssh port or one of its channels to the API."""

from dataclasses import dataclass

from vmq.control.core.transaction import Transaction
from vmq.control.operations.checks import check_ready
from vmq.control.operations.single_order import SingleOrder
from vmq.messaging.orders import Details
from vmq.model.errors import Refused
from vmq.model.hosts import Feature
from vmq.model.operations import OperationKind
from vmq.model.states import State
from vmq.model.vms import GuestPort, NetworkKind
from vmq.store.tables import Vm


@dataclass(frozen=True)
class OpenTunnel(SingleOrder):
    kind = OperationKind.OPEN_TUNNEL
    states = (State.RUNNING,)

    port: GuestPort

    def check(self, tx: Transaction, vm: Vm) -> None:
        what = "a session in" if self.port is GuestPort.EXEC else f"the {self.port} of"
        check_ready(vm.job, [vm], self.states, f"open {what}")
        has_user_network = any(each.kind is NetworkKind.USER for each in vm.interfaces)
        if self.port is GuestPort.SSH and not has_user_network:
            raise Refused(f"{vm.name} is on no user-mode network; reach it by its address")
        if self.port is GuestPort.DISPLAY:
            _check_display(tx, vm)

    def details(self) -> Details:
        return Details(door=self.port)


def _check_display(tx: Transaction, vm: Vm) -> None:
    if not vm.job.spec.vnc:
        raise Refused(f"job {vm.job.name} has no display; submit it with --vnc")
    if Feature.DISPLAY_TUNNELS not in tx.host(vm.home).capabilities.features:
        raise Refused(f"the worker of {vm.home} is too old to pass a display on; see `vmq vnc`")
