"""The placement task, from the queue in SQL to committed operations, against Nova's bare loop.

The time is by the clock, so that the database's own work and its syncing count too.
"""

import statistics

from benchmarks import timed
from benchmarks._big_cluster import DATABASES, BigCluster, new_database
from benchmarks.baselines.nova import HOST_SIZE, nova_placements_per_s
from vmq.control.placement.passes import place

ROUNDS = 5
JOBS_A_PASS = 1000
LEAST_RATIO = 75


def placements_per_s(url: str) -> list[float]:
    """Each pass finds the VMs of the earlier ones running."""
    rates = []
    with BigCluster(url, 1000, HOST_SIZE) as cluster:
        for _ in range(ROUNDS):
            cluster.queue(JOBS_A_PASS)
            elapsed_s = timed(lambda: place(cluster.plane))
            rates.append(len(cluster.broker.sent) / elapsed_s)
            cluster.answer_orders()
    return rates


def main() -> None:
    nova = nova_placements_per_s()
    print(f"Nova's loop on 1,000 hosts: {nova:.1f} placements a CPU second")
    for kind in DATABASES:
        with new_database(kind) as url:
            rates = placements_per_s(url)
        ratio = statistics.median(rates) / nova
        print(
            f"placement task on {kind}: median {statistics.median(rates):,.0f} a second "
            f"({min(rates):,.0f} to {max(rates):,.0f}); ratio {ratio:.0f}; "
            f"at least {LEAST_RATIO}: {'met' if ratio >= LEAST_RATIO else 'MISSED'}"
        )


if __name__ == "__main__":
    main()
