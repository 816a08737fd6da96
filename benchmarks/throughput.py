"""Starts a second along the whole path, against empty Celery chains of the same length.

Each of the jobs is a request of its own to the API. The time runs until the state table has them
all running, on libvirt's test driver.
"""

import random
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor

from benchmarks import verdict
from benchmarks._big_cluster import mixed_spec
from benchmarks._cpu_times import rate_per_s
from benchmarks.baselines.empty_chains import chains_per_s
from tests.lab.cluster import local_cluster
from tests.lab.waiting import wait_for
from vmq.client import State

ROUNDS = 7
JOBS = 2000
HOSTS = 2
CLIENTS = 8
MIN_RATIO = 0.5
_ROOM_FOR_ALL = {"hosts": HOSTS, "host_cpus": 4000, "host_memory": "16T"}
_AS_IN_PRODUCTION = {"worker": {"heartbeat": "10s"}, "control": {"timing": {"host_timeout": "60s"}}}


def starts_per_s() -> float:
    rng = random.Random(1)
    specs = [mixed_spec(rng) for _ in range(JOBS)]
    with (
        tempfile.TemporaryDirectory() as home,
        local_cluster(home, driver="test", **_ROOM_FOR_ALL, **_AS_IN_PRODUCTION) as cluster,
    ):
        jobs = cluster.client.jobs
        jobs.wait_until_started(cluster.submit(count=HOSTS, apart=True).id)

        def burst() -> None:
            with ThreadPoolExecutor(CLIENTS) as clients:
                list(clients.map(jobs.submit, specs))
            for state in (State.QUEUED, State.STARTING):
                wait_for(lambda state=state: not jobs.list(state=state, limit=1), "the burst", 600)

        rate = rate_per_s(cluster, burst, JOBS, "starts")
        assert len(jobs.list(state=State.RUNNING)) == JOBS + 1
    return rate


def main() -> None:
    # Interleaved, so that a change in the machine's load falls on both.
    rounds = [
        (starts_per_s(), chains_per_s(JOBS, HOSTS), chains_per_s(JOBS, HOSTS, events=False))
        for _ in range(ROUNDS)
    ]
    ours, empty, unwatched = map(statistics.median, zip(*rounds, strict=True))
    print(f"a burst of {JOBS:,}: {ours:.0f} starts a second, and {empty:.0f} empty chains")
    ratios = sorted(starts / chains for starts, chains, _ in rounds)
    harder = statistics.median(starts / chains for starts, _, chains in rounds)
    print(f"without events for Flower, {unwatched:.0f} chains: ratio {harder:.2f}")
    ratio = statistics.median(ratios)
    print(
        f"ratio {ratio:.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f}); "
        f"at least {MIN_RATIO}: {verdict(ratio >= MIN_RATIO)}"
    )


if __name__ == "__main__":
    main()
