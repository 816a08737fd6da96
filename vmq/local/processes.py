"""Identifying, stopping and reaping processes."""

import ctypes
import os
import signal
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import psutil

_POLL_S = 0.02
_KILL_S = 5.0
_PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Identity:
    """Pids are reused, so a process is identified by its pid and its start time."""

    pid: int
    started_s: float
    """Since boot, so that setting the clock does not change it."""

    @classmethod
    def of(cls, pid: int) -> Self:
        return cls(pid, round(psutil.Process(pid).create_time() - psutil.boot_time(), 2))

    def is_alive(self) -> bool:
        try:
            process = psutil.Process(self.pid)
            # A zombie's other threads may still hold its sockets and locks.
            is_zombie = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
            return not is_zombie and self == self.of(self.pid)
        except psutil.NoSuchProcess:
            return False


def terminate(processes: Collection[Identity], grace_s: float) -> None:
    """Ask the processes to stop, and kill those that have not after the grace time."""
    for number, timeout_s in ((signal.SIGTERM, grace_s), (signal.SIGKILL, _KILL_S)):
        for process in filter(Identity.is_alive, processes):
            with suppress(ProcessLookupError):
                os.kill(process.pid, number)
                os.kill(process.pid, signal.SIGCONT)
        deadline = time.monotonic() + timeout_s
        while any(map(Identity.is_alive, processes)) and time.monotonic() < deadline:
            time.sleep(_POLL_S)


def kill_group(leader: int) -> None:
    """Kill the processes that a dead child left behind. Guests are in groups of their own."""
    with suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)


def adopt_orphans() -> None:
    """Become a subreaper, and so the parent of the guests once they daemonize.

    libvirt takes a guest for alive until it has been reaped, and a container's first process may
    do that late or never.
    """
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def reap_orphans(own_children: Collection[int]) -> None:
    """The status of one of `own_children` is left for its `Popen` to collect."""
    with suppress(ChildProcessError):
        while dead := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            if dead.si_pid in own_children:
                return
            os.waitpid(dead.si_pid, 0)


def is_listening(pid: int) -> bool:
    """Ask the process and not its port, where another program might answer."""
    try:
        sockets = psutil.Process(pid).net_connections("tcp")
    except psutil.Error:
        return False
    return any(each.status == psutil.CONN_LISTEN for each in sockets)
