"""Replaces all of a VM's disks, its UEFI variables and its TPM state, or none of them.

The new files are staged beside the old ones, and a marker commits them. Whatever step next wants
the VM's files settles what a crash has left, on any host that sees the folder.
"""

from pathlib import Path

from vmq_workers.steps import snapshot_files, tpm
from vmq_workers.steps.context import StepContext

_PREFIX = "staged."
_MARKER = "staged"


def path_for(ctx: StepContext, original: Path) -> Path:
    """An empty file in place of the TPM's state means that the VM is to get a new TPM."""
    return ctx.paths.disks / (_PREFIX + original.name)


def commit(ctx: StepContext) -> None:
    """The staged files have been synced, the guest is off, and its saved memory is gone."""
    ctx.files.write(ctx.paths.disks / _MARKER, ())
    ctx.files.sync(ctx.paths.disks)
    settle(ctx)


def settle(ctx: StepContext) -> None:
    """Put staged files in place if they were committed, and otherwise delete them."""
    listing = ctx.files.listing(ctx.paths.disks)
    for original in snapshot_files.originals(ctx):
        if (staged := path_for(ctx, original)).name not in listing:
            continue
        if _MARKER in listing and original.parent == staged.parent:
            ctx.files.rename(staged, original)
            continue
        if _MARKER in listing:
            _replace_tpm_state(ctx, staged if listing[staged.name].size_bytes else None)
        ctx.files.remove(staged)
    if _MARKER in listing:
        ctx.files.sync(ctx.paths.disks)
        ctx.files.remove(ctx.paths.disks / _MARKER)
        ctx.files.sync(ctx.paths.disks)  # or it could come back, and commit later files


def _replace_tpm_state(ctx: StepContext, staged: Path | None) -> None:
    """It is copied, since it may lie on another file system."""
    tpm.discard(ctx)
    if staged:
        tpm.make_folders(ctx)
        ctx.files.write(state := tpm.state_file(ctx), ())
        ctx.host.ports.disk_tool.copy(staged, state, ctx.check)
        ctx.files.sync(state)
        ctx.files.sync(state.parent)
