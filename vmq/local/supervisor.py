"""Starts children, and starts them again when they die."""

import logging
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from vmq.local.children import Child
from vmq.local.home import Home, save
from vmq.local.plan import Plan
from vmq.local.process_table import ChildRecord, ProcessTable, stop_children
from vmq.local.processes import Identity, kill_group, reap_orphans
from vmq.model.errors import Refused
from vmq.model.units import MIB, format_span

_log = logging.getLogger(__name__)

_MIN_BACKOFF_S, _MAX_BACKOFF_S = 0.25, 15.0
_STABLE_S = 30.0
"""A child that has run this long is not in a crash loop, so its backoff is reset."""
_START_TIMEOUT_S = 120.0
_POLL_S = 0.1
_MAX_LOG_BYTES = 16 * MIB
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@dataclass
class _Run:
    child: Child
    process: subprocess.Popen[bytes]
    identity: Identity
    started_at: float
    backoff_s: float
    """The delay before this run."""
    restart_at: float | None = None


class Supervisor:
    """Leaving the `with` block stops every child."""

    def __init__(self, home: Home, plan: Plan) -> None:
        self._home = home
        self._plan = plan
        self._runs: dict[str, _Run] = {}
        self._is_stopping = False

    def __enter__(self) -> Self:
        self._handlers = {number: signal.signal(number, self._stop) for number in _STOP_SIGNALS}
        self._save_process_table()
        return self

    def __exit__(self, *_: object) -> None:
        stop_children(self._child_records())
        for run in self._runs.values():
            run.process.poll()
        self._home.process_table_file.unlink(missing_ok=True)
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def start(self, children: Iterable[Child]) -> None:
        for child in children:
            self._spawn(child, backoff_s=0)

    def wait_until_ready(self) -> None:
        for name, run in self._runs.items():
            self.wait_for(partial(run.child.is_ready, run.process.pid), name)

    def wait_for(self, condition: Callable[[], bool], name: str) -> None:
        """Wait on the child of that name. While the cluster starts, any death is a failure."""
        deadline = time.monotonic() + _START_TIMEOUT_S
        while not condition():
            if self._is_stopping:
                raise Refused("the cluster was stopped while it started")
            for other, run in self._runs.items():
                if run.process.poll() is not None:
                    raise start_failure(self._home, other)
            if time.monotonic() > deadline:
                log = self._home.log(name)
                raise Refused(
                    f"{name} was not ready within {format_span(_START_TIMEOUT_S)}; see {log}"
                )
            self._pause()

    def keep_running(self) -> None:
        """Return when a signal asks to stop."""
        while not self._is_stopping:
            for run in list(self._runs.values()):
                self._restart_if_dead(run, time.monotonic())
            self._pause()

    def _pause(self) -> None:
        """Reap and sleep. Startup needs this too, since libvirt's probes of QEMU are orphans."""
        reap_orphans({run.process.pid for run in self._runs.values() if run.restart_at is None})
        time.sleep(_POLL_S)

    def _restart_if_dead(self, run: _Run, now: float) -> None:
        if run.restart_at is None and (status := run.process.poll()) is not None:
            kill_group(run.process.pid)
            run.backoff_s = next_backoff_s(run.backoff_s, lived_s=now - run.started_at)
            run.restart_at = now + run.backoff_s
            name = run.child.name
            _log.warning("%s ended with status %d; restarting in %g s", name, status, run.backoff_s)
        if run.restart_at is not None and now >= run.restart_at:
            try:
                self._spawn(run.child, run.backoff_s)
            except OSError as error:
                # A full disk, say, must not take the children that still run down with it.
                _log.error("%s cannot be restarted yet: %s", run.child.name, error)
                run.restart_at = now + _MAX_BACKOFF_S

    def _spawn(self, child: Child, backoff_s: float) -> None:
        with _rotated(self._home.log(child.name)).open("ab") as log:
            process = subprocess.Popen(
                child.argv,
                env=child.environment,
                cwd=self._home.path,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C is for the supervisor, which stops them in order
            )
        identity = Identity.of(process.pid)
        self._runs[child.name] = _Run(child, process, identity, time.monotonic(), backoff_s)
        self._save_process_table()

    def _child_records(self) -> tuple[ChildRecord, ...]:
        runs = self._runs.items()
        return tuple(
            ChildRecord(run.child.role, name, run.child.host, run.identity) for name, run in runs
        )

    def _save_process_table(self) -> None:
        save(
            self._home.process_table_file,
            ProcessTable(self._plan, Identity.of(os.getpid()), self._child_records()),
        )

    def _stop(self, *_: object) -> None:
        self._is_stopping = True


def next_backoff_s(last_backoff_s: float, *, lived_s: float) -> float:
    if lived_s >= _STABLE_S:
        return _MIN_BACKOFF_S
    return min(max(2 * last_backoff_s, _MIN_BACKOFF_S), _MAX_BACKOFF_S)


def start_failure(home: Home, name: str) -> Refused:
    log = home.log(name)
    last_line = log.read_text(errors="replace").strip().rpartition("\n")[2].removeprefix("vmq: ")
    return Refused(f"{name} could not start ({last_line[:300] or 'it said nothing'}); see {log}")


def _rotated(log: Path) -> Path:
    if log.exists() and log.stat().st_size > _MAX_LOG_BYTES:
        log.replace(log.with_suffix(".log.1"))
    return log
