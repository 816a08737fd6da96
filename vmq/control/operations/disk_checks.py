"""The refusals that snapshots, rebuilding and resizing share."""

from vmq.control.core.transaction import Transaction
from vmq.control.operations.checks import check_host_is_up, check_is_local, check_ready
from vmq.control.planner_input.snapshots import build_snapshot
from vmq.model.errors import Refused
from vmq.model.hosts import Feature
from vmq.model.states import ALIVE, DOWN, TRANSITIONAL, WAITING, State
from vmq.scheduling import checks
from vmq.store.tables import Vm

_SETTLED = ALIVE | WAITING | DOWN - {State.CANCELLED}


def check_disks_are_at_hand(tx: Transaction, vm: Vm, to: str) -> None:
    check_is_local(vm.job, to)
    if vm.state in TRANSITIONAL:
        raise Refused(f"cannot {to} {vm.name} while it is {vm.state}")
    if not vm.has_disks:
        why = "its disks are gone" if vm.job.first_started_at else "it has never run"
        raise Refused(f"cannot {to} {vm.name}: {why}")
    check_ready(vm.job, [vm], _SETTLED, to)
    check_host_is_up(tx, vm)
    check_worker_is_new(tx, vm, to)


def check_worker_is_new(tx: Transaction, vm: Vm, to: str) -> None:
    if Feature.SNAPSHOTS not in tx.host(vm.home).capabilities.features:
        raise Refused(f"cannot {to} {vm.name}: upgrade the worker of {vm.host}, or migrate the VM")


def check_command_is_over(vm: Vm, to: str) -> None:
    if vm.job.spec.command and vm.exit_status is None and vm.state not in DOWN:
        raise Refused(f"cannot {to} {vm.name} during its command, which no disk can bring back")


def check_host_has_room(tx: Transaction, host: str, disk_mib: int, what: str) -> None:
    if refusal := checks.check_disk(build_snapshot(tx), host, disk_mib, tx.now):
        raise Refused(f"{what} {refusal.reason.text}; free some, or migrate the VM")
