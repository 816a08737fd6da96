"""A VM's list of snapshots. Each booking of the VM holds disk for all of them."""

from collections.abc import Iterable

from vmq.model.snapshots import DiskSnapshot
from vmq.store.tables import Vm


def named(vm: Vm, name: str) -> DiskSnapshot | None:
    return next((each for each in vm.snapshots or () if each.name == name), None)


def whole(vm: Vm) -> list[DiskSnapshot]:
    return [each for each in vm.snapshots or () if each.taken_at is not None]


def put(vm: Vm, snapshot: DiskSnapshot) -> None:
    """It replaces any of the same name."""
    by_name = {each.name: each for each in vm.snapshots or ()}
    keep_only(vm, (by_name | {snapshot.name: snapshot}).values())


def keep_only(vm: Vm, snapshots: Iterable[DiskSnapshot]) -> None:
    vm.snapshots = tuple(snapshots) or None
    vm.snapshots_mib = sum(each.size_mib for each in vm.snapshots or ())
