"""The folders that are sent in for commands. A job finds its own in its CD-ROM drive."""

from sqlalchemy import delete, exists, select

from vmq.control.catalog import claims
from vmq.control.core import storage
from vmq.control.core.access import Caller, find_project
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.model.errors import TooLarge
from vmq.model.roles import Permission
from vmq.model.units import DAY_S, MIB, format_size
from vmq.model.views.data import FolderDigest
from vmq.model.vms import ImageFormat, ImageRef
from vmq.store.files import Files
from vmq.store.receivers import Receiver
from vmq.store.tables import Folder

_WHAT = "the folder"


def check_new(tx: Transaction, caller: Caller, project: str | None, size_bytes: int) -> str | None:
    """Return the project whose storage it would count against."""
    _check_limit(tx, size_bytes)
    return _charged(tx, caller, project)


def store(
    plane: ControlPlane, files: Files, caller: Caller, project: str | None, size_bytes: int
) -> Receiver[str]:
    """Takes a tar. Hosts fetch and cache it like an image. `size_bytes` is 0 if it is unknown."""
    with plane.read() as tx:
        project = check_new(tx, caller, project, size_bytes)
    with claims.claimed(plane, project, _WHAT) as claim:
        claim.hold(size_bytes)
        with files.scratch.incoming(plane.settings.limits.folder_mib, sparse=True) as tar:
            yield from claim.receive(tar.write)
            ref = files.keep(tar.finish())
        with plane.write() as tx:
            claim.release(tx)
            storage.check(tx, _charged(tx, caller, project), ref.size_bytes, _WHAT)
            name = tx.random.randbytes(16).hex()
            folder = Folder(id=name, user=caller.name, project=project, ref=ref, added_at=tx.now)
            tx.session.add(folder)
            return name


def reuse(plane: ControlPlane, caller: Caller, digest: FolderDigest) -> str | None:
    """Only a folder that the caller has sent counts, so that knowing a hash gives nothing.

    If there is none, this gives the refusal that the upload would get.
    """
    with plane.read() as tx:
        project = check_new(tx, caller, digest.project, digest.size_bytes)
        if digest.sha256 is None:
            return None
        ref = ImageRef(digest.sha256, ImageFormat.RAW, digest.size_bytes)
        sent = select(Folder.id).filter_by(user=caller.name, project=project, ref=ref)
        name = tx.session.scalar(sent.order_by(Folder.added_at.desc()).limit(1))
    if name and plane.files.has(ref.sha256):
        with plane.write(caller.name) as tx:
            if folder := tx.session.get(Folder, name):
                count_again(tx, folder)
                folder.added_at = tx.now
                return name
    with plane.read() as tx:
        storage.check(tx, project, ref.size_bytes, _WHAT)
    return None


def count_again(tx: Transaction, folder: Folder) -> None:
    """Refuse the use of a spare folder, if its room has been taken meanwhile."""
    project = folder.project
    if project is None or tx.now - folder.added_at <= storage.FOLDER_GRACE_S:
        return
    if storage.quota_bytes(tx, project) is not None and folder in storage.spare_folders(
        tx, project
    ):
        storage.check(tx, project, folder.ref.size_bytes, _WHAT)


def forget_old(tx: Transaction) -> None:
    """After a day, or when a project needs the room. The jobs that use one keep its file."""
    old = Folder.added_at < tx.now - DAY_S
    if tx.session.scalar(select(exists().where(old))):
        tx.session.execute(delete(Folder).where(old))
    for project in tx.session.scalars(select(Folder.project).distinct()).all():
        if project is not None and (room := storage.room_bytes(tx, project)) is not None:
            for folder in reversed(storage.spare_folders(tx, project)):
                if (room := room - folder.ref.size_bytes) < 0:
                    tx.session.delete(folder)


def _check_limit(tx: Transaction, size_bytes: int) -> None:
    if size_bytes > (max_mib := tx.settings.limits.folder_mib) * MIB:
        raise TooLarge(
            f"the folder is larger than the limit of {format_size(max_mib)}; name what is not "
            "needed in .vmqignore, or see `vmq dataset add`"
        )


def _charged(tx: Transaction, caller: Caller, project: str | None) -> str | None:
    if project is None and not caller.projects:  # who can submit only if they are an admin
        return None
    caller.must(Permission.SUBMIT, found := find_project(tx, caller, project).name, caller.name)
    return found
