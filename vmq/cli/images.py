"""`vmq image`."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import click

from vmq.cli.options import (
    at_most_one,
    examples,
    json_option,
    only_given,
    pass_client,
    vm_argument,
    wait_option,
)
from vmq.cli.output import Columns, print_note, print_rows, report
from vmq.cli.params import SIZE, Parsed, name_of
from vmq.cli.platforms import describe_platform, platform_options
from vmq.cli.progress import progress, wait_for_operation
from vmq.client import Client
from vmq.model.errors import Invalid
from vmq.model.units import MIB, format_size
from vmq.model.views.cluster import ImageOptions, ImageView

_QUIET_BYTES = 64 * MIB
"""A smaller file is sent too quickly for progress to be worth showing."""

_COLUMNS: Columns[ImageView] = {
    "name": lambda image: image.name,
    "project": lambda image: image.project,
    "shared": lambda image: image.shared,
    "format": lambda image: image.format,
    "arch": lambda image: image.arch,
    "platform": lambda image: describe_platform(image.platform),
    "file": lambda image: format_size(image.size_bytes / MIB),
    "disk": lambda image: format_size(image.disk_mib),
    "memory": lambda image: format_size(image.memory_mib),
    "sha256": lambda image: image.sha256[:12],
}


def _checksum_type(*sizes_bits: int) -> Parsed:
    def parse(text: str) -> str:
        """The digits, alone or in a line from a vendor's list of checksums."""
        found: list[str] = re.findall(r"\b[0-9a-f]{64,}\b", text.lower())
        if len(found) != 1 or len(found[0]) * 4 not in sizes_bits:
            raise Invalid(
                "give the 64 hexadecimal digits of a SHA-256 to --sha256, "
                "or the 128 of a SHA-512 to --sha512"
            )
        return found[0]

    return Parsed("hex", parse)


@click.group(epilog=examples("vmq image list"))
def image() -> None:
    """Manage the disk images that jobs boot."""


@image.command(
    epilog=examples(
        "vmq image add debian debian-12-genericcloud-amd64.qcow2",
        "vmq image add appliance appliance.vmdk.xz --sha512 cf83e135...",
    )
)
@click.argument("name", type=name_of("image"))
@click.argument("source")
@click.option("--sha256", type=_checksum_type(256), help="The checksum of the file as given.")
@click.option("--sha512", type=_checksum_type(512), help="Likewise.")
@click.option("--checksum", type=_checksum_type(256, 512), help="Either of the two.")
@click.option("--project", metavar="NAME", help="Keep it private to this project.")
@click.option("--arch", metavar="NAME", help=f"By default, {ImageOptions.arch}.")
@click.option("--memory", "memory_mib", type=SIZE, help="The default memory of its jobs.")
@platform_options()
@json_option
@pass_client
def add(
    client: Client, name: str, source: str, checksum: str | None, as_json: bool, **given: Any
) -> None:
    """Add a disk image. SOURCE is a file or, for admins, a URL.

    It may be raw, qcow2, VMDK, VHDX or VDI, and packed with xz, gzip or zstd. Its jobs get
    the firmware, TPM and models given here, unless they ask for others.
    """
    fields = only_given(given)
    if checksum:
        algorithm = f"sha{len(checksum) * 4}"
        at_most_one(checksum=checksum, **{algorithm: given[algorithm]})
        fields[algorithm] = checksum
    options = ImageOptions(**fields)
    with progress() as show:
        if "://" in source:
            view = client.images.fetch(name, source, options)
        else:
            with _open(Path(source)) as file:
                size_bytes = os.fstat(file.fileno()).st_size
                chunks = _chunks(file, size_bytes, show)
                view = client.images.upload(name, chunks, options, size_bytes=size_bytes)
    stored = f"{view.format}, {format_size(view.size_bytes / MIB)}, SHA-256 {view.sha256}"
    boots = describe_platform(view.platform)
    report(view, f"added image {view.name}: stored as {stored}; boots with {boots}", as_json)


def _open(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise Invalid(f"cannot read {path}: {error.strerror}") from None


def _chunks(file: BinaryIO, size_bytes: int, show: Callable[[str], None]) -> Iterator[bytes]:
    sent_bytes = 0
    while chunk := file.read(MIB):
        yield chunk
        sent_bytes += len(chunk)
        if size_bytes > _QUIET_BYTES:
            show(f"sent {20 * sent_bytes // size_bytes * 5}% of {format_size(size_bytes / MIB)}")
    if size_bytes > _QUIET_BYTES:
        show("the server is checking it, and unpacking or converting it if need be")


@image.command("list", epilog=examples("vmq image list"))
@json_option
@pass_client
def list_images(client: Client, as_json: bool) -> None:
    """List the images that you may use."""
    print_rows(client.images.list(), _COLUMNS, as_json, empty="no images")


@image.command(epilog=examples("vmq image save web web-v2 --wait"))
@vm_argument
@click.argument("name", type=name_of("image"))
@click.option("--no-clean", is_flag=True, help="Leave the VM's identity and keys in the image.")
@wait_option
@json_option
@pass_client
def save(client: Client, vm: str, name: str, no_clean: bool, wait: bool, as_json: bool) -> None:
    """Turn a stopped VM's disk into an image, private to its project.

    The image is cleaned of the VM's identity and keys. The VM's own disk is not changed.
    """
    operation = client.vms.save_image(vm, name, clean=not no_clean)
    if warning := client.vms.get(vm).vm.disk_warning:
        print_note(f"warning: {warning}")
    if wait:
        operation = wait_for_operation(client, operation)
    for left in (operation.result or "").splitlines():
        print_note(f"warning: the image was not cleaned of {left}")
    report(operation, f"{'saved' if wait else 'saving'} {operation.vm} as image {name}", as_json)


@image.command(epilog=examples("vmq image share web-v2", "vmq image share web-v2 --undo"))
@click.argument("name")
@click.option("--undo", is_flag=True, help="Make it private to its project again.")
@json_option
@pass_client
def share(client: Client, name: str, undo: bool, as_json: bool) -> None:
    """Let every project use an image."""
    view = client.images.share(name, shared=not undo)
    report(view, f"image {view.name} is {'shared' if view.shared else 'private'}", as_json)


@image.command(epilog=examples("vmq image remove web-v1"))
@click.argument("name")
@json_option
@pass_client
def remove(client: Client, name: str, as_json: bool) -> None:
    """Remove an image. Jobs that already use it keep it."""
    client.images.remove(name)
    report({"removed": name}, f"removed image {name}", as_json)
