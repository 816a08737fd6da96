"""A private session libvirtd: one of several hypervisors on this machine.

>>> daemon = SessionDaemon(Path("hosts/host1"))
>>> daemon.prepare()
>>> subprocess.Popen(daemon.argv(), env=daemon.environment())

Guests outlive the daemon, and the next one in the same folder adopts them.
"""

import hashlib
import shutil
import socket
import uuid
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from ipaddress import IPv4Address
from pathlib import Path

import psutil

from vmq.local.programs import find_program, search_path
from vmq.local.short_path import ShortPath, give_to_daemon, runtime_folder

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


@dataclass(frozen=True)
class SessionDaemon:
    """Daemons whose folders have the same parent can migrate guests to each other."""

    folder: Path

    @property
    def short_path(self) -> ShortPath:
        return ShortPath(self.folder.parent)

    @cached_property
    def root(self) -> Path:
        """The folder, by the only path that the daemon and its guests can be sure to follow."""
        return self.short_path.path / self.folder.name

    @property
    def state_dir(self) -> Path:
        """For the worker's files. It belongs to the daemon's user."""
        return self.root / "state"

    @property
    def swtpm_dir(self) -> Path:
        return self.root / "libvirt/qemu/swtpm"

    @property
    def socket(self) -> Path:
        return self.root / "run/libvirt/libvirt-sock"

    @property
    def uri(self) -> str:
        """For clients and for other daemons."""
        return f"qemu+unix:///session?socket={self.socket}"

    @property
    def migrate_uri(self) -> str:
        return f"tcp://{self._address}"

    def prepare(self) -> None:
        """Make whatever is missing. It is safe to repeat, also while guests run."""
        self.short_path.link(self.folder.name)
        self._forget_guests_of_earlier_boot()
        for name in ("state", "run", "libvirt", "libvirt/qemu", "libvirt/qemu/cache"):
            (self.folder / name).mkdir(mode=0o700, exist_ok=True)
            give_to_daemon(self.folder / name)
        self._share_capabilities()
        # Migration refuses two hosts with the same UUID.
        self._configure("libvirtd.conf", host_uuid=str(uuid.UUID(bytes=self._digest[:16])))
        self._configure(
            "qemu.conf",
            stdio_handler="file",  # or a virtlogd would be left behind
            migration_address=str(self._address),
        )

    def argv(self) -> tuple[str, ...]:
        """The command ends by becoming libvirtd, so its pid is the daemon's."""
        return (*self.short_path.command_prefix(), find_program("libvirtd"))

    def environment(self) -> dict[str, str]:
        return {
            "PATH": search_path(),
            "HOME": str(self.root),
            "XDG_CONFIG_HOME": str(self.root),
            "XDG_CACHE_HOME": str(self.root),
            "XDG_RUNTIME_DIR": str(self.root / "run"),
        }

    def is_listening(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.socket)) == 0

    def guests(self, named: str = "*") -> list[psutil.Process]:
        """The QEMU processes that it started, whether or not it is running itself."""
        found = []
        for pid_file in self.folder.glob(f"run/libvirt/qemu/run/{named}.pid"):
            with suppress(OSError, ValueError, psutil.Error):
                process = psutil.Process(int(pid_file.read_text()))
                # The pid of a guest that is gone may have been reused.
                if any(f"{self.root}/" in argument for argument in process.cmdline()):
                    found.append(process)
        return found

    @property
    def _digest(self) -> bytes:
        return hashlib.sha256(bytes(self.root)).digest()

    @property
    def _address(self) -> IPv4Address:
        """A loopback address of its own, so that no two daemons compete for a migration port."""
        return IPv4Address(bytes((127, *(byte % 254 + 1 for byte in self._digest[:3]))))

    def _configure(self, name: str, **settings: str) -> None:
        path = self.folder / "libvirt" / name
        path.unlink(missing_ok=True)
        with path.open("x") as file:
            file.writelines(f'{key} = "{value}"\n' for key, value in settings.items())
        give_to_daemon(path)

    def _forget_guests_of_earlier_boot(self) -> None:
        """libvirt counts on a reboot to empty its runtime folder, and would signal stale pids."""
        stamp, boot = self.folder.with_name(f"{self.folder.name}.boot"), _BOOT_ID.read_text()
        if stamp.exists() and stamp.read_text() != boot:
            shutil.rmtree(self.folder / "run", ignore_errors=True)
        stamp.write_text(boot)

    def _share_capabilities(self) -> None:
        """Probing QEMU takes seconds, so all daemons use one cache. libvirt checks its age."""
        shared = runtime_folder() / "capabilities"
        shared.mkdir(mode=0o700, exist_ok=True)
        give_to_daemon(shared)
        with suppress(FileExistsError):
            (self.folder / "libvirt/qemu/cache/capabilities").symlink_to(shared)
