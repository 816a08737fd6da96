"""A short path to the hosts' folders, and the user that libvirtd runs as.

A socket's path holds 107 bytes, and libvirt and QEMU put theirs deep in a host's folder. Started
by root, libvirtd would be the system's daemon, so it runs as `nobody`, who may be unable to pass
through the folders above `$VMQ_HOME`.
"""

import fcntl
import hashlib
import os
import stat
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from vmq.model.errors import Refused

NOBODY = 65534
KVM_DEVICE = Path("/dev/kvm")
_MOUNT_AND_RUN = 'mount --rbind "$1" "$2" && shift 2 && exec "$@"'


def is_root() -> bool:
    return os.geteuid() == 0


def give_to_daemon(path: Path) -> None:
    if is_root():
        os.chown(path, NOBODY, NOBODY, follow_symlinks=False)


def make_folder(path: Path) -> None:
    """Make a folder that only we can list, and that the daemon's user can pass through."""
    with suppress(FileExistsError):
        path.mkdir(mode=0o700, parents=True)
        path.chmod(0o711 if is_root() else 0o700)


def runtime_folder() -> Path:
    """Where this user's short paths are. It holds nothing that cannot be made again."""
    path = Path("/run/vmq" if is_root() else f"/tmp/vmq-{os.geteuid()}")
    make_folder(path)
    found = path.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o022:
        raise Refused(f"{path} is not a folder that only you can write to; remove it")
    return path


@dataclass(frozen=True)
class ShortPath:
    """A folder of symbolic links, one for each folder in `target`."""

    target: Path

    @property
    def path(self) -> Path:
        """The same at every start, since the domains' definitions name it."""
        return runtime_folder() / hashlib.sha256(bytes(self.target.resolve())).hexdigest()[:10]

    def link(self, name: str) -> None:
        """Make the folder `target/name` for the daemon's user, and have `path/name` lead to it."""
        make_folder(self.target)
        make_folder(self.path)
        (self.target / name).mkdir(mode=0o700, exist_ok=True)
        give_to_daemon(self.target / name)
        with suppress(FileExistsError):
            (self.path / name).symlink_to(self.target.resolve() / name)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """systemd clears old files out of /tmp, but not out of a folder that is locked."""
        folder = os.open(self.path, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_SH)
            yield
        finally:
            os.close(folder)

    def remove(self) -> None:
        with suppress(FileNotFoundError):
            for link in self.path.iterdir():
                link.unlink()
            self.path.rmdir()

    def command_prefix(self) -> tuple[str, ...]:
        """The start of a command that runs as the daemon's user, with `path` open to it."""
        if not is_root():
            return ()
        switch_user = ("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", _groups_option())
        if not _error_of(*switch_user, "test", "-x", str(self.target.resolve())):
            return switch_user
        # In a namespace of its own, the command sees the folders themselves in place of the links.
        mount = ("unshare", "--mount", "--propagation=slave", "sh", "-c", _MOUNT_AND_RUN, "sh")
        prefix = (*mount, str(self.target.resolve()), str(self.path), *switch_user)
        if error := _error_of(*prefix, "true"):
            raise Refused(
                f"libvirtd runs as user {NOBODY}, who cannot reach {self.target}, and a private "
                f"mount is not allowed here ({error}); set VMQ_HOME to a folder that other "
                "users can pass through, such as /var/lib/vmq"
            )
        return prefix


def _groups_option() -> str:
    """Let the daemon use KVM, if a group other than root's may."""
    group = KVM_DEVICE.stat().st_gid if KVM_DEVICE.exists() else 0
    return f"--groups={group}" if group else "--clear-groups"


def _error_of(*command: str) -> str | None:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode == 0:
        return None
    return result.stderr.strip().partition("\n")[0] or f"status {result.returncode}"
