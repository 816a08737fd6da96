"""Standing reservations on a `MemoryCluster`, with times in seconds from now."""

from tests.lab.memory_cluster import ADMIN
from vmq.control.placement import standing
from vmq.model.reservations import ReservationSpec


def reserve(cluster, name="lab", *, at=600, time_s=600, every_s=3600, times=3, by=ADMIN, **fields):
    fields = {"count": 2, "memory_mib": 128} | fields
    if times > 1:
        fields |= {"every_s": every_s, "until": cluster.time_in(at + (times - 0.5) * every_s)}
    spec = ReservationSpec(name=name, at=cluster.time_in(at), time_s=time_s, **fields)
    with cluster.plane.write(by) as tx:
        return standing.view(tx, standing.add(tx, cluster.callers[by], spec))


def skip(cluster, when, name="lab", *, by=ADMIN):
    with cluster.plane.write(by) as tx:
        return standing.view(tx, standing.skip(tx, cluster.callers[by], name, when.isoformat()))


def remove(cluster, name="lab", *, by=ADMIN):
    with cluster.plane.write(by) as tx:
        standing.cancel(tx, cluster.callers[by], name)


def reservations(cluster, *, by=ADMIN):
    with cluster.plane.read() as tx:
        return standing.list_reservations(tx, cluster.callers[by])
