"""Where a local cluster keeps each thing."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from vmq.client.discovery import endpoint_file
from vmq.local.libvirtd import SessionDaemon
from vmq.local.short_path import ShortPath, make_folder
from vmq.model.errors import Refused

_T = TypeVar("_T")


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def endpoint_file(self) -> Path:
        return self.path / endpoint_file().name

    @property
    def plan_file(self) -> Path:
        """The plan of the last `up` that succeeded."""
        return self.path / "cluster.json"

    @property
    def process_table_file(self) -> Path:
        return self.path / "processes.json"

    @property
    def drained_file(self) -> Path:
        """The hosts that `down` drained, for the next `up` to undrain."""
        return self.path / "drained.json"

    @property
    def lock_file(self) -> Path:
        return self.path / "up.lock"

    @property
    def data_dir(self) -> Path:
        return self.path / "control"

    @property
    def short_path(self) -> ShortPath:
        return ShortPath(self.path / "hosts")

    def own_settings(self, service: str) -> Path:
        """What the user adds to the generated settings."""
        return self.path / f"{service}.toml"

    def generated(self, file_name: str) -> Path:
        return self.path / "generated" / file_name

    def log(self, name: str) -> Path:
        return self.path / "logs" / f"{name}.log"

    def daemon(self, host: str) -> SessionDaemon:
        return SessionDaemon(self.short_path.target / host)

    def daemons(self) -> list[SessionDaemon]:
        """Every daemon that ever ran here."""
        return [SessionDaemon(path) for path in self.short_path.target.glob("*") if path.is_dir()]

    def create(self) -> None:
        make_folder(self.path)
        for name in ("control", "generated", "logs"):
            (self.path / name).mkdir(mode=0o700, exist_ok=True)


def write_privately(path: Path, content: bytes) -> None:
    """Replace a file in one step, with mode 0600."""
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as file:
        file.write(content)
    Path(file.name).replace(path)


def save(path: Path, record: object) -> None:
    write_privately(path, msgspec.json.format(msgspec.json.encode(record)) + b"\n")


def load(path: Path, kind: type[_T]) -> _T | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise Refused(f"{path} is damaged ({error}); remove it, and it is made again") from None
