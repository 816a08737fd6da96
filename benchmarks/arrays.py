"""Submitting, listing and destroying an array of 100,000 tasks, against a bare `vmq list`."""

import compileall
import tempfile
from pathlib import Path

import vmq
from benchmarks import print_ratio, timed
from tests.lab.cluster import local_cluster
from tests.lab.waiting import wait_for

ROUNDS = 11
TASKS = 100_000
MAX_RATIO = 4.0


def main() -> None:
    compileall.compile_dir(vmq.__path__[0], quiet=1)
    with tempfile.TemporaryDirectory() as home, local_cluster(home, driver="test") as cluster:
        blank, lines = Path(home, "blank"), Path(home, "lines")
        blank.write_bytes(bytes(4096))
        lines.write_text("".join(f"sample-{number}.fastq\n" for number in range(TASKS)))
        cluster.vmq("image", "add", "blank", blank, "--memory", "128M")
        run = ("run", "--image", "blank", "--name", "sweep", "--detach")
        for tasks in (("--array", f"1-{TASKS}"), ("--each-line", lines)):
            steps = ((*run, *tasks, "--", "true"), ("list",), ("destroy", "sweep"))
            bare_s, all_s = [], []
            for _ in range(ROUNDS):
                bare_s.append(timed(lambda: cluster.vmq("list")))
                all_s.append(timed(lambda steps=steps: [cluster.vmq(*step) for step in steps]))
                wait_for(lambda: not cluster.client.jobs.list(), "the array to end")
            what = f"submit with {tasks[0]}, list and destroy"
            print_ratio(what, all_s, "a bare vmq list", bare_s, MAX_RATIO)


if __name__ == "__main__":
    main()
