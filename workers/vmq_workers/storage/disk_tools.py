"""Makes disk images."""

import json
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile

from vmq.model.errors import VmqError
from vmq.model.units import MIB
from vmq.model.vms import VmSpec
from vmq_workers.guest.nocloud import write_seed
from vmq_workers.guest.vendor_data import vendor_script
from vmq_workers.layout import ImageFile
from vmq_workers.storage.cleaning.disk import clean_disk
from vmq_workers.storage.programs import output_of, path_of

_QCOW2_SIZE = slice(24, 32)
"""Where in its header a file has the size of its disk."""


class QemuImg:
    """Formats are never probed, since a crafted file could pass for another format."""

    def create(self, path: Path, size_mib: int, base: ImageFile | None) -> None:
        path.write_bytes(_blank_disk(size_mib, base))

    def create_seed(self, path: Path, vm: VmSpec, *, is_template: bool = False) -> None:
        write_seed(path, vm, vendor_script(vm, is_template=is_template))

    def create_variables(self, path: Path, template: Path) -> None:
        path.write_bytes(template.read_bytes())

    def rebase(self, path: Path, base: ImageFile | None) -> None:
        # An overlay from another host could otherwise open any file here to its guest.
        info = json.loads(_run("info", "-f", "qcow2", "--output=json", path))
        if "data-file" in info["format-specific"]["data"]:
            raise VmqError(f"{path} names a data file, which no disk made by vmq does")
        _run("rebase", "-f", "qcow2", *(_on(base) if base else ("-u", "-b", "")), path)

    def flatten(self, overlay: Path, path: Path, check: Callable[[], None]) -> None:
        _run("convert", "-f", "qcow2", "-O", "qcow2", overlay, path, check=check)

    def flatten_clean(
        self, overlay: Path, path: Path, check: Callable[[], None]
    ) -> tuple[str, ...]:
        with TemporaryFile(dir=path.parent) as raw:
            _run("convert", "-f", "qcow2", "-O", "raw", overlay, path_of(raw), check=check)
            not_cleaned = clean_disk(raw, path.parent, check)
            _run("convert", "-f", "raw", "-O", "qcow2", path_of(raw), path, check=check)
        return not_cleaned

    def copy(self, source: Path, path: Path, check: Callable[[], None]) -> None:
        output_of(("cp", "--reflink=auto", source, path), check)

    def grow(self, path: Path, size_mib: int) -> None:
        with path.open("rb") as disk:
            size_bytes = int.from_bytes(disk.read(_QCOW2_SIZE.stop)[_QCOW2_SIZE])
        if size_bytes < size_mib * MIB:
            # Without its base, which a shared overlay may name in another host's cache.
            alone = {"driver": "qcow2", "backing": None, "file": {"filename": str(path)}}
            _run("resize", "-q", f"json:{json.dumps(alone)}", f"{size_mib}M")


class EmptyDisks:
    """For the test driver, which opens no disk: the files stay as empty as they were made."""

    def create(self, path: Path, size_mib: int, base: ImageFile | None) -> None: ...
    def create_seed(self, path: Path, vm: VmSpec, *, is_template: bool = False) -> None: ...
    def create_variables(self, path: Path, template: Path) -> None: ...
    def rebase(self, path: Path, base: ImageFile | None) -> None: ...
    def flatten(self, overlay: Path, path: Path, check: Callable[[], None]) -> None:
        raise VmqError("a VM of libvirt's test driver has no disk to make an image of")

    def flatten_clean(
        self, overlay: Path, path: Path, check: Callable[[], None]
    ) -> tuple[str, ...]:
        self.flatten(overlay, path, check)
        return ()

    def copy(self, source: Path, path: Path, check: Callable[[], None]) -> None: ...
    def grow(self, path: Path, size_mib: int) -> None: ...


@lru_cache(maxsize=16)
def _blank_disk(size_mib: int, base: ImageFile | None) -> bytes:
    """Some 200 KiB that are the same for every VM of a kind, and take qemu-img 15 ms to make."""
    with NamedTemporaryFile() as file:
        _run("create", "-q", "-f", "qcow2", *(_on(base) if base else ()), file.name, f"{size_mib}M")
        return file.read()


def _on(base: ImageFile) -> tuple[str | Path, ...]:
    return "-u", "-b", base.path, "-F", base.format


def _run(*arguments: str | Path, check: Callable[[], None] = lambda: None) -> str:
    return output_of(("qemu-img", *arguments), check)
