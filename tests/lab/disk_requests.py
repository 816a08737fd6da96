"""Requests about snapshots, rebuilding and resizing, for a `MemoryCluster`."""

from tests.lab.memory_cluster import ADMIN
from vmq.control.jobs import resizing, snapshots
from vmq.control.jobs.lookup import find_job, find_vm
from vmq.model.resizing import NewSize


def listed(cluster, vm):
    with cluster.plane.read() as tx:
        return snapshots.list_snapshots(find_vm(tx, cluster.callers[ADMIN], vm))


def add(cluster, vm, name, *, by=ADMIN):
    with cluster.plane.write(by) as tx:
        caller = cluster.callers[by]
        return snapshots.add(tx, caller, find_vm(tx, caller, vm), name).id


def restore(cluster, vm, name, *, by=ADMIN):
    with cluster.plane.write(by) as tx:
        return snapshots.restore(tx, find_vm(tx, cluster.callers[by], vm), name).id


def remove(cluster, vm, name, *, by=ADMIN):
    with cluster.plane.write(by) as tx:
        return snapshots.remove(tx, find_vm(tx, cluster.callers[by], vm), name).id


def rebuild(cluster, job, *, by=ADMIN):
    with cluster.plane.write(by) as tx:
        found = find_job(tx, cluster.callers[by], str(job))
        return [operation.id for operation in snapshots.rebuild(tx, found)]


def resize(cluster, job, *, by=ADMIN, **size):
    with cluster.plane.write(by) as tx:
        caller = cluster.callers[by]
        resizing.resize(tx, caller, find_job(tx, caller, str(job)), NewSize(**size))
