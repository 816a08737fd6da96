"""A real file system that a test can fill."""

import errno
import itertools
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.lab.programs import AS_ROOT, run


class SmallDisk:
    def __init__(self, folder):
        self.folder = folder

    def fill(self):
        with _until_full(), (self.folder / "ballast").open("wb", buffering=0) as file:
            while True:
                file.write(bytes(1 << 16))

    def use_up_inodes(self):
        with _until_full():
            for number in itertools.count():
                (self.folder / f"ballast{number}").touch()

    def make_room(self):
        for path in self.folder.glob("ballast*"):
            path.unlink()


@contextmanager
def _until_full():
    try:
        yield
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise


@contextmanager
def small_disk(size_mib):
    # Not under pytest's folder, which PostgreSQL's user may not enter.
    with tempfile.TemporaryDirectory(prefix="vmq-disk-") as folder:
        options = f"size={size_mib}m,nr_inodes=4000,mode=755,uid={os.getuid()}"
        run(*AS_ROOT, "mount", "-t", "tmpfs", "-o", options, "tmpfs", folder)
        try:
            yield SmallDisk(Path(folder))
        finally:
            run(*AS_ROOT, "umount", "--lazy", folder)
