"""python -m tests.faults.simulation --seeds N [--first K] [--jobs J]"""

import argparse
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from tests.faults.simulation.play import play, prepare_process

_STORIES_TOLD = 1


def main():
    parser = argparse.ArgumentParser(description="Play seeded faults against the promises.")
    parser.add_argument("--seeds", type=int, default=100, help="how many to play")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes play them")
    parser.add_argument("--story", action="store_true", help="tell passing seeds' stories too")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.seeds)

    tally, failed = Counter(), []
    with ProcessPoolExecutor(options.jobs, get_context("spawn"), prepare_process) as pool:
        for result in pool.map(play, seeds, chunksize=5):
            tally += result.tally
            if options.story or (result.failure and len(failed) < _STORIES_TOLD):
                print(result.story)
            if result.failure:
                failed.append(result.seed)
                print(f"seed {result.seed}: {result.failure}", flush=True)

    for what, count in sorted(tally.items()):
        print(f"{count:10}  {what}")
    times = os.times()
    cpu_s = (times.children_user + times.children_system) / max(len(seeds), 1)
    print(f"{len(seeds)} seeds from {options.first}, {len(failed)} failed, {cpu_s:.2f} CPU s each")
    if failed:
        print(f"replay: python -m tests.faults.simulation --seeds 1 --first {failed[0]}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
