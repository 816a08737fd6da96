"""What an owner can ask about disks: take, list, restore and remove snapshots, and rebuild."""

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import snapshots
from vmq.control.operations.checks import check_is_local
from vmq.control.operations.kinds.rebuild import Rebuild
from vmq.control.operations.kinds.remove_snapshot import RemoveSnapshot
from vmq.control.operations.kinds.restore import Restore
from vmq.control.operations.kinds.snapshot import TakeSnapshot
from vmq.control.operations.registry import handler_of
from vmq.model.errors import NotFound, Refused
from vmq.model.names import check_name
from vmq.model.snapshots import DiskSnapshot
from vmq.model.states import ALIVE, ENDED
from vmq.model.units import to_datetime
from vmq.model.views.snapshots import SnapshotState, SnapshotView
from vmq.store.tables import Job, Operation, Vm


def list_snapshots(vm: Vm) -> list[SnapshotView]:
    check_is_local(vm.job, "list the snapshots of")
    return [
        SnapshotView(
            name=each.name,
            state=_state(vm, each),
            user=each.user,
            taken_at=None if each.taken_at is None else to_datetime(each.taken_at),
            size_mib=each.size_mib,
            is_clean=each.is_clean,
        )
        for each in vm.snapshots or ()
    ]


def add(tx: Transaction, caller: Caller, vm: Vm, name: str) -> Operation:
    snapshot = DiskSnapshot(
        id=tx.random.randbytes(6).hex(),
        name=check_name("snapshot", name),
        user=caller.name,
        is_clean=not (vm.has_dirty_disk or vm.state in ALIVE or vm.is_saved),
    )
    return _request(tx, vm, TakeSnapshot(snapshot))


def restore(tx: Transaction, vm: Vm, name: str) -> Operation:
    return _request(tx, vm, Restore(_find(vm, name)))


def remove(tx: Transaction, vm: Vm, name: str) -> Operation:
    return _request(tx, vm, RemoveSnapshot(_find(vm, name)))


def rebuild(tx: Transaction, job: Job) -> list[Operation]:
    check_is_local(job, "rebuild")
    if job.is_array or job.state in ENDED:
        what = "an array" if job.is_array else job.state
        raise Refused(f"cannot rebuild job {job.name}: it is {what}; see `vmq retry --help`")
    vms = [vm for vm in job.vms if vm.has_disks and vm.state not in ENDED] or job.vms
    for vm in vms:
        Rebuild().check(tx, vm)
    return [Rebuild().begin(tx, vm) for vm in vms]


def _request(
    tx: Transaction, vm: Vm, handler: TakeSnapshot | Restore | RemoveSnapshot
) -> Operation:
    handler.check(tx, vm)
    return handler.begin(tx, vm)


def _find(vm: Vm, name: str) -> DiskSnapshot:
    check_is_local(vm.job, "use the snapshots of")
    if snapshot := snapshots.named(vm, name):
        return snapshot
    raise NotFound(f"{vm.name} has no snapshot {name[:80]!r}; see `vmq snapshot list {vm.name}`")


def _state(vm: Vm, snapshot: DiskSnapshot) -> SnapshotState:
    if snapshot.taken_at is not None:
        return SnapshotState.READY
    match vm.operation and handler_of(vm.operation):
        case TakeSnapshot(taken) if taken.name == snapshot.name:
            return SnapshotState.TAKING
        case RemoveSnapshot():
            return SnapshotState.REMOVING
    return SnapshotState.INCOMPLETE
