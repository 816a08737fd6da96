"""The images by name. A name is looked for in the job's project, and then among the shared ones."""

import hashlib
from dataclasses import dataclass

from sqlalchemy import ColumnElement, bindparam, exists, select

from vmq.control.core import storage
from vmq.control.core.access import Caller, find_project
from vmq.control.core.transaction import Transaction
from vmq.control.operations.kinds.save_image import names_being_saved
from vmq.model.errors import Forbidden, NotFound, Refused
from vmq.model.names import check_name
from vmq.model.platforms import PLAIN, Firmware, Platform
from vmq.model.roles import Permission
from vmq.model.tick import tick_image
from vmq.model.units import MIB, to_datetime
from vmq.model.views.cluster import ImageOptions, ImageView
from vmq.model.vms import ImageFormat, ImageRef
from vmq.store.tables import Image

TICK = "tick"
_TICK_MEMORY_MIB = 128
_USABLE = (
    select(Image)
    .where(Image.name == bindparam("name"), Image.shared | (Image.project == bindparam("project")))
    .order_by(Image.shared)
)


@dataclass(frozen=True)
class ImageFile:
    """A file that has been checked and stored."""

    ref: ImageRef
    disk_mib: int
    firmware: Firmware = Firmware.BIOS


def tick(tx: Transaction) -> Image:
    content = tick_image()
    ref = ImageRef(hashlib.sha256(content).hexdigest(), ImageFormat.RAW, len(content))
    options = ImageOptions(memory_mib=_TICK_MEMORY_MIB)
    return _new_row(tx, TICK, None, ImageFile(ref, len(content) // MIB), options)


def _new_row(
    tx: Transaction, name: str, project: str | None, file: ImageFile, options: ImageOptions
) -> Image:
    return Image(
        name=name,
        project=project,
        shared=project is None,
        ref=file.ref,
        arch=options.arch,
        disk_mib=file.disk_mib,
        memory_mib=options.memory_mib,
        platform=options.applied_to(Platform(firmware=file.firmware)),
        added_at=tx.now,
    )


def list_images(tx: Transaction, caller: Caller) -> list[ImageView]:
    visible = select(Image).where(_visible_to(caller)).order_by(Image.name, Image.id)
    return [view(image) for image in tx.session.scalars(visible)]


def find_for(tx: Transaction, project: str, name: str) -> Image:
    image = tx.session.scalar(_USABLE, {"name": name, "project": project})
    if image is None:
        raise NotFound(
            f"project {project} has no image {name!r}; see `vmq image list`", field="image"
        )
    return image


def find_to_change(tx: Transaction, caller: Caller, ref: str) -> Image:
    """By its name, or by `project:name`, or by `:name` for one that belongs to no project."""
    project, qualified, name = ref.rpartition(":")
    named = select(Image).where(Image.name == name, _visible_to(caller))
    if qualified:
        named = named.where(Image.project == (project or None))
    found = tx.session.scalars(named.order_by(Image.id)).all()
    own = [image for image in found if caller.admin or image.project in caller.projects]
    if not found:
        raise NotFound(f"there is no image {ref!r}; see `vmq image list`")
    if not own:
        raise Forbidden(f"image {name} is not your project's to change")
    if len(own) > 1:
        choices = " or ".join(f"{image.project or ''}:{name}" for image in own[:3])
        raise Refused(f"there are several images {name}; say {choices}")
    if own[0].project is not None:
        caller.must(Permission.PUBLISH_IMAGE, own[0].project)
    if (own[0].name, own[0].project) == (TICK, None):
        raise Refused(f"image {TICK} is built in, and stays as it is")
    return own[0]


def owner_for_new(tx: Transaction, caller: Caller, name: str, options: ImageOptions) -> str | None:
    """Check that the caller may add this image, and return its project. None means shared."""
    is_shared = caller.admin and options.project is None
    project = None if is_shared else find_project(tx, caller, options.project).name
    if project is not None:
        caller.must(Permission.PUBLISH_IMAGE, project)
    check_name_is_free(tx, name, project)
    return project


def add(
    tx: Transaction, caller: Caller, name: str, file: ImageFile, options: ImageOptions
) -> Image:
    image = _new_row(tx, name, owner_for_new(tx, caller, name, options), file, options)
    storage.check(tx, image.project, image.size_bytes, f"image {name}")
    tx.session.add(image)
    tx.record("catalog", f"image {name} was added")
    return image


def check_name_is_free(tx: Transaction, name: str, project: str | None) -> None:
    """Within a project or, with None, among the shared images."""
    same_scope = Image.shared if project is None else Image.project == project
    taken = exists().where(Image.name == check_name("image", name), same_scope)
    is_being_saved = project is not None and name in names_being_saved(tx, project)
    if is_being_saved or tx.session.scalar(select(taken)):
        among = "a shared image" if project is None else f"in project {project} an image"
        raise Refused(
            f"there is {among} {name} already; remove it, or pick another name", field="name"
        )


def share(tx: Transaction, image: Image, *, shared: bool) -> None:
    if image.project is None and not shared:
        raise Refused(f"image {image.name} belongs to no project, so it cannot be made private")
    if shared and not image.shared:
        check_name_is_free(tx, image.name, None)
    image.shared = shared
    tx.record("catalog", f"image {image.name} is {'shared' if shared else 'private'}")


def remove(tx: Transaction, image: Image) -> None:
    """Only the name goes. The file stays for as long as any job needs it."""
    tx.session.delete(image)
    tx.record("catalog", f"image {image.name} was removed")


def view(image: Image) -> ImageView:
    return ImageView(
        name=image.name,
        project=image.project,
        shared=image.shared,
        sha256=image.sha256,
        format=image.format,
        arch=image.arch,
        size_bytes=image.size_bytes,
        disk_mib=image.disk_mib,
        memory_mib=image.memory_mib,
        added_at=to_datetime(image.added_at),
        platform=image.platform or PLAIN,
        not_cleaned=image.not_cleaned or (),
    )


def _visible_to(caller: Caller) -> ColumnElement[bool]:
    return Image.shared | caller.sees_rows(Image.project)
