"""Reads and edits an ext2, ext3 or ext4 file system through debugfs.

debugfs can also run programs, so it is given only numbers of inodes, and never a guest's names.
"""

import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from vmq.model.errors import VmqError
from vmq.model.units import MIB
from vmq_workers.storage.cleaning.sandbox import Sandbox

_ENTRY = re.compile(r"^/(\d+)/([0-7]+)/-?\d+/-?\d+/([^/]*)/(\d*)/$", re.MULTILINE)
_REPAIRED = (0, 1, 2, 3)
"""e2fsck's statuses for a file system that is sound now."""
_MAX_READS = 5000


class Uncleanable(Exception):
    """Nothing was removed. The message completes "which ..."."""


@dataclass(frozen=True)
class Entry:
    path: PurePosixPath
    inode: int
    mode: int
    size_bytes: int = 0

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)


_ROOT = Entry(PurePosixPath("/"), 2, stat.S_IFDIR)


class ExtFileSystem:
    """Edits are gathered, and made by `commit`. Symbolic links are never followed."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._device = sandbox.disk
        self._folders: dict[int, list[Entry]] = {}
        self._reads = 0
        self._removed: set[int] = set()
        self._emptied: set[int] = set()

    def recover(self) -> None:
        """Replay the journal, and make only the repairs that a boot would make."""
        if self._sandbox.run("e2fsck", "-f", "-p", self._device).returncode not in _REPAIRED:
            raise Uncleanable("is damaged, or too new for this host's e2fsck")

    def find(self, pattern: str) -> list[Entry]:
        found = [_ROOT]
        for part in PurePosixPath(pattern).parts[1:]:
            within = (entry for folder in found for entry in self._entries(folder))
            found = [entry for entry in within if fnmatchcase(entry.path.name, part)]
        return found

    def read(self, pattern: str) -> str:
        """The text of the small files that match."""
        files = [each for each in self.find(pattern) if each.is_file and each.size_bytes < MIB]
        return "\n".join(self._ask(f"cat <{file.inode}>") for file in files)

    def remove(self, pattern: str) -> None:
        self._removed.update(entry.inode for entry in self._with_contents(self.find(pattern)))

    def empty(self, pattern: str) -> None:
        self._emptied.update(entry.inode for entry in self.find(pattern) if entry.is_file)

    def commit(self) -> None:
        """e2fsck drops the names of cleared inodes, and then erases every block that is free."""
        script = [f"clri <{inode}>" for inode in sorted(self._removed)]
        for inode in sorted(self._emptied - self._removed):
            script += [f"punch <{inode}> 0", f"sif <{inode}> size 0"]
        run, device = self._sandbox.run, self._device
        edited = run("debugfs", "-w", "-f", "-", device, script="\n".join([*script, ""]))
        # debugfs ends with 0 whatever a command says. Its first line of errors is its version.
        errors = edited.stderr.splitlines()[1:]
        if (
            edited.returncode
            or errors
            or run("e2fsck", "-f", "-y", device).returncode not in _REPAIRED
            or run("e2fsck", "-f", "-y", "-E", "discard", device).returncode
        ):
            cause = errors[0][:200] if errors else "e2fsck finds errors in the result"
            raise VmqError(f"cleaning the image failed ({cause}); save it with --no-clean")

    def _with_contents(self, entries: list[Entry]) -> Iterator[Entry]:
        """It ends since e2fsck has found the folders to be a tree."""
        while entries:
            yield (entry := entries.pop())
            entries += self._entries(entry)

    def _entries(self, folder: Entry) -> list[Entry]:
        if not folder.is_folder:
            return []
        if folder.inode not in self._folders:
            self._folders[folder.inode] = [
                Entry(folder.path / name, int(inode), int(mode, 8), int(size or 0))
                for inode, mode, name, size in _ENTRY.findall(self._ask(f"ls -p <{folder.inode}>"))
                if int(inode) and name not in (".", "..")
            ]
        return self._folders[folder.inode]

    def _ask(self, request: str) -> str:
        """`-c` saves reading the bitmaps."""
        self._reads += 1
        if self._reads > _MAX_READS:
            raise Uncleanable(f"has over {_MAX_READS:,} files and folders to look through")
        answer = self._sandbox.run("debugfs", "-c", "-R", request, self._device)
        if answer.returncode:
            raise Uncleanable("debugfs cannot read")
        return answer.stdout
