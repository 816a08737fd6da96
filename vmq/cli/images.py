"""`vmq image`."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import click

from vmq.cli.options import examples, json_option, only_given, pass_client, vm_argument, wait_option
from vmq.cli.output import Columns, print_rows, report
from vmq.cli.params import SIZE, Parsed, name_of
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
    "file": lambda image: format_size(image.size_bytes / MIB),
    "disk": lambda image: format_size(image.disk_mib),
    "memory": lambda image: format_size(image.memory_mib),
    "sha256": lambda image: image.sha256[:12],
}


def _parse_checksum(text: str) -> str:
    digest = text.strip().lower().removeprefix("sha256:")
    if not re.fullmatch("[0-9a-f]{64}", digest):
        raise Invalid("a SHA-256 is 64 hexadecimal digits, as `sha256sum FILE` prints")
    return digest


@click.group(epilog=examples("vmq image list"))
def image() -> None:
    """Manage the disk images that jobs boot."""


@image.command(epilog=examples("vmq image add debian debian-12-genericcloud-amd64.qcow2"))
@click.argument("name", type=name_of("image"))
@click.argument("source")
@click.option(
    "--sha256",
    "--checksum",
    "sha256",
    type=Parsed("hex", _parse_checksum),
    help="Refuse the file unless it has this checksum.",
)
@click.option("--project", metavar="NAME", help="Keep it private to this project.")
@click.option("--arch", metavar="NAME", help=f"By default, {ImageOptions.arch}.")
@click.option("--memory", "memory_mib", type=SIZE, help="The default memory of its jobs.")
@json_option
@pass_client
def add(client: Client, name: str, source: str, as_json: bool, **given: Any) -> None:
    """Add a raw or qcow2 image. SOURCE is a file or, for admins, a URL."""
    options = ImageOptions(**only_given(given))
    with progress() as show:
        if "://" in source:
            view = client.images.fetch(name, source, options)
        else:
            with _open(Path(source)) as file:
                view = client.images.upload(name, _chunks(file, show), options)
    size = format_size(view.size_bytes / MIB)
    report(view, f"added image {view.name}: {view.format}, {size}, SHA-256 {view.sha256}", as_json)


def _open(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise Invalid(f"cannot read {path}: {error.strerror}") from None


def _chunks(file: BinaryIO, show: Callable[[str], None]) -> Iterator[bytes]:
    size_bytes, sent_bytes = os.fstat(file.fileno()).st_size, 0
    while chunk := file.read(MIB):
        yield chunk
        sent_bytes += len(chunk)
        if size_bytes > _QUIET_BYTES:
            show(f"sent {20 * sent_bytes // size_bytes * 5}% of {format_size(size_bytes / MIB)}")


@image.command("list", epilog=examples("vmq image list"))
@json_option
@pass_client
def list_images(client: Client, as_json: bool) -> None:
    """List the images that you may use."""
    print_rows(client.images.list(), _COLUMNS, as_json, empty="no images")


@image.command(epilog=examples("vmq image save web web-v2 --wait"))
@vm_argument
@click.argument("name", type=name_of("image"))
@wait_option
@json_option
@pass_client
def save(client: Client, vm: str, name: str, wait: bool, as_json: bool) -> None:
    """Turn a stopped VM's disk into an image, private to its project."""
    operation = client.vms.save_image(vm, name)
    if wait:
        operation = wait_for_operation(client, operation)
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
