"""Jobs that run a command: sending a folder in, following the output, and fetching results."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from vmq.client import uploading
from vmq.client.connection import Routes, path
from vmq.client.jobs import JobRef, Jobs, await_change
from vmq.client.terminals import Terminal
from vmq.client.vms import Vms
from vmq.messaging.transfers import PlannedUpload, UploadKind
from vmq.model.commands import RESULTS, STDERR, STDOUT
from vmq.model.errors import Invalid, NotFound, Refused
from vmq.model.jobs import JobSpec
from vmq.model.results import Result, exit_status_of
from vmq.model.states import DOWN, State
from vmq.model.units import MIB
from vmq.model.views.data import FolderDigest
from vmq.model.views.jobs import JobView

if TYPE_CHECKING:
    from vmq.client.futures import CommandFuture, Watcher

_POLL_S = 0.15
_SLOW_TO_HASH_BYTES = 64 * MIB
_LATE_STATUS_S = 30.0
"""A host sends a command's results before its status, and they may be large."""


class Commands(Routes):
    def send_folder(self, folder: Path, project: str | None = None) -> str:
        """Return the id for `Command.folder`, which is good for a day.

        What its `.vmqignore` names is left out. A folder that is unchanged is not uploaded again.
        It counts against the storage quota of `project`, which is by default your first.
        """
        from vmq.client import folders  # which would slow every other command's start

        tar = folders.for_command(folder)
        size_bytes, confirm = tar.size_bytes, self._api.retrier.confirm
        with suppress(NotFound):  # from an older server
            reuse = path("folders", "reuse")
            ask = partial(self._api.post, str | None, reuse)  # type: ignore[arg-type]
            if size_bytes > _SLOW_TO_HASH_BYTES:
                confirm(partial(ask, FolderDigest(None, size_bytes, project)))
            digest = folders.digest_of(tar, project)
            if known := confirm(partial(ask, digest)):
                return str(known)
        query = {"project": project, "size_bytes": size_bytes}
        plan = PlannedUpload(kind=UploadKind.FOLDER, project=project, size_bytes=size_bytes)
        request = (str, "POST", path("folders"), query)
        # A second copy only expires unused.
        return confirm(lambda: uploading.upload(self._api, plan, tar.blocks(), *request))

    def follow(
        self,
        job: JobRef,
        on_output: Callable[[str, bytes], None],
        on_change: Callable[[JobView], None] = lambda _: None,
        *,
        only: str | None = None,
    ) -> JobView:
        """Forward all of `stdout` and `stderr`, and return the job when it is over.

        If the job is retried meanwhile, the output of each attempt follows that of the last.
        """
        jobs, vms, retrier = Jobs(self._api), Vms(self._api), self._api.retrier
        view = retrier.read(partial(jobs.changed, job))
        offsets: Counter[tuple[str, str]] = Counter()
        last = view

        def forward_new_output(attempt: JobView) -> None:
            ids = [vm.id for vm in attempt.vms if only in (None, vm.id)]
            for vm, stream in product(ids, (STDOUT, STDERR)):
                for data in vms.logs(vm, stream=stream, offset=offsets[vm, stream]):
                    on_output(stream, data)
                    offsets[vm, stream] += len(data)

        while True:
            if view.attempt != last.attempt:
                forward_new_output(last)
            on_change(last := view)
            # A guest's output can come before the news that it runs.
            may_write = view.command and (view.time_used_s or not view.in_queue)
            try:
                if may_write:
                    forward_new_output(view)
            except Refused:  # its zone is offline, which the job's state will say
                if view.zone is None or view.state in DOWN:
                    raise
            if view.state in DOWN and not self._expects_more(view):
                return view
            seen = sum(offsets[vm.id, stream] for vm in view.vms for stream in (STDOUT, STDERR))
            view = self._await_news(view, seen if may_write else None, only)

    def send_input(self, job: JobRef, blocks: Iterable[bytes]) -> None:
        """For a command with `stdin`. Return once its guest has all of them, or is down."""
        from vmq.client import attaching, connecting  # SSH would slow every command's start

        attaching.send_input(connecting.Connector(self._api, job, waits_at_rest=True), blocks)

    def attach(
        self,
        job: JobRef,
        terminal: Terminal,
        keys: Iterable[bytes],
        on_screen: Callable[[bytes], None],
        *,
        on_wait: Callable[[str], None] = lambda _: None,
    ) -> None:
        """For a command with `pty`. Return once it has ended, or its guest is down."""
        from vmq.client import attaching, connecting

        connector = connecting.Connector(self._api, job, on_wait=on_wait, waits_at_rest=True)
        attaching.attach(connector, terminal, keys, on_screen)

    def fetch_results(self, job: JobView, into: Path) -> list[str]:
        """Unpack the results, and return those that are missing.

        Each task of an array gets a folder named for its index, and each of several VMs one too.
        """
        import tempfile

        from vmq.client import folders

        missing = []
        list_tasks = partial(Jobs(self._api).list, array=job.id)
        for task in self._api.retrier.read(list_tasks) if job.results and job.tasks else ():
            lacking = self.fetch_results(task, into / str(task.index))
            missing += [f"{task.index}/{each}" for each in lacking]
        for vm in job.vms if job.results else ():
            if vm.exit_status is None:  # which a guest sends only after its results
                missing += job.results
                continue
            with tempfile.TemporaryFile() as archive:
                archive.writelines(Vms(self._api).logs(vm.id, stream=RESULTS))
                archive.seek(0)
                folder = into if job.count == 1 else into / vm.name
                missing += folders.unpack(archive, job.results, folder)
        return missing

    def submit(self, spec: JobSpec, *, into: Path = Path()) -> "CommandFuture":
        """Run the job's command. Its results are in `into` by the time that the future is done."""
        if spec.command is None or spec.is_array:
            raise Invalid("a future needs a job with a command; for an array, use `map`")
        job = Jobs(self._api).submit(spec)
        return self._watcher.watch(job, {job.id: into})[0]

    def map(
        self, spec: JobSpec, entries: Iterable[str], *, into: Path = Path()
    ) -> list["CommandFuture"]:
        """Run the command as one array, with each entry in the `VMQ_ENTRY` of one task.

        Return a future for each entry, in order. A task's results go to `into/INDEX`.
        """
        if not (entries := tuple(entries)):
            return []
        job = Jobs(self._api).submit(replace(spec, entries=entries))
        folders = {job.id + 1 + index: into / str(index) for index in range(len(entries))}
        return self._watcher.watch(job, folders)

    @cached_property
    def _watcher(self) -> "Watcher":
        from vmq.client.futures import Watcher

        return Watcher(self._api)

    def _await_news(self, job: JobView, output_bytes: int | None, only: str | None) -> JobView:
        """Zones do not tell of new output, nor do servers so old that they count no attempts."""
        is_told = job.zone is None and job.attempt > 0 and (only is None or job.count == 1)
        if job.state not in DOWN and (is_told or output_bytes is None):
            return await_change(self._api, job, output_bytes)
        poll = partial(Jobs(self._api).changed, job.id, job.revision, _POLL_S)
        news = self._api.retrier.read(poll)
        if job.state in DOWN and job.exit_status is None and news.exit_status is not None:
            self._api.retrier.note_outage()  # its host could not reach an API, and may have more
        return news

    def _expects_more(self, job: JobView) -> bool:
        """A job can end while the API is away, and so before its host has sent what it wrote."""
        if job.retries and job.result is None:  # it may yet be run again
            return True
        if not job.command or job.state not in (State.DONE, State.STOPPED):
            return False
        if any(vm.exit_status is None for vm in job.vms):
            is_awaited = job.result is None and job.attempt > 0  # an older server gives neither
            return is_awaited or self._api.retrier.is_catching_up(_LATE_STATUS_S)
        return self._api.retrier.is_catching_up()


def exit_status(job: JobView) -> int:
    """The first status that is not 0. Raise `Refused` if a command never finished by itself.

    For an array that has ended, this is 1 if any task did not succeed.
    """
    if job.tasks is not None and job.result is not None:
        return int(job.result is not Result.SUCCEEDED)
    status = exit_status_of([vm.exit_status for vm in job.vms])
    if status is None or job.result not in (None, Result.SUCCEEDED, Result.FAILED):
        raise Refused(f"job {job.name} is {job.state}, and its command did not end: {job.reason}")
    return status
