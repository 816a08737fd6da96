"""Jobs that run a command: sending a folder in, following the output, and fetching results."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from vmq.client.connection import Routes, path
from vmq.client.jobs import JobRef, Jobs
from vmq.client.retry import with_retries
from vmq.client.vms import Vms
from vmq.model.commands import RESULTS, STDERR, STDOUT
from vmq.model.errors import Refused
from vmq.model.states import DOWN
from vmq.model.units import MIB
from vmq.model.views.jobs import JobView

_POLL_S = 0.15


class Commands(Routes):
    def send_folder(self, folder: Path) -> str:
        """Return the id for `Command.folder`, which is good for a day."""
        import tempfile  # which, with tarfile, would slow every other command's start

        from vmq.client import folders

        with tempfile.TemporaryFile() as tar:
            folders.pack(folder, tar)
            tar.seek(0)
            blocks = iter(partial(tar.read, MIB), b"")
            return self._api.call(str, "POST", path("folders"), upload=blocks, no_timeout=True)

    def follow(
        self,
        job: JobRef,
        on_output: Callable[[str, bytes], None],
        on_change: Callable[[JobView], None] = lambda _: None,
        *,
        only: str | None = None,
    ) -> JobView:
        """Forward all of `stdout` and `stderr`, and return the job when it is over."""
        jobs, vms = Jobs(self._api), Vms(self._api)
        view = jobs.changed(job)
        ids = [vm.id for vm in view.vms if only in (None, vm.id)]
        offsets = {(vm, stream): 0 for vm in ids for stream in (STDOUT, STDERR)}

        def forward(vm: str, stream: str) -> None:
            for data in vms.logs(vm, stream=stream, offset=offsets[vm, stream]):
                on_output(stream, data)
                offsets[vm, stream] += len(data)

        while True:
            on_change(view)
            for vm, stream in offsets if view.command and view.time_used_s else ():
                with_retries(partial(forward, vm, stream))
            if view.state in DOWN:
                return view
            timeout_s = 10 * _POLL_S if view.in_queue else _POLL_S
            view = with_retries(partial(jobs.changed, view.id, view.revision, timeout_s))

    def fetch_results(self, job: JobView, into: Path) -> list[str]:
        """Unpack the results, each VM's in a folder if there are several. Return those missing."""
        import tempfile

        from vmq.client import folders

        missing = []
        for vm in job.vms if job.results else ():
            with tempfile.TemporaryFile() as archive:
                archive.writelines(Vms(self._api).logs(vm.id, stream=RESULTS))
                archive.seek(0)
                folder = into if job.count == 1 else into / vm.name
                missing += folders.unpack(archive, job.results, folder)
        return missing


def exit_status(job: JobView) -> int:
    """The first status that is not 0. Raise `Refused` if a command never finished."""
    statuses = [vm.exit_status for vm in job.vms]
    if None in statuses:
        raise Refused(f"job {job.name} is {job.state}, and its command did not end: {job.reason}")
    return next((status for status in statuses if status), 0)
