"""The image server's bandwidth, booked for the images that promised jobs need.

It sends one image at a time, the one that is needed soonest first.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from vmq.scheduling.cluster import Booking, Cluster
from vmq.scheduling.decisions import Fetch


@dataclass(frozen=True, slots=True)
class Transfer:
    job: int
    image: str | None
    host: str
    length_s: float
    needed_at: float
    done_at: float


def transfers_for(cluster: Cluster, bookings: Iterable[Booking]) -> list[Transfer]:
    transfers: dict[tuple[str | None, int], Transfer] = {}
    at = cluster.now
    for booking in sorted(bookings, key=lambda booking: booking.begin):
        job = booking.demand.job
        length_s = job.image_mib / cluster.config.image_server_mib_s
        lacking = cluster.table.lacking(job.image)
        for row in booking.rows:
            if lacking[row] and (job.image, row) not in transfers:
                at += length_s
                transfers[job.image, row] = Transfer(
                    job.id, job.image, cluster.table.names[row], length_s, booking.begin, at
                )
    return list(transfers.values())


def delay_s(cluster: Cluster, booking: Booking, others: list[Booking]) -> float:
    """How much later a booking must begin for every image to be in time."""
    before = {(t.image, t.host): t.done_at for t in transfers_for(cluster, others)}
    delay = 0.0
    for transfer in transfers_for(cluster, [*others, booking]):
        if transfer.job == booking.demand.job.id:
            delay = max(delay, transfer.done_at - transfer.needed_at)
        elif transfer.done_at > max(transfer.needed_at, before[transfer.image, transfer.host]):
            # It has pushed another job's image back too far, and must go after that one.
            delay = max(delay, transfer.needed_at - booking.begin, transfer.length_s)
    return delay


def fetches_for(cluster: Cluster, bookings: Iterable[Booking]) -> list[Fetch]:
    """The most urgent job's images, and any that cannot wait for those to arrive."""
    transfers = transfers_for(cluster, bookings)
    return [
        Fetch(transfer.job, transfer.host)
        for transfer in transfers
        if transfer.job == transfers[0].job
        or transfer.needed_at - transfer.done_at <= cluster.config.margin_s
    ]
