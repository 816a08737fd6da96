"""Asks a host to connect a guest's console, or its ssh port, to the API."""

from vmq.control.core.transaction import Transaction
from vmq.control.jobs.verbs import check_ready
from vmq.control.lifecycle.reconcile import name_of
from vmq.control.operations import single
from vmq.messaging.orders import Details
from vmq.model.errors import Refused
from vmq.model.operations import OperationKind
from vmq.model.states import State
from vmq.model.vms import GuestPort, NetworkKind
from vmq.store.tables import Operation, Vm


def is_opening_one(vm: Vm) -> bool:
    return vm.operation is not None and vm.operation.kind is OperationKind.OPEN_TUNNEL


def open_tunnel(tx: Transaction, vm: Vm, door: GuestPort) -> Operation:
    check_ready(vm.job, [vm], [State.RUNNING], f"open the {door} of")
    if door is GuestPort.SSH and not any(each.kind is NetworkKind.USER for each in vm.interfaces):
        raise Refused(f"{name_of(vm)} is on no user-mode network; reach it by its address")
    return single.begin(tx, vm, OperationKind.OPEN_TUNNEL, Details(door=door))
