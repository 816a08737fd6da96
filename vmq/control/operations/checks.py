"""The refusals that many operations share."""

from collections.abc import Collection, Sequence

from vmq.control.core.transaction import Transaction
from vmq.model.errors import Refused
from vmq.model.hosts import HostState
from vmq.model.operations import OperationKind
from vmq.model.states import ALIVE, ENDED, TRANSITIONAL, State
from vmq.model.units import format_time
from vmq.store.tables import Job, Vm

_RESTARTS = (OperationKind.RESTORE, OperationKind.REBUILD)


def check_is_not_recovering(tx: Transaction) -> None:
    if tx.cluster.recovering:
        raise Refused(
            "the cluster was restored from a backup, and acts on no job until every host has "
            "reported or been fenced; see `vmq host list`"
        )


def check_is_local(job: Job, to: str) -> None:
    if job.zone is not None:
        raise Refused(f"cannot {to} job {job.name} here: it belongs to zone {job.zone}")


def check_ready(job: Job, vms: Sequence[Vm], states: Collection[State], to: str) -> list[Vm]:
    """Return the VMs that are in one of the states, if there are any and none is busy."""
    check_is_local(job, to)
    ready = [vm for vm in vms if vm.state in states]
    if job.state is State.UNKNOWN:
        raise Refused(f"cannot {to} job {job.name} while its host is silent; see `vmq host list`")
    if not ready:
        needed = " or ".join(state for state in State if state in states)
        actual = job.state if len(vms) == len(job.vms) else vms[0].state
        raise Refused(f"cannot {to} job {job.name}: it is {actual}, not {needed}")
    for vm in vms:
        is_leaving = vm.state in (State.STOPPING, *ENDED) and vm not in ready
        if vm.operation and vm.operation.kind is not OperationKind.PREFETCH and not is_leaving:
            doing = vm.operation.kind.replace("_", " ")
            raise Refused(f"cannot {to} job {job.name} until the {doing} of {vm.name} is over")
    return ready


def check_host_is_up(tx: Transaction, vm: Vm) -> None:
    if vm.host and (health := tx.host(vm.host).health) is not HostState.UP:
        raise Refused(f"{vm.name} is on {vm.host}, which is {health}")


def check_can_be_saved(job: Job, to: str) -> None:
    """For whatever takes a guest's memory off its host."""
    if job.spec.devices:
        end = f"; its time runs out at {format_time(job.expires_at)}" if job.expires_at else ""
        raise Refused(f"cannot {to} job {job.name}: the state of its devices cannot be saved{end}")


def check_can_leave_host(tx: Transaction, vm: Vm) -> None:
    is_at_rest = vm.state not in TRANSITIONAL and vm.has_disks
    check_ready(vm.job, [vm], [vm.state] if is_at_rest else ALIVE, "migrate")
    # If one of them fails, this VM must go back with it, which it cannot in mid-migration.
    if any(other.state in (State.STARTING, State.RESUMING) for other in vm.job.vms):
        raise Refused(f"cannot migrate {vm.name} until the other VMs of its job have started")
    if any(other.operation and other.operation.kind in _RESTARTS for other in vm.job.vms):
        raise Refused(f"cannot migrate {vm.name} while a VM of its job is given other disks")
    if vm.state is State.SUSPENDED and vm.is_active:
        raise Refused(f"cannot migrate {vm.name} while only some VMs of its job are suspended")
    check_host_is_up(tx, vm)
    if vm.state in ALIVE:
        check_can_be_saved(vm.job, "migrate")
