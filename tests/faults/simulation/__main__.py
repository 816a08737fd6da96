"""python -m tests.faults.simulation --seeds N [--first K] [--jobs J]"""

import argparse
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from tests.faults.simulation.runner import prepare_process, run_seed

_MAX_FAILURE_TRACES = 1


def main():
    parser = argparse.ArgumentParser(description="Run seeded faults against the promises.")
    parser.add_argument("--seeds", type=int, default=100, help="how many to run")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes run them")
    parser.add_argument(
        "--trace", "--story", action="store_true", help="print passing seeds' traces too"
    )
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.seeds)

    counts, failed = Counter(), []
    with ProcessPoolExecutor(options.jobs, get_context("spawn"), prepare_process) as pool:
        for result in pool.map(run_seed, seeds, chunksize=5):
            counts += result.counts
            if options.trace or (result.failure and len(failed) < _MAX_FAILURE_TRACES):
                print(result.trace)
            if result.failure:
                failed.append(result.seed)
                print(f"seed {result.seed}: {result.failure}", flush=True)

    for what, count in sorted(counts.items()):
        print(f"{count:10}  {what}")
    times = os.times()
    cpu_s = (times.children_user + times.children_system) / max(len(seeds), 1)
    print(f"{len(seeds)} seeds from {options.first}, {len(failed)} failed, {cpu_s:.2f} CPU s each")
    if failed:
        print(f"replay: python -m tests.faults.simulation --seeds 1 --first {failed[0]}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
