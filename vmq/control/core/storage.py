"""A project's storage quota: what counts against it, and whether one more thing fits.

Use is summed from rows, so it cannot drift. Whoever adds such a row calls `check` first, in the
same transaction. The disks of VMs are not storage: they count against the project's cap on disk.
"""

from collections.abc import Callable

from sqlalchemy import Select, func, select

from vmq.control.core.loading import NOT_ENDED
from vmq.control.core.transaction import Transaction
from vmq.model.data import DataKind
from vmq.model.errors import Refused
from vmq.model.units import MIB, MINUTE_S, format_bytes
from vmq.model.views.limits import StorageView
from vmq.model.vms import ImageRef
from vmq.store.tables import (
    Array,
    Booking,
    Cache,
    Dataset,
    Folder,
    Image,
    Job,
    Project,
    Template,
    Upload,
    Vm,
)

FOLDER_GRACE_S = 10 * MINUTE_S
"""How long a folder counts, and is sure to stay, while it waits for the job that will use it."""


def total(tx: Transaction, sizes: Select[int]) -> int:
    """The sum of a query's one column."""
    return int(tx.session.scalar(select(func.sum(sizes.subquery().c[0]))) or 0)


def _image_bytes(tx: Transaction, project: str) -> int:
    return total(tx, select(Image.size_bytes).filter_by(project=project))


def _dataset_bytes(tx: Transaction, project: str) -> int:
    refs = tx.session.scalars(select(Dataset.ref).filter_by(project=project))
    return sum(ref.size_bytes for ref in refs)


def _cache_bytes(tx: Transaction, project: str) -> int:
    refs = tx.session.scalars(select(Cache.ref).filter_by(project=project))
    return sum(ref.size_bytes for ref in refs)


def _snapshot_bytes(tx: Transaction, project: str) -> int:
    on_hosts = select(Vm.snapshots_mib).where(Vm.id.in_(select(Booking.vm_id)))
    return total(tx, on_hosts.join(Vm.job).where(Job.project == project)) * MIB


def _template_bytes(tx: Transaction, project: str) -> int:
    """One that is being built is taken to be as large as its memory."""
    sizes_mib = select(func.coalesce(Template.size_mib, Template.memory_mib))
    return total(tx, sizes_mib.filter_by(project=project, error=None)) * MIB


def _folder_bytes(tx: Transaction, project: str) -> int:
    refs = set(tx.session.scalars(select(Folder.ref).filter_by(project=project)))
    return sum(ref.size_bytes for ref in refs - {each.ref for each in spare_folders(tx, project)})


def _removed_bytes(tx: Transaction, project: str) -> int:
    """Files that have lost their names, and stay because the project's jobs need them."""
    if not (needed := _needed_by_jobs(tx, project)):
        return 0
    named = set(tx.session.scalars(select(Image.sha256)))
    for column in (Dataset.ref, Folder.ref):
        named.update(ref.sha256 for ref in tx.session.scalars(select(column)))
    return sum(ref.size_bytes for ref in needed if ref.sha256 not in named)


def _upload_bytes(tx: Transaction, project: str) -> int:
    under_way = select(Upload.size_bytes).filter_by(project=project)
    return total(tx, under_way.where(Upload.expires_at > tx.now))


KINDS: dict[str, Callable[[Transaction, str], int]] = {
    "images": _image_bytes,
    "datasets": _dataset_bytes,
    "caches": _cache_bytes,
    "snapshots": _snapshot_bytes,
    "templates": _template_bytes,
    "folders": _folder_bytes,
    "removed": _removed_bytes,
    "uploads": _upload_bytes,
}
"""For each kind of stored thing, how many bytes of it a project has."""


def view(tx: Transaction, project: str) -> StorageView:
    kinds = {kind: count(tx, project) for kind, count in KINDS.items()}
    return StorageView(
        project=project,
        max_bytes=quota_bytes(tx, project),
        used_bytes=sum(kinds.values()),
        kinds=kinds,
    )


def quota_bytes(tx: Transaction, project: str | None) -> int | None:
    """None if there is no quota. What belongs to no project has none."""
    found = None if project is None else tx.session.get(Project, project)
    max_mib = found.terms.max_storage_mib if found else None
    return None if max_mib is None else max_mib * MIB


def room_bytes(tx: Transaction, project: str | None) -> int | None:
    """What is left of the quota, if there is one. It is negative if use is past the quota."""
    if project is None or (max_bytes := quota_bytes(tx, project)) is None:
        return None
    return max_bytes - view(tx, project).used_bytes


def fits(tx: Transaction, project: str | None, size_bytes: int) -> bool:
    """What adds nothing always fits, so that a project past its quota can still shrink."""
    room = room_bytes(tx, project) if size_bytes > 0 else None
    return room is None or size_bytes <= room


def check(tx: Transaction, project: str | None, size_bytes: int, what: str) -> None:
    """Refuse `what`, such as "image base", unless the project has room for so much more."""
    if text := refusal(tx, project, size_bytes, what):
        raise Refused(text)


def refusal(tx: Transaction, project: str | None, size_bytes: int, what: str) -> str | None:
    """What `check` would say, for work that has no caller to refuse."""
    if project is None or fits(tx, project, size_bytes):
        return None
    return f"{what} needs {format_bytes(size_bytes)}; {describe_room(tx, project)}"


def describe_room(tx: Transaction, project: str) -> str:
    storage = view(tx, project)
    max_bytes, arriving = storage.max_bytes or 0, storage.kinds["uploads"]
    left = format_bytes(max(max_bytes - storage.used_bytes, 0))
    held = f", while uploads under way hold {format_bytes(arriving)}" if arriving else ""
    return (
        f"project {project} has {left} left of its storage quota of "
        f"{format_bytes(max_bytes)}{held}; see `vmq project storage {project}`"
    )


def spare_folders(tx: Transaction, project: str) -> list[Folder]:
    """Those that are kept only to save another upload. They give way, so they do not count."""
    old = select(Folder).filter_by(project=project).where(Folder.added_at < tx.now - FOLDER_GRACE_S)
    folders = tx.session.scalars(old.order_by(Folder.added_at)).all()
    needed = _needed_by_jobs(tx, project) if folders else set()
    return [folder for folder in folders if folder.ref not in needed]


def _needed_by_jobs(tx: Transaction, project: str) -> set[ImageRef]:
    """The images, folders and datasets of the jobs here that have not ended, or have disks."""
    is_open = (Job.project == project, Job.zone.is_(None), NOT_ENDED | (Job.disk_expires_at > 0))
    of_jobs = select(Job.image, Vm.cdrom, Job.attachments).join(Job.vms)
    of_arrays = select(Job.image, Array.cdrom, Job.attachments).join(Array.job)
    needed: set[ImageRef | None] = set()
    for query in (of_jobs, of_arrays):
        for image, cdrom, attachments in tx.session.execute(query.where(*is_open).distinct()):
            datasets = (each.file for each in attachments or () if each.kind is DataKind.DATASET)
            needed.update((image, cdrom, *datasets))
    return {ref for ref in needed if ref}
