"""The executor's stages: start the VM, run each script in it, and destroy it."""

import uuid
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from vmq.client import Client, JobSpec, Verb, VmqError
from vmq.client.guest_channel import SessionLost
from vmq.client.sessions import Session
from vmq.gitlab.caches import Caches
from vmq.gitlab.ci_job import CiJob
from vmq.model.errors import Invalid, NotFound, Refused
from vmq.model.states import ENDED
from vmq.model.units import MINUTE_S

_T = TypeVar("_T")

_STAGE = files(__package__).joinpath("stage.sh").read_text()
_UPLOAD = 'mkdir -p "${0%/*}" && mkdir -p -m 700 "$0" && cat > "$0/script"'
_TERMINATE = 'read -r pid < "$0/pid" && kill -TERM "-$pid"'
_AWAIT_USER_DATA = (
    "[ -e /run/cloud-init/result.json ] || ! command -v cloud-init || cloud-init status --wait"
)
_AFTER_TIMEOUT_S = 10 * MINUTE_S
"""For `after_script` and uploads. The time limit ends a VM whose runner has died."""


class ImageNotAllowed(Refused):
    """The pipeline's fault, and not the cluster's."""


@dataclass(frozen=True)
class Driver:
    client: Client
    job: CiJob
    on_note: Callable[[str], None]
    boot_timeout_s: float = 5 * MINUTE_S

    def prepare(self, spec: JobSpec, allowed_images: Collection[str]) -> None:
        """Return once the VM has applied its user data."""
        if spec.command or spec.count != 1 or spec.zone or spec.is_array or spec.retries:
            raise Invalid("a CI job has one VM in this cluster, and no command, array or retries")
        if self.job.services:
            self.on_note("`services:` is ignored; start them in the job's script or in the image")
        timeout_s = self.job.runner_info.timeout
        spec = replace(
            spec,
            name=self.job.vm_name,
            image=self._image(spec.image, allowed_images),
            time_s=spec.time_s or (timeout_s + _AFTER_TIMEOUT_S if timeout_s else None),
            keep=False,
        )
        view = self.client.jobs.submit(spec)
        self.on_note(
            f"job {view.id} ({view.name}) {'clones' if view.warm else 'boots'} image {view.image}"
        )
        self._in_session(lambda session: session.capture(("sh", "-c", _AWAIT_USER_DATA)))

    def run(
        self, script: bytes, stage: str, cache_root: Path, on_output: Callable[[bytes], None]
    ) -> int:
        """Return the script's exit status."""
        caches, is_archiving = Caches(cache_root, self.job), stage.startswith("archive_cache")
        folder, offset, is_uploaded = f"/var/tmp/vmq-gitlab/{uuid.uuid4().hex}", 0, False

        def take(_: str, data: bytes) -> None:
            nonlocal offset
            on_output(data)
            offset += len(data)

        def go_on(session: Session) -> int:
            nonlocal is_uploaded
            if not is_uploaded:
                if stage == "restore_cache":
                    caches.restore(session, script)
                elif is_archiving:
                    caches.empty_guest_folder(session)
                _upload(session, script, folder)
                is_uploaded = True
            try:
                status = session.run(("sh", "-c", _STAGE, "sh", folder, str(offset)), take)
            except KeyboardInterrupt:
                with suppress(VmqError):
                    session.capture(("sh", "-c", _TERMINATE, folder))
                raise
            if is_archiving and status == 0:
                caches.save(session)
            return status

        return self._in_session(go_on)

    def clean_up(self) -> None:
        with suppress(NotFound):  # `prepare` failed before it had submitted
            view = self.client.jobs.get(self.job.vm_name)
            if view.state not in ENDED or view.disk_expires_at:
                self.client.jobs.act(view.id, Verb.DESTROY)

    def _image(self, default: str, allowed: Collection[str]) -> str:
        asked = self.job.image.name if self.job.image else ""
        if asked in ("", default):
            return default
        if not allowed:
            self.on_note(f"`image: {asked}` is ignored, since this runner has only {default}")
            return default
        if not any(fnmatchcase(asked, pattern) for pattern in allowed):
            raise ImageNotAllowed(f"this runner has no image {asked}, only {', '.join(allowed)}")
        return asked

    def _in_session(self, work: Callable[[Session], _T]) -> _T:
        """Do the work again if the VM is suspended or migrates meanwhile."""
        while True:
            opening = self.client.vms.session(
                self.job.vm_name, timeout_s=self.boot_timeout_s, on_wait=self.on_note
            )
            with suppress(SessionLost), opening as session:
                return work(session)


def _upload(session: Session, script: bytes, folder: str) -> None:
    result = session.capture(("sh", "-c", _UPLOAD, folder), stdin=[script])
    if result.returncode:
        cause = result.stderr.decode(errors="replace").strip()
        raise Refused(f"cannot write the stage's script into {session.vm}: {cause}")
