"""Submissions a second, and an array's tasks a second, against Slurm on a node of the same size.

A submission is a request of its own, to a full cluster whose queue grows. A task's command ends at
once, on libvirt's test driver, and the time runs until every task has succeeded and is released.
"""

import argparse
import statistics
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from benchmarks import verdict
from benchmarks._big_cluster import DATABASES, new_database
from benchmarks._cpu_times import rate_per_s
from benchmarks.baselines.slurm import slurm_cluster
from tests.lab.cluster import Cluster, local_cluster
from tests.lab.waiting import wait_for
from vmq.client import Command, JobSpec, Result

CPUS = 64
CLIENTS = 4
MIN_RATIO = 1.0
_MINUTES = (10, 30, 60, 120, 240)
"""The time limits that the submitted jobs have in turn."""


@contextmanager
def idle_cluster(database: str) -> Iterator[Cluster]:
    with tempfile.TemporaryDirectory() as home, new_database(database) as url:
        control = {"database_url": url, "timing": {"host_timeout": "60s"}}
        host = {"host_cpus": CPUS, "host_memory": "256G", "worker": {"heartbeat": "10s"}}
        with local_cluster(home, driver="test", control=control, **host) as cluster:
            wait_for(lambda: cluster.client.hosts.list()[0].state == "up", "the host to be up")
            yield cluster


def submissions_per_s(cluster: Cluster, count: int) -> float:
    jobs = cluster.client.jobs
    jobs.wait_until_started(cluster.submit("filler", cpus=CPUS).id)
    specs = [JobSpec(image="tick", time_s=60 * minutes) for minutes in _time_limits(count)]
    with ThreadPoolExecutor(CLIENTS) as clients:
        rate = rate_per_s(
            cluster, lambda: list(clients.map(jobs.submit, specs)), count, "submissions"
        )
    assert jobs.get(1 + count).in_queue
    return rate


def tasks_per_s(cluster: Cluster, count: int) -> float:
    jobs, blank = cluster.client.jobs, cluster.home / "blank"
    blank.write_bytes(bytes(4096))
    cluster.vmq("image", "add", "blank", blank, "--memory", "128M")
    spec = JobSpec(image="blank", array=f"1-{count}", command=Command(argv=("exit", "0")))

    def run_array() -> None:
        array = jobs.wait_for_result(jobs.submit(spec).id)
        assert array.tasks == {Result.SUCCEEDED: count}, array.tasks

    rate = rate_per_s(cluster, run_array, count, "tasks")
    assert not any((cluster.state_dir("host1") / "vms").iterdir())
    return rate


def slurm_submissions_per_s(count: int) -> float:
    with tempfile.TemporaryDirectory() as folder, slurm_cluster(Path(folder), CPUS) as slurm:
        slurm.fill()
        jobs = [(f"--time={minutes}",) for minutes in _time_limits(count)]
        return count / slurm.submit(jobs, CLIENTS)


def slurm_tasks_per_s(count: int) -> float:
    with tempfile.TemporaryDirectory() as folder, slurm_cluster(Path(folder), CPUS) as slurm:
        return count / slurm.run_array(count)


def _time_limits(count: int) -> list[int]:
    return [_MINUTES[number % len(_MINUTES)] for number in range(count)]


def compare(
    what: str,
    ours: Callable[[Cluster, int], float],
    slurms: Callable[[int], float],
    count: int,
    rounds: int,
    databases: list[str],
) -> None:
    def on_new_cluster(database: str) -> float:
        with idle_cluster(database) as cluster:
            return ours(cluster, count)

    # Interleaved, so that a change in the machine's load falls on all.
    baseline, *measured = zip(
        *((slurms(count), *map(on_new_cluster, databases)) for _ in range(rounds)), strict=True
    )
    print(f"{count:,} {what}: Slurm does {statistics.median(baseline):.0f} a second")
    for database, rates in zip(databases, measured, strict=True):
        ratios = sorted(rate / slurm for rate, slurm in zip(rates, baseline, strict=True))
        ratio = statistics.median(ratios)
        print(
            f"vmq on {database}: {statistics.median(rates):.0f} a second; ratio {ratio:.2f} "
            f"({ratios[0]:.2f} to {ratios[-1]:.2f}); "
            f"at least {MIN_RATIO}: {verdict(ratio >= MIN_RATIO)}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--submissions", type=int, default=2000, help="0 leaves them out")
    parser.add_argument("--tasks", type=int, default=2000, help="0 leaves them out")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--databases", nargs="+", choices=DATABASES, default=DATABASES)
    options = parser.parse_args()
    for what, ours, slurms, count in (
        ("submissions", submissions_per_s, slurm_submissions_per_s, options.submissions),
        ("tasks", tasks_per_s, slurm_tasks_per_s, options.tasks),
    ):
        if count:
            compare(what, ours, slurms, count, options.rounds, options.databases)


if __name__ == "__main__":
    main()
