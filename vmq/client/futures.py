"""Commands as `concurrent.futures` futures. One thread of a client settles them all."""

import threading
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from vmq.client.commands import Commands, exit_status
from vmq.client.connection import Connection
from vmq.client.jobs import Jobs
from vmq.client.reports import Reports
from vmq.client.vms import Vms
from vmq.model.commands import STDERR, STDOUT
from vmq.model.errors import Refused, Unreachable, VmqError
from vmq.model.operations import Verb
from vmq.model.results import Result
from vmq.model.views.jobs import JobView

_POLL_S = 0.2
_PAGE = 1000
_CLOSE_TIMEOUT_S = 5.0
"""The thread may be waiting out an outage."""


@dataclass(frozen=True, kw_only=True)
class CompletedCommand:
    job: JobView
    exit_status: int
    stdout: bytes = field(repr=False)
    stderr: bytes = field(repr=False)
    missing: tuple[str, ...] = ()
    """The paths that were to be fetched, and were not there."""


class CommandFuture(Future[CompletedCommand]):
    """It is pending until its job has a result, so `cancel` also destroys a job that runs."""

    def __init__(self, jobs: Jobs, job: int, into: Path) -> None:
        super().__init__()
        self.job_id = job
        self.into = into
        self._jobs = jobs
        self._cancelling = threading.Lock()

    def cancel(self) -> bool:
        with self._cancelling:
            if self.done():
                return self.cancelled()
            if not super().cancel():
                return False
            self.set_running_or_notify_cancel()  # which wakes `wait` and `as_completed`
        with suppress(Refused):  # it has just ended
            self._jobs.act(self.job_id, Verb.DESTROY)
        return True


class Watcher:
    """Learns of results from the events, which costs the same for one job as for thousands."""

    def __init__(self, connection: Connection) -> None:
        self._read = connection.retrier.read
        self._jobs, self._reports = Jobs(connection), Reports(connection)
        self._commands, self._vms = Commands(connection), Vms(connection)
        self._lock = threading.Lock()
        self._futures: dict[int, CommandFuture] = {}
        self._unchecked: set[int] = set()
        """The jobs and arrays that may have had results before their events were watched for."""
        self._arrays: set[int] = set()
        self._thread: threading.Thread | None = None
        self._is_closed = threading.Event()
        connection.on_close.callback(self._close)

    def watch(self, job: JobView, folders: dict[int, Path]) -> list[CommandFuture]:
        """Return a future for each id, which is the job's own or that of one of its tasks."""
        futures = {each: CommandFuture(self._jobs, each, into) for each, into in folders.items()}
        with self._lock:
            self._futures |= futures
            self._unchecked.add(job.id)
            if job.tasks is not None:
                self._arrays.add(job.id)
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="vmq-futures", daemon=True)
                self._thread.start()
        return list(futures.values())

    def _close(self) -> None:
        self._is_closed.set()
        if (thread := self._thread) and thread is not threading.current_thread():
            thread.join(_CLOSE_TIMEOUT_S)

    def _run(self) -> None:
        try:
            latest = self._read(partial(self._reports.events, limit=1))
            last_event = latest[0].id if latest else 0
            while self._has_work():
                last_event = self._poll(last_event)
        except Exception as error:  # noqa: BLE001 - or the futures would wait for ever
            self._fail_all("the client was closed" if self._is_closed.is_set() else str(error))

    def _has_work(self) -> bool:
        with self._lock:
            self._futures = {job: each for job, each in self._futures.items() if not each.done()}
            if not self._futures:
                self._thread = None
            return bool(self._futures)

    def _poll(self, last_event: int) -> int:
        events = self._read(partial(self._reports.events, after=last_event, limit=_PAGE))
        with self._lock:
            jobs, self._unchecked = self._unchecked, set()
            watched = self._futures.keys() | self._arrays
        jobs |= {event.job for event in events if event.kind == "result" and event.job in watched}
        for job in sorted(filter(None, jobs)):
            self._check(self._read(partial(self._jobs.changed, job)))
        if self._is_closed.wait(_POLL_S if len(events) < _PAGE else 0):
            raise Unreachable
        return events[-1].id if events else last_event

    def _check(self, job: JobView) -> None:
        """A task that was cancelled before its turn has no event, and is found with its array."""
        for result in [each for each in Result if each in (job.tasks or ())]:
            for task in self._read(partial(self._jobs.list, array=job.id, result=result)):
                self._check(task)
        future = self._futures.get(job.id)
        if future and job.result and not future.done():
            with suppress(InvalidStateError):  # it was cancelled meanwhile
                try:
                    future.set_result(self._completed(job, future.into))
                except (VmqError, OSError) as error:
                    future.set_exception(error)

    def _completed(self, job: JobView, into: Path) -> CompletedCommand:
        def output(stream: str) -> bytes:
            return b"".join(data for vm in job.vms for data in self._vms.logs(vm.id, stream=stream))

        missing = self._commands.fetch_results(job, into)
        return CompletedCommand(
            job=job,
            exit_status=exit_status(job),
            stdout=output(STDOUT),
            stderr=output(STDERR),
            missing=tuple(missing),
        )

    def _fail_all(self, cause: str) -> None:
        with self._lock:
            futures, self._futures = self._futures, {}
            self._thread = None
        for job, future in futures.items():
            with suppress(InvalidStateError):
                advice = f"job {job} was not cancelled, and `vmq wait {job}` picks it up"
                future.set_exception(Unreachable(f"{cause}; {advice}"))
