"""Copies a file or a folder into a guest or out of it, as a tar through a session.

As with `cp -r`, a target that is a folder gets the source under its own name.
"""

import os
import shutil
import tarfile
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING

from vmq.client.packing import as_root
from vmq.model.commands import STDOUT
from vmq.model.errors import Refused
from vmq.model.units import MIB

if TYPE_CHECKING:
    from vmq.client.sessions import Session

_MAX_MESSAGE_BYTES = 4096
_PACK = """
[ -e "$1" ] || { echo "there is no such file or folder" >&2; exit 1; }
path=$(readlink -f -- "$1") && cd "${path%/*}/" && exec tar -cf - "./${path##*/}"
"""
_UNPACK = """
cd -- "$1" 2> /dev/null || { echo "there is no folder $1" >&2; exit 1; }
exec tar -xf -
"""


def copy_in(session: "Session", source: Path, target: str) -> None:
    real, path = source.resolve(strict=True), PurePosixPath(target)
    if target.endswith("/") or session.capture(("test", "-d", str(path))).returncode == 0:
        path /= real.name if source.name in ("", "..") else source.name
    with tempfile.TemporaryFile() as archive:
        with tarfile.open(fileobj=archive, mode="w", format=tarfile.GNU_FORMAT) as tar:
            tar.add(real, arcname=path.name, filter=as_root)
        archive.seek(0)
        blocks = iter(partial(archive.read, MIB), b"")
        _run(session, _UNPACK, str(path.parent), f"to {session.vm}:{target}", stdin=blocks)


def copy_out(session: "Session", source: str, target: Path) -> list[str]:
    name = PurePosixPath(source).name
    root = target / name if target.is_dir() and name != ".." else target
    if not root.parent.is_dir():
        raise Refused(f"cannot copy to {target}: there is no folder {root.parent}")
    with tempfile.TemporaryFile(dir=root if root.is_dir() else root.parent) as archive:
        _run(session, _PACK, source or ".", f"{session.vm}:{source}", stdout=archive)
        archive.seek(0)
        return unpack(archive, root)


def unpack(archive: IO[bytes], root: Path) -> list[str]:
    """The archive's one entry at the top becomes `root`.

    The guest wrote the archive, so nothing is written outside of `root`, or through a link.
    """
    root, skipped = root.resolve(), []
    try:
        with tarfile.open(fileobj=archive, mode="r:") as tar:
            for member in tar:
                path = root.joinpath(*PurePosixPath(member.name).parts[1:])
                is_inside = ".." not in path.parts and path.parent.resolve() == path.parent
                if not is_inside or (member.issym() and path == root):
                    raise Refused(f"the guest sent {member.name!r}, which leads out of {root}")
                if not _write(tar, member, path):
                    skipped.append(str(path))
    except (tarfile.TarError, KeyError, ValueError) as error:
        raise Refused(f"the copy arrived damaged or cut short ({error})") from None
    return skipped


def _write(tar: tarfile.TarFile, member: tarfile.TarInfo, path: Path) -> bool:
    content = tar.extractfile(member) if member.isfile() or member.islnk() else None
    if not (content or member.isdir() or member.issym()):
        return False
    if path.is_symlink() or (member.issym() and path.is_file()):
        path.unlink()
    if member.issym():
        path.symlink_to(member.linkname)
    elif content is None:
        path.mkdir(member.mode & 0o755 | 0o700, exist_ok=True)
    else:
        with path.open("wb") as file:
            path.chmod(member.mode & 0o755 | 0o600)
            shutil.copyfileobj(content, file)
        os.utime(path, (member.mtime, member.mtime))
    return True


def _run(
    session: "Session",
    script: str,
    path: str,
    what: str,
    *,
    stdin: Iterable[bytes] = (),
    stdout: IO[bytes] | None = None,
) -> None:
    message = bytearray()

    def take(stream: str, data: bytes) -> None:
        if stream == STDOUT and stdout:
            stdout.write(data)
        elif len(message) < _MAX_MESSAGE_BYTES:
            message.extend(data)

    if status := session.run(("sh", "-c", script, "sh", path), take, stdin=stdin):
        cause = message.decode(errors="replace").strip().partition("\n")[0]
        raise Refused(f"cannot copy {what}: {cause or f'tar exited with status {status}'}")
