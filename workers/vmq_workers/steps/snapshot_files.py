"""Names, finds and measures the files of snapshots, which lie beside a VM's disks."""

from collections.abc import Iterable
from pathlib import Path

from vmq.model.errors import Refused
from vmq.model.units import MIB, format_size
from vmq_workers.layout import base_files, disk_sizes_mib
from vmq_workers.steps import tpm
from vmq_workers.steps.context import StepContext

PREFIX = "snapshot-"


def disk_paths(ctx: StepContext) -> list[Path]:
    return [ctx.paths.disks / name for name in disk_sizes_mib(ctx.vm)]


def originals(ctx: StepContext) -> list[Path]:
    """The files that a guest or a rebuild changes, of which a snapshot has copies."""
    paths = [*disk_paths(ctx), *(ctx.paths.disks / name for name in base_files(ctx.vm).values())]
    if ctx.vm.platform.is_uefi:
        paths.append(ctx.paths.variables)
    return [*paths, tpm.state_file(ctx)] if ctx.vm.platform.tpm else paths


def copies(ctx: StepContext, snapshot: str) -> dict[Path, Path]:
    """By the path of each original."""
    return {path: ctx.paths.disks / f"{PREFIX}{snapshot}.{path.name}" for path in originals(ctx)}


def expected(ctx: StepContext) -> list[str]:
    return [path.name for each in ctx.vm.snapshots for path in copies(ctx, each).values()]


def present(ctx: StepContext) -> list[str]:
    """A database that was restored from a backup may name snapshots that have been removed."""
    return [name for name in expected(ctx) if ctx.files.exists(ctx.paths.disks / name)]


def size_bytes(ctx: StepContext, paths: Iterable[Path]) -> int:
    """With their holes, which a move fills."""
    return sum(ctx.files.listing(path.parent)[path.name].size_bytes for path in paths)


def require_space_to_copy(ctx: StepContext, paths: Iterable[Path]) -> None:
    """A full disk would pause every guest on the host."""
    space, needed_bytes = ctx.files.space(ctx.paths.disks), size_bytes(ctx, paths)
    reserve_bytes = space.needed_bytes(ctx.host.settings.capacity.min_free_disk_mib)
    if needed_bytes > (free_bytes := max(space.free_bytes - reserve_bytes, 0)):
        raise Refused(
            f"the copy needs {format_size(needed_bytes / MIB)}, and the disk of {ctx.order.host} "
            f"has {format_size(free_bytes / MIB)} free; free some, or migrate {ctx.vm.name}"
        )
