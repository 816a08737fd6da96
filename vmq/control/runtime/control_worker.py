"""What the control worker does for each message, apart from Celery and from real time."""

from collections.abc import Callable, Sequence
from functools import partial

from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.monitoring import nodes
from vmq.control.placement import passes
from vmq.control.runtime.inbox import ReportInbox
from vmq.control.runtime.periodic_runner import PeriodicRunner, PeriodicTask, Spawn, spawn_thread
from vmq.control.runtime.task_monitor import Service, TaskFailed, TaskMonitor
from vmq.messaging.processes import Process
from vmq.model.errors import Unreachable


class ControlWorker:
    """Work that fails is logged and recorded, and then raised as `TaskFailed`."""

    def __init__(
        self,
        plane: ControlPlane,
        periodic_tasks: Sequence[PeriodicTask],
        *,
        announce_failure: Callable[[str], None] = lambda _: None,
        spawn: Spawn = spawn_thread,
        leads: Callable[[], bool] = lambda: True,
    ) -> None:
        self._plane = plane
        self._monitor = TaskMonitor(plane, Service.CONTROL, announce_failure)
        shared = [task for task in periodic_tasks if not task.exclusive]
        exclusive = [task for task in periodic_tasks if task.exclusive]
        self._shared = PeriodicRunner(plane, shared, self._monitor, spawn)
        self._exclusive = PeriodicRunner(plane, exclusive, self._monitor, spawn, leads)
        self.inbox = ReportInbox(plane, self._monitor)

    def tick(self) -> None:
        _raise_one(self._shared.tick())

    def tick_exclusive(self) -> None:
        """On the worker's own timer, since every tick from beat may go to another worker."""
        _raise_one(self._exclusive.tick())

    def place(self) -> bool:
        """Return whether a pass ran in vain."""
        return self._monitor.run("place", partial(passes.place, self._plane), intermittent=True)

    def note_alive(self, process: Process) -> None:
        self._note(nodes.note_alive, process)

    def note_stopped(self, process: Process) -> None:
        self._note(nodes.note_stopped, process)

    def _note(self, note: Callable[[Transaction, Process], object], process: Process) -> None:
        def write() -> None:
            with self._plane.write() as tx:
                note(tx, process)

        self._monitor.run("record_beat", write)


def _raise_one(failures: list[TaskFailed]) -> None:
    if failures:
        # An outage fails many tasks, and must not hide a failure that has another cause.
        raise min(failures, key=lambda failure: isinstance(failure.__cause__, Unreachable))
