"""The image server's bandwidth, allocated to the images that reservations need.

The server sends one image at a time, the one that is needed soonest first. A job's data counts
as further images.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from vmq.scheduling.decisions import Fetch
from vmq.scheduling.selection.cluster import Allocation, Cluster


@dataclass(frozen=True, slots=True)
class Transfer:
    job: int
    image: str | None
    host: str
    length_s: float
    needed_at: float
    done_at: float


def transfers_for(cluster: Cluster, allocations: Iterable[Allocation]) -> list[Transfer]:
    transfers: dict[tuple[str | None, int], Transfer] = {}
    at = cluster.now
    for allocation in sorted(allocations, key=lambda allocation: allocation.begin):
        job = allocation.demand.job
        for row, (image, size_mib) in product(allocation.rows, job.files):
            if cluster.inventory.lacking(image)[row] and (image, row) not in transfers:
                length_s = size_mib / cluster.config.image_server_mib_s
                at += length_s
                transfers[image, row] = Transfer(
                    job.id, image, cluster.inventory.names[row], length_s, allocation.begin, at
                )
    return list(transfers.values())


def that_fetch(cluster: Cluster, allocations: Sequence[Allocation]) -> list[Allocation]:
    """Those that are the first to need some image on some host."""
    jobs = {transfer.job for transfer in transfers_for(cluster, allocations)}
    return [allocation for allocation in allocations if allocation.demand.job.id in jobs]


def delay_s(cluster: Cluster, allocation: Allocation, others: list[Allocation]) -> float:
    """How much later an allocation must begin for every image to be in time."""
    if not transfers_for(cluster, [allocation]):
        return 0.0
    before = {(t.image, t.host): t.done_at for t in transfers_for(cluster, others)}
    delay = 0.0
    for transfer in transfers_for(cluster, [*others, allocation]):
        if transfer.job == allocation.demand.job.id:
            delay = max(delay, transfer.done_at - transfer.needed_at)
        elif transfer.done_at > max(transfer.needed_at, before[transfer.image, transfer.host]):
            # This job's image would make another job's image late, so it must go after that.
            delay = max(delay, transfer.needed_at - allocation.begin, transfer.length_s)
    return delay


def fetches_for(cluster: Cluster, allocations: Iterable[Allocation]) -> list[Fetch]:
    """The most urgent job's images, and any that cannot wait for those to arrive."""
    transfers = transfers_for(cluster, allocations)
    due = (
        (transfer.job, transfer.host)
        for transfer in transfers
        if transfer.job == transfers[0].job
        or transfer.needed_at - transfer.done_at <= cluster.config.margin_s
    )
    return [Fetch(job, host) for job, host in dict.fromkeys(due)]
