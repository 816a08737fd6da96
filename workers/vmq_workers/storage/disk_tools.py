"""Makes disk images."""

import json
import subprocess
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import NamedTemporaryFile

from vmq.model.errors import VmqError
from vmq.model.vms import VmSpec
from vmq_workers.guest.nocloud import write_seed
from vmq_workers.guest.vendor_data import vendor_script
from vmq_workers.layout import ImageFile

_CHECK_EVERY_S = 0.2


class QemuImg:
    """Formats are never probed, since a crafted file could pass for another format."""

    def create(self, path: Path, size_mib: int, base: ImageFile | None) -> None:
        path.write_bytes(_blank_disk(size_mib, base))

    def create_seed(self, path: Path, vm: VmSpec) -> None:
        write_seed(path, vm, vendor_script(vm))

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


class EmptyDisks:
    """For the test driver, which opens no disk: the files stay as empty as they were made."""

    def create(self, path: Path, size_mib: int, base: ImageFile | None) -> None: ...
    def create_seed(self, path: Path, vm: VmSpec) -> None: ...
    def create_variables(self, path: Path, template: Path) -> None: ...
    def rebase(self, path: Path, base: ImageFile | None) -> None: ...
    def flatten(self, overlay: Path, path: Path, check: Callable[[], None]) -> None:
        raise VmqError("a VM of libvirt's test driver has no disk to make an image of")


@lru_cache(maxsize=16)
def _blank_disk(size_mib: int, base: ImageFile | None) -> bytes:
    """Some 200 KiB that are the same for every VM of a kind, and take qemu-img 15 ms to make."""
    with NamedTemporaryFile() as file:
        _run("create", "-q", "-f", "qcow2", *(_on(base) if base else ()), file.name, f"{size_mib}M")
        return file.read()


def _on(base: ImageFile) -> tuple[str | Path, ...]:
    return "-u", "-b", base.path, "-F", base.format


def _run(*arguments: str | Path, check: Callable[[], None] = lambda: None) -> str:
    with subprocess.Popen(
        ("qemu-img", *arguments),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="replace",
    ) as process:
        try:
            while process.returncode is None:
                check()
                with suppress(subprocess.TimeoutExpired):
                    output, error_text = process.communicate(timeout=_CHECK_EVERY_S)
        finally:
            process.kill()
    if process.returncode:
        raise VmqError(error_text.strip() or f"qemu-img ended with status {process.returncode}")
    return output
