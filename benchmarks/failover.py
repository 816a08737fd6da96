"""How soon jobs start again after each part of a highly available control plane dies.

Under a steady load of `vmq run`, a job for each host is submitted at the moment of death. The
figure is the time until both run, against the same with nothing dead. The lab needs root.
"""

import argparse
import tempfile
import time
import uuid
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from benchmarks import verdict
from tests.faults.real.failover.faults import FAULTS
from tests.faults.real.failover.load import steady_load
from tests.faults.real.failover.site import Site, highly_available_site
from tests.lab.waiting import wait_for

MAX_S = 30


class Probe:
    """A job for each host, from `start` until it runs."""

    def __init__(self, site: Site, pool: ThreadPoolExecutor) -> None:
        self._site, self._pool = site, pool
        self._names = {host: f"probe-{uuid.uuid4().hex[:8]}" for host in site.hosts}
        self._running: list[Future[float]] = []

    def start(self) -> None:
        self._began = time.perf_counter()
        self._running = [self._pool.submit(self._run_on, host) for host in self._names]

    def seconds(self) -> float:
        return max(each.result() for each in self._running) - self._began

    def clean_up(self) -> None:
        self._site.vmq_as_user("destroy", *self._names.values())

    def _run_on(self, host: str) -> float:
        site, name = self._site, self._names[host]
        request = ("--image", "tick", "--name", name, "--host", host, "--idempotency-key", name)
        command = ("vmq", "submit", *request, "--wait")
        wait_for(lambda: site.asker.succeeds(*command, env=site.as_user()), f"a start on {host}")
        return time.perf_counter()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=FAULTS, default=FAULTS)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        highly_available_site(Path(folder)) as site,
        steady_load(site),
        ThreadPoolExecutor() as pool,
    ):
        (probe := Probe(site, pool)).start()
        print(f"nothing: {probe.seconds():.1f} s", flush=True)
        for part in (part for part in FAULTS if part in options.parts):
            probe.clean_up()
            site.wait_until_sound()
            probe = Probe(site, pool)
            with FAULTS[part](site, probe.start):
                seconds = probe.seconds()
            met = verdict(seconds <= MAX_S)
            print(f"{part}: {seconds:.1f} s; the target of {MAX_S} s is {met}", flush=True)


if __name__ == "__main__":
    main()
