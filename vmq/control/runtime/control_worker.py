"""What the control worker does for each message, apart from Celery and from real time."""

from collections.abc import Callable, Iterable
from functools import partial

from vmq.control.core.plane import ControlPlane
from vmq.control.placement import passes
from vmq.control.runtime.inbox import ReportInbox
from vmq.control.runtime.periodic_runner import PeriodicRunner, PeriodicTask, Spawn, spawn_thread
from vmq.control.runtime.task_monitor import Service, TaskMonitor
from vmq.model.errors import Unreachable


class ControlWorker:
    """Work that fails is logged and recorded, and then raised as `TaskFailed`."""

    def __init__(
        self,
        plane: ControlPlane,
        periodic_tasks: Iterable[PeriodicTask],
        *,
        announce_failure: Callable[[str], None] = lambda _: None,
        spawn: Spawn = spawn_thread,
    ) -> None:
        self._plane = plane
        self._monitor = TaskMonitor(plane, Service.CONTROL, announce_failure)
        self._periodic = PeriodicRunner(plane, periodic_tasks, self._monitor, spawn)
        self.inbox = ReportInbox(plane, self._monitor)

    def tick(self) -> None:
        if failures := self._periodic.tick():
            # An outage fails many tasks, and must not hide a failure that has another cause.
            raise min(failures, key=lambda failure: isinstance(failure.__cause__, Unreachable))

    def place(self) -> None:
        self._monitor.run("place", partial(passes.place, self._plane), intermittent=True)
