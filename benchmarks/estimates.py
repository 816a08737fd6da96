"""How far estimated starts are from real ones, and what a forecast costs.

python -m benchmarks.estimates [--only simulated|real|cost]... [--seeds N]
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from benchmarks import verdict
from benchmarks._workloads import cloud_trace
from benchmarks.planner import NOW, busy_cluster
from tests.lab.cluster import local_cluster
from tests.lab.estimated_workloads import told_and_happened
from vmq.scheduling.estimates import estimate
from vmq.scheduling.planner import plan
from vmq.scheduling.virtual.cluster import Overheads

MAX_ERROR_S = 15
# A policy, and the number of projects. With one, fair share reorders nothing.
CASES = (("fcfs", 1), ("easy", 1), ("conservative", 1), ("easy", 3), ("preemptive", 3))


def _print_errors(what: str, errors_s: Sequence[float], *, has_target: bool) -> None:
    within = sum(error <= MAX_ERROR_S for error in errors_s)
    target = f"; {verdict(within == len(errors_s))}" if has_target else ""
    print(
        f"{what}: {within} of {len(errors_s)} jobs within {MAX_ERROR_S} s; "
        f"median {statistics.median(errors_s):.1f} s, worst {max(errors_s):.0f} s{target}",
        flush=True,
    )


def simulated(seeds: int) -> None:
    """A job that was told nothing, or never started, counts as infinitely far out."""
    for policy, projects in CASES:
        runs = (told_and_happened(seed, policy, projects=projects) for seed in range(seeds))
        errors_s = [abs(told.error_s) for run in runs for told in run]
        _print_errors(f"{policy}, {projects} projects", errors_s, has_target=projects == 1)


def real(_seeds: int) -> None:
    """Room for two guests, a reservation that suspends both, and a queue with a gang in it."""
    with (
        tempfile.TemporaryDirectory() as home,
        local_cluster(home, hosts=1, host_memory="256M") as cluster,
    ):
        victims = [cluster.submit(time_s=time_s).id for time_s in (60, 75)]
        for job in victims:
            cluster.wait_for_state(job, "running")
        at = datetime.now(UTC) + timedelta(seconds=40)
        shapes = ({"count": 2, "at": at}, {}, {"count": 2}, {}, {}, {})
        jobs = victims + [cluster.submit(time_s=20, **shape).id for shape in shapes]
        told = {job: cluster.client.jobs.why(job).estimated_start for job in jobs}
        errors_s = []
        for job, start in told.items():
            cluster.wait_for_state(job, "done", timeout_s=600)
            errors_s.append(abs(cluster.client.jobs.get(job).started_at - start).total_seconds())
    _print_errors("real guests", errors_s, has_target=True)


def cost(_seeds: int) -> None:
    workload = cloud_trace(10_000)
    for hosts, queued in ((2, 100), (50, 2000), (1000, 20_000)):
        snapshot = busy_cluster(workload, hosts, 10 * hosts, queued + 20 * hosts)
        snapshot = replace(snapshot, projects={})
        began = time.process_time()
        explained = plan(snapshot, NOW, explain=True)
        between = time.process_time()
        told = estimate(snapshot, NOW, explained, Overheads())
        plan_s, cpu_s = between - began, time.process_time() - between
        waiting = [told[wait.job] for wait in explained.waits if wait.job in told]
        rough = sum(each.is_rough for each in waiting)
        print(
            f"{hosts} hosts, {len(explained.waits)} waiting: {cpu_s:.2f} CPU s, "
            f"{cpu_s / plan_s:.1f} times an explained plan; "
            f"{len(waiting) - rough} estimates and {rough} rough ones"
        )


def main() -> None:
    parts = {"simulated": simulated, "real": real, "cost": cost}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=parts)
    parser.add_argument("--seeds", type=int, default=40)
    arguments = parser.parse_args()
    for name in arguments.only or parts:
        parts[name](arguments.seeds)


if __name__ == "__main__":
    main()
