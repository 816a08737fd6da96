"""Takes in the content of an image, from a caller or a URL, and checks it."""

import ssl
from collections.abc import Iterable, Iterator
from math import ceil

import httpx2

from vmq.control.catalog import images
from vmq.control.core.access import Caller
from vmq.control.core.plane import ControlPlane
from vmq.model.errors import Invalid, Refused
from vmq.model.units import MIB
from vmq.model.views.cluster import ImageOptions, ImageView
from vmq.model.vms import ImageRef
from vmq.store import disk_images
from vmq.store.files import Files

_DOWNLOAD_TIMEOUT_S = 30


def add_image(
    plane: ControlPlane,
    files: Files,
    caller: Caller,
    name: str,
    options: ImageOptions,
    blocks: Iterable[bytes],
) -> ImageView:
    with plane.read() as tx:  # so that a refusal does not wait for gigabytes to arrive
        images.owner_for_new(tx, caller, name, options)
    try:
        file = store(plane, files, blocks, options.sha256)
    except Refused as refusal:
        raise Refused(f"image {name} is refused: {refusal}") from None
    with plane.write(caller.name) as tx:
        return images.view(images.add(tx, caller, name, file, options))


def store(
    plane: ControlPlane, files: Files, blocks: Iterable[bytes], sha256: str | None = None
) -> images.ImageFile:
    with files.receiving(blocks, plane.settings.limits.image_mib) as received:
        if sha256 is not None and sha256.lower() != received.sha256:
            raise Refused(f"its SHA-256 checksum is {received.sha256}, not the one given")
        kind, disk_bytes = disk_images.inspect(received.path)
        files.keep(received, files.image(received.sha256))
    ref = ImageRef(received.sha256, kind, received.size_bytes)
    return images.ImageFile(ref, ceil(disk_bytes / MIB))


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
            yield from response.iter_bytes()
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise Refused(f"its URL cannot be fetched ({error or type(error).__name__})") from None
