"""Jobs that run a command: sending a folder in, following the output, and fetching results."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from vmq.client.connection import Routes, path
from vmq.client.jobs import JobRef, Jobs
from vmq.client.vms import Vms
from vmq.model.commands import RESULTS, STDERR, STDOUT
from vmq.model.errors import Refused
from vmq.model.states import DOWN, State
from vmq.model.units import MIB
from vmq.model.views.jobs import JobView

_POLL_S = 0.15
_LATE_STATUS_S = 30.0
"""A host sends a command's results before its status, and they may be large."""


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
        jobs, vms, retrier = Jobs(self._api), Vms(self._api), self._api.retrier
        view = retrier.read(partial(jobs.changed, job))
        ids = [vm.id for vm in view.vms if only in (None, vm.id)]
        offsets = {(vm, stream): 0 for vm in ids for stream in (STDOUT, STDERR)}

        def forward_new_output() -> None:
            for vm, stream in offsets:
                for data in vms.logs(vm, stream=stream, offset=offsets[vm, stream]):
                    on_output(stream, data)
                    offsets[vm, stream] += len(data)

        while True:
            on_change(view)
            try:
                if view.command and view.time_used_s:
                    forward_new_output()
            except Refused:  # its zone is offline, which the job's state will say
                if view.zone is None or view.state in DOWN:
                    raise
            if view.state in DOWN and not self._expects_more(view):
                return view
            timeout_s = 10 * _POLL_S if view.in_queue else _POLL_S
            view = retrier.read(partial(jobs.changed, view.id, view.revision, timeout_s))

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

    def _expects_more(self, job: JobView) -> bool:
        """A job can end while the API is away, and so before its host has sent what it wrote."""
        if not job.command or job.state not in (State.DONE, State.STOPPED):
            return False
        if any(vm.exit_status is None for vm in job.vms):
            return self._api.retrier.is_catching_up(_LATE_STATUS_S)
        return self._api.retrier.is_catching_up()


def exit_status(job: JobView) -> int:
    """The first status that is not 0. Raise `Refused` if a command never finished."""
    statuses = [vm.exit_status for vm in job.vms]
    if None in statuses:
        raise Refused(f"job {job.name} is {job.state}, and its command did not end: {job.reason}")
    return next((status for status in statuses if status), 0)
