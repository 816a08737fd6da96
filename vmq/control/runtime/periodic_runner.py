"""What a periodic task is, and the runner that every service uses for its part of the list."""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import partial

from vmq.control.core.plane import ControlPlane
from vmq.control.runtime.task_monitor import Service, TaskFailed, TaskMonitor
from vmq.model.errors import Unreachable

_MAX_UNREAD_REPORTS = 100
_MAX_WAIT_S = 2.0
"""How long a tick waits for its threads. A service cannot stop while it waits."""


@dataclass(frozen=True)
class PeriodicTask:
    name: str
    """As the log, `vmq doctor` and the metrics show it."""
    run: Callable[[ControlPlane], None]
    thread: str = "main"
    """Tasks of one service and thread run in the list's order, and hold up no other thread."""
    service: Service = Service.CONTROL
    interval_s: float = 0.0
    """By default, it runs at every tick."""
    bucket_interval_s: float = 0.0
    """A longer interval for when the store is a bucket, which charges for listing."""
    start_delay_s: float = 0.0
    """How long its service must have been running."""
    needs_fresh_reports: bool = False
    """It acts on a host's silence, so it is skipped while reports pile up unread: the host's
    answer may be among them, and acting would add to the load."""
    exclusive: bool = False
    """Only the process that leads its service runs it, so that work outside a transaction is not
    doubled. It must still be safe if two run at once, as they may when another takes over."""


Spawn = Callable[[Callable[[], None]], None]
"""Runs a function, usually in the background."""


def spawn_thread(work: Callable[[], None]) -> None:
    threading.Thread(target=work, daemon=True).start()


@dataclass
class _Thread:
    tasks: list[PeriodicTask] = field(default_factory=list)
    busy: threading.Lock = field(default_factory=threading.Lock)


class PeriodicRunner:
    """Runs the tasks of the service that `monitor` belongs to."""

    def __init__(
        self,
        plane: ControlPlane,
        tasks: Iterable[PeriodicTask],
        monitor: TaskMonitor,
        spawn: Spawn = spawn_thread,
        leads: Callable[[], bool] = lambda: True,
    ) -> None:
        self._plane = plane
        self._leads = leads
        self._monitor = monitor
        self._spawn = spawn
        self._threads: dict[str, _Thread] = {}
        for task in tasks:
            if task.service is monitor.service:
                self._threads.setdefault(task.thread, _Thread()).tasks.append(task)
        self._started_at: float | None = None
        self._ran_at: dict[str, float] = {}
        self._failures: deque[TaskFailed] = deque()
        self._collecting = threading.Lock()

    def tick(self) -> list[TaskFailed]:
        """Run what is due, and return the failures that no earlier tick has returned.

        A thread that is still busy misses the tick, and a later tick returns its failures.
        """
        if self._started_at is None:
            self._started_at = self._plane.clock()
        running = []
        for thread in self._threads.values():
            if thread.busy.acquire(blocking=False):
                running.append(finished := Future[None]())
                self._spawn(partial(self._run_thread, thread, self._started_at, finished))
        wait(running, _MAX_WAIT_S)
        with self._collecting:
            return [self._failures.popleft() for _ in range(len(self._failures))]

    def restart_delays(self) -> None:
        """After an outage, the tasks with a `start_delay_s` wait again."""
        self._started_at = None

    def _run_thread(self, thread: _Thread, started_at: float, finished: Future[None]) -> None:
        try:
            now = self._plane.clock()
            self._run_in_order(self._due(thread.tasks, started_at, now), now)
        finally:
            thread.busy.release()
            finished.set_result(None)

    def _due(self, tasks: list[PeriodicTask], started_at: float, now: float) -> list[PeriodicTask]:
        # With `abs`, a clock that is set back does not stop the tasks.
        due = [
            task
            for task in tasks
            if (not task.exclusive or self._leads())
            and abs(now - started_at) >= task.start_delay_s
            and abs(now - self._ran_at.get(task.name, -math.inf)) >= self._interval_s(task)
        ]
        if any(task.needs_fresh_reports for task in due) and self._reports_pile_up():
            due = [task for task in due if not task.needs_fresh_reports]
        return due

    def _interval_s(self, task: PeriodicTask) -> float:
        return max(task.interval_s, task.bucket_interval_s if self._plane.settings.s3.is_on else 0)

    def _run_in_order(self, tasks: list[PeriodicTask], now: float) -> None:
        for task in tasks:
            self._ran_at[task.name] = now
            try:
                self._monitor.run(task.name, partial(task.run, self._plane))
            except TaskFailed as failure:
                self._failures.append(failure)
                if isinstance(failure.__cause__, Unreachable):
                    return  # the thread's other tasks would wait for the same server

    def _reports_pile_up(self) -> bool:
        try:
            return self._plane.broker.unread_reports() > _MAX_UNREAD_REPORTS
        except Unreachable:
            return True
