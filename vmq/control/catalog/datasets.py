"""The datasets by name: the caller's own come first, then the project's, then the shared ones."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from sqlalchemy import ColumnElement, select

from vmq.control.catalog import claims
from vmq.control.core import storage
from vmq.control.core.access import Caller, find_project
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.model.errors import Invalid, NotFound, Refused, TooLarge
from vmq.model.names import Ref, check_name
from vmq.model.roles import Permission
from vmq.model.units import MIB, to_datetime
from vmq.model.views.data import DatasetOptions, DatasetView
from vmq.model.vms import ImageRef
from vmq.store import archives, squashfs
from vmq.store.files import Files
from vmq.store.receivers import Receiver
from vmq.store.scratch import Received
from vmq.store.tables import Dataset


def list_datasets(tx: Transaction, caller: Caller) -> list[DatasetView]:
    visible = select(Dataset).where(_visible_to(caller)).order_by(Dataset.name, Dataset.id)
    return [_view(dataset) for dataset in tx.session.scalars(visible)]


def find_for(tx: Transaction, caller: Caller, project: str, ref: str) -> Dataset:
    """For a new job of this project. Another project's dataset must be named with that."""
    found = [
        each for each in _named(tx, caller, ref) if ":" in ref or each.project in (project, None)
    ]
    if not found:
        hint = "a PATH must begin with /" if ":" in ref else "see `vmq dataset list`"
        raise NotFound(
            f"project {project} can use no dataset {ref[:80]!r}; {hint}", field="datasets"
        )
    return min(found, key=lambda dataset: (dataset.project is None, not dataset.owner))


def check_new(tx: Transaction, caller: Caller, name: str, options: DatasetOptions) -> str | None:
    """Check all that can be known before the upload, and return the project. None means shared."""
    check_name("dataset", name)
    if options.shared and options.project is not None:
        raise Invalid("a dataset is either --shared or of a --project, not both")
    if options.shared:
        caller.must_be_admin("add a shared dataset")
    project = None if options.shared else find_project(tx, caller, options.project).name
    if _named(tx, caller, str(Ref(project or "", _owner_of_new(caller, project), name))):
        among = "a shared dataset" if project is None else f"in project {project} a dataset"
        raise Refused(
            f"there is {among} {name} already; remove it, or pick another name", field="name"
        )
    squashfs.require_program()
    try:
        _allowance(tx).take(options.size_bytes)
    except TooLarge as refusal:
        raise TooLarge(f"dataset {name} is refused: {refusal}") from None
    storage.check(tx, project, options.size_bytes, f"dataset {name}")
    return project


def add(
    plane: ControlPlane, files: Files, caller: Caller, name: str, options: DatasetOptions
) -> Receiver[DatasetView]:
    """Takes a tar. It is converted once it is whole, so that a slow sender holds no process."""
    with plane.read() as tx:
        project = check_new(tx, caller, name, options)
        arriving, allowance = _allowance(tx), _allowance(tx)
    with (
        claims.claimed(plane, project, "it") as claim,
        files.scratch.file() as path,
        path.open("w+b") as tar,
    ):

        def write(block: bytes) -> None:
            arriving.take(len(block))
            tar.write(block)

        try:
            claim.hold(options.size_bytes)
            yield from claim.receive(write)
            tar.seek(0)
            ref, count = _store(files, claim.metered(iter(lambda: tar.read(MIB), b"")), allowance)
        except (Refused, TooLarge) as refusal:
            raise type(refusal)(f"dataset {name} is refused: {refusal}") from None
        with plane.write(caller.name) as tx:
            claim.release(tx)
            return _view(record(tx, caller, name, options, ref, count))


def record(
    tx: Transaction, caller: Caller, name: str, options: DatasetOptions, ref: ImageRef, files: int
) -> Dataset:
    """Give a stored file system its name."""
    project = check_new(tx, caller, name, replace(options, size_bytes=0))
    storage.check(tx, project, ref.size_bytes, f"dataset {name}")
    dataset = Dataset(
        name=name,
        project=project,
        owner=_owner_of_new(caller, project),
        user=caller.name,
        ref=ref,
        files=files,
        added_at=tx.now,
    )
    tx.session.add(dataset)
    tx.record("catalog", f"dataset {name} was added")
    return dataset


def remove(tx: Transaction, caller: Caller, ref: str) -> None:
    """Only the name goes. The file stays for as long as any job needs it."""
    if not (found := _named(tx, caller, ref)):
        raise NotFound(f"there is no dataset {ref[:80]!r}; see `vmq dataset list`")
    own = [each for each in found if each.owner]
    dataset, *others = own or [each for each in found if each.project or caller.admin] or found
    if others:
        choices = " or ".join(f"{each.project or ''}:{ref}" for each in (dataset, *others[:2]))
        raise Refused(f"there are several datasets {ref}; say {choices}")
    if dataset.project is None:
        caller.must_be_admin("remove a shared dataset")
    else:
        caller.must(Permission.CHANGE_DATA, dataset.project, dataset.owner or None)
    tx.session.delete(dataset)
    tx.record("catalog", f"dataset {dataset.name} was removed")


def _store(
    files: Files, tar: Iterable[bytes], allowance: archives.Allowance
) -> tuple[ImageRef, int]:
    """Return the file system, and how many files it has."""
    count = 0

    def checked_tar() -> Iterator[bytes]:
        nonlocal count
        for entry in archives.read_tar(io.BufferedReader(archives.BlockReader(tar)), allowance):
            count += not entry.header.isdir()
            yield from entry.blocks(under=PurePosixPath())
        if not count:
            raise Refused("it has no files")
        yield archives.END

    with files.scratch.file() as path:
        squashfs.write(path, checked_tar())
        return files.keep(Received.of(path)), count


def _owner_of_new(caller: Caller, project: str | None) -> str:
    """It is the project's, unless the caller may add only datasets of their own."""
    if project is None or caller.may(Permission.CHANGE_DATA, project):
        return ""
    caller.must(Permission.CHANGE_DATA, project, caller.name)
    return caller.name


def _allowance(tx: Transaction) -> archives.Allowance:
    return archives.Allowance(tx.settings.limits.dataset_mib, tx.settings.limits.files)


def _named(tx: Transaction, caller: Caller, ref: str) -> list[Dataset]:
    """`:name` means a shared one, `~name` a project's, and `user~name` that member's own."""
    project, owner, name = Ref.parse(ref)
    owners = ("", caller.name) if owner is None else (owner,)
    named = select(Dataset).where(Dataset.name == name, Dataset.owner.in_(owners))
    named = named.where(_visible_to(caller))
    if project is not None:
        named = named.where(Dataset.project == (project or None))
    return list(tx.session.scalars(named.order_by(Dataset.id)))


def _visible_to(caller: Caller) -> ColumnElement[bool]:
    is_the_projects = caller.sees_rows(Dataset.project) & (Dataset.owner == "")
    is_a_users = caller.sees_owned(Dataset.project, Dataset.owner)
    return Dataset.project.is_(None) | is_the_projects | is_a_users


def _view(dataset: Dataset) -> DatasetView:
    return DatasetView(
        name=dataset.name,
        project=dataset.project,
        user=dataset.user,
        owner=dataset.owner or None,
        sha256=dataset.ref.sha256,
        size_bytes=dataset.ref.size_bytes,
        files=dataset.files,
        added_at=to_datetime(dataset.added_at),
    )
