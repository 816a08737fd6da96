"""The placement task, from the queue in SQL to committed operations, against Nova's bare loop.

The time is by the clock, so that the database's own work and its syncing count too.
"""

import statistics
from contextlib import ExitStack

from benchmarks import timed, verdict
from benchmarks._big_cluster import DATABASES, BigCluster, new_database
from benchmarks.baselines.nova import HOST_SIZE, nova_placements_per_s
from vmq.control.placement.passes import place

ROUNDS = 5
JOBS_PER_PASS = 1000
MIN_RATIO = 75


def placements_per_s(cluster: BigCluster) -> float:
    """Each pass finds the VMs of the earlier ones running."""
    cluster.queue(JOBS_PER_PASS)
    elapsed_s = timed(lambda: place(cluster.plane))
    placed = len(cluster.broker.sent)
    cluster.answer_orders()
    return placed / elapsed_s


def main() -> None:
    with ExitStack() as stack:
        urls = [stack.enter_context(new_database(kind)) for kind in DATABASES]
        clusters = [stack.enter_context(BigCluster(url, 1000, HOST_SIZE)) for url in urls]
        # Interleaved, so that a change in the machine's load falls on all.
        rounds = [
            (nova_placements_per_s(), *map(placements_per_s, clusters)) for _ in range(ROUNDS)
        ]
    novas, *ours = zip(*rounds, strict=True)
    nova = statistics.median(novas)
    print(
        f"Nova's loop on 1,000 hosts: median {nova:.1f} placements a CPU second "
        f"({min(novas):.1f} to {max(novas):.1f})"
    )
    for kind, rates in zip(DATABASES, ours, strict=True):
        ratio = statistics.median(rates) / nova
        print(
            f"placement task on {kind}: median {statistics.median(rates):,.0f} a second "
            f"({min(rates):,.0f} to {max(rates):,.0f}); ratio {ratio:.0f}; "
            f"at least {MIN_RATIO}: {verdict(ratio >= MIN_RATIO)}"
        )


if __name__ == "__main__":
    main()
