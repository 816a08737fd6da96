"""Keeps the archives of GitLab's `cache:` on the runner's machine, between VMs.

A job is root in its VM, so the folder that it gets is chosen out here: each project has one for
its protected branches and tags, and one for the rest.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from vmq.client.sessions import Session
from vmq.gitlab.ci_job import CiJob

GUEST_FOLDER = "/cache"


class Caches:
    def __init__(self, root: Path, job: CiJob) -> None:
        self._root = root
        refs = "protected" if job.is_protected else "unprotected"
        self._folder = root / job.server / str(job.job_info.project_id) / refs

    def restore(self, session: Session, script: bytes) -> None:
        """Copy in only the archives that the stage's script names."""
        for path in _files(self._folder):
            if bytes(path) in script:
                target = PurePosixPath(GUEST_FOLDER, path)
                session.capture(("mkdir", "-p", str(target.parent)))
                session.copy_in(self._folder / path, str(target))

    def empty_guest_folder(self, session: Session) -> None:
        """So that it holds only what the job saves, and no older copy replaces another job's."""
        session.capture(("sh", "-c", f"rm -rf {GUEST_FOLDER}; mkdir {GUEST_FOLDER}"))

    def save(self, session: Session) -> None:
        """Each archive is replaced whole, so that a job which is reading it is not disturbed."""
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._root) as scratch:
            session.copy_out(GUEST_FOLDER, arrived := Path(scratch, "arrived"))
            for path in _files(arrived):
                (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
                (arrived / path).replace(self._folder / path)
                (self._folder / path).touch()


def _files(folder: Path) -> Iterator[Path]:
    """Relative paths. A link is none, since it could name any file of the runner's."""
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not path.is_symlink():
            yield path.relative_to(folder)
