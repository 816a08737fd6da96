"""Takes in the content of an image, from a caller or a URL, checks it, and stores it as a disk."""

import hashlib
import ssl
from collections.abc import Iterator
from dataclasses import replace
from math import ceil

import httpx2

from vmq.control.catalog import claims, images
from vmq.control.core import storage
from vmq.control.core.access import Caller
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.model.errors import Invalid, Refused, TooLarge
from vmq.model.platforms import Firmware
from vmq.model.units import MIB, format_size
from vmq.model.views.cluster import ImageOptions, ImageView
from vmq.model.vms import ImageRef
from vmq.store import disk_images
from vmq.store.disk_images.programs import Budget
from vmq.store.files import Files
from vmq.store.receivers import Receiver
from vmq.store.scratch import Received

_DOWNLOAD_TIMEOUT_S = 30


def check_new(
    tx: Transaction, caller: Caller, name: str, options: ImageOptions, size_bytes: int
) -> str | None:
    """Check all that can be known before the upload, and return the project. None means shared."""
    project = images.owner_for_new(tx, caller, name, options)
    if size_bytes > (max_mib := tx.settings.limits.image_mib) * MIB:
        limit = format_size(max_mib)
        raise TooLarge(f"image {name} is refused: the file is larger than the limit of {limit}")
    storage.check(tx, project, size_bytes, f"image {name}")
    return project


def add_image(
    plane: ControlPlane,
    files: Files,
    caller: Caller,
    name: str,
    options: ImageOptions,
    size_bytes: int = 0,
) -> Receiver[ImageView]:
    """`size_bytes` is 0 if it is unknown."""
    with plane.read() as tx:  # so that a refusal does not wait for gigabytes to arrive
        project = check_new(tx, caller, name, options, size_bytes)
    with claims.claimed(plane, project, "it") as claim:
        try:
            claim.hold(size_bytes)
            file = yield from _store_published(plane, files, options, claim)
        except (Refused, TooLarge) as refusal:
            raise type(refusal)(f"image {name} is refused: {refusal}") from None
        with plane.write(caller.name) as tx:
            claim.release(tx)
            return images.view(images.add(tx, caller, name, file, options))


def store(plane: ControlPlane, files: Files, claim: claims.Claim) -> Receiver[images.ImageFile]:
    """Store a host's copy of a VM's disk, as it is."""
    with files.scratch.incoming(plane.settings.limits.image_mib) as incoming:
        yield from claim.receive(incoming.write)
        file = _describe(disk := incoming.finish())
        files.keep(disk)
    return file


def _store_published(
    plane: ControlPlane, files: Files, options: ImageOptions, claim: claims.Claim
) -> Receiver[images.ImageFile]:
    limits, sha512 = plane.settings.limits, hashlib.sha512()
    with files.scratch.incoming(limits.image_mib) as incoming:

        def write(block: bytes) -> None:
            incoming.write(block)
            if options.sha512 is not None:
                sha512.update(block)

        yield from claim.receive(write)
        given = incoming.finish()
        _verify("SHA-256", given.sha256, options.sha256)
        _verify("SHA-512", sha512.hexdigest(), options.sha512)
        budget = Budget(limits.image_mib, limits.conversion_s)
        with disk_images.prepared(given, files.scratch, budget, claim.metered) as disk:
            claim.hold(disk.size_bytes)
            file = _describe(disk)
            needs_uefi = disk_images.needs_uefi(disk.path, file.ref.format, budget)
            files.keep(disk)
    return replace(file, firmware=Firmware.UEFI) if needs_uefi else file


def _describe(disk: Received) -> images.ImageFile:
    kind, disk_bytes = disk_images.inspect(disk.path)
    ref = ImageRef(disk.sha256, kind, disk.size_bytes)
    return images.ImageFile(ref, ceil(disk_bytes / MIB))


def _verify(algorithm: str, checksum: str, expected: str | None) -> None:
    if expected is not None and checksum != expected.lower():
        raise Refused(f"its {algorithm} checksum is {checksum}, not the one given")


def download(url: str) -> Iterator[bytes]:
    if not url.lower().startswith(("http://", "https://")):
        raise Invalid("an image's URL must begin with http:// or https://")
    try:
        with httpx2.stream(
            "GET",
            url,
            follow_redirects=True,
            timeout=_DOWNLOAD_TIMEOUT_S,
            verify=ssl.create_default_context(),
            headers={"Accept-Encoding": "identity"},
        ) as response:
            if not response.is_success:
                raise Refused(f"its URL answered {response.status_code} {response.reason_phrase}")
            # Some servers call a .gz file's compression its encoding. Its checksum includes it.
            yield from response.iter_raw()
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise Refused(f"its URL cannot be fetched ({error or type(error).__name__})") from None
