"""Each policy's waits and slowdown, against a textbook scheduler's on the same log.

python -m benchmarks.policies [--policy NAME]... [--jobs FIRST-LAST] [LOG.swf ...]

With --grid, `preemptive` against `easy` on hosts of each size, and at each cost of saving.
--host-cpus N and --saving GIB:RATE, which may be repeated, replace the grid's own values.
"""

import argparse
import math
import operator
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks import verdict
from benchmarks._workloads import batch_log
from benchmarks.baselines.textbook import finishing_times
from vmq.scheduling.config import POLICIES, Config
from vmq.simulation.engine import Outcome, simulate
from vmq.simulation.figures import Figures, figures_of
from vmq.simulation.reading import read_workload
from vmq.simulation.scenario import Options, Scenario, scenario_of
from vmq.simulation.workload import Workload

MAX_RATIOS = {
    "fcfs": {"slowdown": 1, "mean wait": 1, "longest wait": 1},
    "easy": {"slowdown": 1.1, "mean wait": 1.1},
    "preemptive": {"slowdown": 0.2, "mean wait": 0.8, "longest wait": 1.5, "suspensions": 2},
}
GRID_MAX_RATIOS = (0.7, 1.0, 1.5)
"""Of slowdown, mean wait and longest wait."""
GRID_HOST_CPUS = (1, 16, 64)
GRID_SAVING = ((1, 1000), (2, 200), (4, 100), (8, 50))
"""GiB for each vCPU, and MiB/s of saving and restoring. Only their ratio affects a schedule."""


def compare(scenario: Scenario) -> None:
    policy = scenario.config.policy
    baseline_policy = "fcfs" if policy == "fcfs" else "easy"
    began = time.process_time()
    finished_at = finishing_times(scenario.requests, len(scenario.hosts), baseline_policy)
    between = time.process_time()
    ours = figures_of(scenario, simulate(scenario))
    cpu_s = time.process_time() - between
    theirs = figures_of(scenario, Outcome(finished_at=finished_at))

    print(
        f"  {policy}, against textbook {baseline_policy}; {ours.refused} refused; {cpu_s:.0f} CPU s"
    )
    for name, value, baseline in (
        ("slowdown", ours.mean_bounded_slowdown, theirs.mean_bounded_slowdown),
        ("mean wait", ours.mean_wait_s, theirs.mean_wait_s),
        ("longest wait", ours.max_wait_s, theirs.max_wait_s),
        ("suspensions", ours.suspensions_per_job * ours.jobs, ours.jobs),
        ("CPU time", cpu_s, between - began),
    ):
        ratio, max_ratio = value / (baseline or 1), MAX_RATIOS.get(policy, {}).get(name)
        target = "" if max_ratio is None else f"at most {max_ratio}: {verdict(ratio <= max_ratio)}"
        print(f"    {name:13}{value:12.2f} /{baseline:12.2f} = {ratio:7.3f}  {target}", flush=True)


def on_hosts(workload: Workload, cpus: int, gib_per_cpu: int, rate_mib_s: float) -> Scenario:
    """Each processor becomes a VM of one vCPU. The network is twice as fast as the disks."""
    memory_mib = 1024 * gib_per_cpu
    requests = [
        replace(each, job=replace(each.job, size=replace(each.job.size, memory_mib=memory_mib)))
        for each in workload.requests
    ]
    options = Options(
        hosts=math.ceil(len(workload.hosts) / cpus),
        host_cpus=cpus,
        host_memory_mib=cpus * memory_mib,
        save_mib_s=rate_mib_s,
        restore_mib_s=rate_mib_s,
        config=Config(network_mib_s=2 * rate_mib_s),
    )
    return scenario_of(replace(workload, requests=requests), options)


def figures_under(policy: str, scenario: Scenario) -> Figures:
    scenario = scenario.under(policy)
    return figures_of(scenario, simulate(scenario))


def ratios(ours: Figures, easy: Figures) -> tuple[float, float, float]:
    return (
        ours.mean_bounded_slowdown / easy.mean_bounded_slowdown,
        ours.mean_wait_s / (easy.mean_wait_s or 1),
        ours.max_wait_s / (easy.max_wait_s or 1),
    )


def print_grid(
    workload: Workload, host_cpus: Sequence[int], savings: Sequence[tuple[int, int]]
) -> None:
    print("  vCPUs  GiB  MiB/s  slowdown  mean wait  longest wait  suspensions")
    for cpus in host_cpus:
        # It suspends nothing, so one run serves for every cost of saving.
        easy = figures_under("easy", on_hosts(workload, cpus, *savings[0]))
        for gib, rate in savings:
            ours = figures_under("preemptive", on_hosts(workload, cpus, gib, rate))
            slowdown, mean, longest = found = ratios(ours, easy)
            is_met = not ours.refused and all(map(operator.le, found, GRID_MAX_RATIOS))
            print(
                f"  {cpus:5}{gib:5}{rate:7}{slowdown:10.2f}{mean:11.2f}{longest:14.2f}"
                f"{ours.suspensions_per_job:13.2f}  {verdict(is_met)}",
                flush=True,
            )


def job_range(text: str) -> slice:
    first, last = map(int, text.split("-"))
    return slice(first - 1, last)


def saving(text: str) -> tuple[int, int]:
    gib, rate = map(int, text.split(":"))
    return gib, rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="*", type=Path)
    parser.add_argument("--policy", action="append", choices=POLICIES)
    parser.add_argument("--jobs", type=job_range, default=slice(None), metavar="FIRST-LAST")
    parser.add_argument("--grid", action="store_true")
    parser.add_argument("--host-cpus", action="append", type=int, metavar="N")
    parser.add_argument("--saving", action="append", type=saving, metavar="GIB:RATE")
    arguments = parser.parse_args()
    workloads = {path.name: read_workload(path, "swf") for path in arguments.logs}
    for name, log in (workloads or {"a generated log": batch_log(4000)}).items():
        workload = replace(log, requests=log.requests[arguments.jobs])
        print(f"{name}: {len(workload.requests)} jobs on {len(workload.hosts)} processors")
        if arguments.grid:
            host_cpus = arguments.host_cpus or GRID_HOST_CPUS
            print_grid(workload, host_cpus, arguments.saving or GRID_SAVING)
            continue
        scenario = scenario_of(workload, Options())
        for policy in arguments.policy or POLICIES:
            compare(scenario.under(policy))


if __name__ == "__main__":
    main()
