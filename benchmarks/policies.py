"""Each policy's waits and slowdown, against a textbook scheduler's on the same log.

python -m benchmarks.policies [--policy NAME]... [LOG.swf ...]
"""

import argparse
import time
from pathlib import Path

from benchmarks import verdict
from benchmarks._workloads import batch_log
from benchmarks.baselines.textbook import finishing_times
from vmq.scheduling.config import POLICIES
from vmq.simulation.engine import Outcome, simulate
from vmq.simulation.figures import figures_of
from vmq.simulation.reading import read_workload
from vmq.simulation.scenario import Options, Scenario, scenario_of

MAX_RATIOS = {
    "fcfs": {"slowdown": 1, "mean wait": 1, "longest wait": 1},
    "easy": {"slowdown": 1.1, "mean wait": 1.1},
    "preemptive": {"slowdown": 0.2, "mean wait": 0.8, "longest wait": 1.5, "suspensions": 2},
}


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="*", type=Path)
    parser.add_argument("--policy", action="append", choices=POLICIES)
    arguments = parser.parse_args()
    workloads = {path.name: read_workload(path, "swf") for path in arguments.logs}
    for name, workload in (workloads or {"a generated log": batch_log(4000)}).items():
        print(f"{name}: {len(workload.requests)} jobs on {len(workload.hosts)} processors")
        scenario = scenario_of(workload, Options())
        for policy in arguments.policy or POLICIES:
            compare(scenario.under(policy))


if __name__ == "__main__":
    main()
