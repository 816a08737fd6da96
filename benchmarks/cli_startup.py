"""The whole `vmq list` process, against a Python that only imports click and the HTTP library."""

import compileall
import subprocess
import sys
import tempfile

import vmq
from benchmarks import print_ratio, timed
from tests.lab.cluster import local_cluster

ROUNDS = 31
JOBS = 20
MAX_RATIO = 2.0


def main() -> None:
    # As pip does for the baseline's libraries, and for vmq unless it is installed editable.
    compileall.compile_dir(vmq.__path__[0], quiet=1)
    bare = (sys.executable, "-c", "import click, httpx2")
    with tempfile.TemporaryDirectory() as home, local_cluster(home, driver="test") as cluster:
        for _ in range(JOBS):
            cluster.submit()
        ours_s, baseline_s = [], []
        # Interleaved, so that a change in the machine's load falls on both.
        for _ in range(ROUNDS):
            ours_s.append(timed(lambda: cluster.vmq("list")))
            baseline_s.append(timed(lambda: subprocess.run(bare, capture_output=True, check=True)))
    print_ratio(f"vmq list, {JOBS} jobs", ours_s, bare[-1], baseline_s, MAX_RATIO)


if __name__ == "__main__":
    main()
