"""People on `gateway` who keep running commands, half through the balancer and half directly."""

import itertools
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from tests.faults.real.failover import witness
from tests.faults.real.failover.site import BALANCER, BOTH_APIS
from tests.lab.waiting import wait_for

STATUS = 7
_PATIENCE_S = 300
_TELL_WITNESS = f"""
    run=$(cat /proc/sys/kernel/random/uuid)
    until echo "$NAME $run" | nc 10.0.2.2 {witness.PORT} 2> /dev/null | grep -q noted
    do sleep 1; done
"""
_SHORT = f'{_TELL_WITNESS} echo begun; sleep 2; cat sent > fetched; echo "$NAME"; exit {STATUS}'
_ECHO = f"{_TELL_WITNESS} cat; exit {STATUS}"


@dataclass(frozen=True)
class Run:
    name: str
    url: str
    status: int
    output: str
    errors: str
    fetched: str | None

    @property
    def was_refused(self):
        """It ended at once, saying that nothing was submitted."""
        return self.status != STATUS and self.errors.startswith("Error: cannot reach the cluster")


class Load:
    """Short runs follow each other, and one run for each URL stays attached throughout."""

    def __init__(self, site, pool):
        self._site = site
        self._folder = site.asker.folder / "runs"
        self._ledger = site.asker.folder / "witnessed"
        self._numbers = itertools.count()
        self._is_over = threading.Event()
        self._typed = ""
        self._started = []
        self.runs = []
        self._folder.mkdir()
        for host in site.hosts.values():
            host.spawn(sys.executable, "-m", witness.__name__, self._ledger)
        self._attached = {
            name: self._attach(name, url)
            for name, url in (("balanced", BALANCER), ("direct", BOTH_APIS))
        }
        self._people = [pool.submit(self._keep_running, url) for url in (BALANCER, BOTH_APIS)]

    def wait_until_all_carry_on(self):
        """Each attached run echoes a new line, and each person ends a run that began after now."""
        first = next(self._numbers)
        self._typed += (line := f"line {first}\n")
        for process in self._attached.values():
            process.stdin.write(line)
            process.stdin.flush()
        for name, process in self._attached.items():

            def has_echoed(name=name, process=process):
                assert process.poll() is None, (self._folder / f"{name}.err").read_text()
                return (self._folder / f"{name}.out").read_text() == self._typed

            wait_for(has_echoed, f"the attached run {name} to echo", _PATIENCE_S)

        def served():
            new = (run for run in self.runs if int(run.name.removeprefix("run")) > first)
            return {run.url for run in new if run.status == STATUS}

        wait_for(lambda: len(served()) == len(self._people), "new runs to end", _PATIENCE_S)

    def finish(self):
        """Return the attached runs' statuses."""
        self._is_over.set()
        for process in self._attached.values():
            process.stdin.close()
        for person in self._people:
            person.result(_PATIENCE_S)
        return {name: process.wait(_PATIENCE_S) for name, process in self._attached.items()}

    def abandon(self):
        self._is_over.set()
        for process in self._started:
            process.kill()

    def times_run(self):
        """By name. A line that is sent again has the same random id, and counts once."""
        return Counter(line.split()[0] for line in set(self._ledger.read_text().splitlines()))

    def _attach(self, name, url):
        with (
            (self._folder / f"{name}.out").open("w") as out,
            (self._folder / f"{name}.err").open("w") as err,
        ):
            streams = {"stdin": subprocess.PIPE, "stdout": out, "stderr": err}
            return self._start(name, url, _ECHO, "--image", "sshd", "--stdin", **streams)

    def _keep_running(self, url):
        while not self._is_over.is_set():
            name = f"run{next(self._numbers)}"
            (folder := self._folder / name).mkdir()
            (folder / "sent").write_text(name)
            files = ("--send", folder, "--fetch", "fetched", "--into", folder)
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            process = self._start(name, url, _SHORT, "--image", "linux", *files, **pipes)
            output, errors = process.communicate()
            fetched = file.read_text() if (file := folder / "fetched").exists() else None
            self.runs.append(Run(name, url, process.returncode, output, errors, fetched))
            if process.returncode != STATUS:
                self._is_over.wait(1)

    def _start(self, name, url, script, *options, **streams):
        request = ("--name", name, "--env", f"NAME={name}", *options)
        command = ("vmq", "run", *request, "--", "sh", "-c", script)
        process = self._site.asker.spawn(
            *command, env=self._site.as_user(url), text=True, **streams
        )
        self._started.append(process)
        return process


@contextmanager
def steady_load(site):
    with ThreadPoolExecutor() as pool:
        load = Load(site, pool)
        try:
            load.wait_until_all_carry_on()
            yield load
        finally:
            load.abandon()
