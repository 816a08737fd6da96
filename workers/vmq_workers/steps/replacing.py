"""Gives a VM the disks of a snapshot, or new ones."""

from vmq.messaging.reports import Power
from vmq.model.errors import Refused, VmqError
from vmq_workers.layout import lasting_files
from vmq_workers.steps import disks, hooks, platforms, snapshot_files, staged_disks
from vmq_workers.steps.context import StepContext, deferring_on_error
from vmq_workers.steps.registry import step
from vmq_workers.steps.stopping import remove_domain


@step
def replace_disks(ctx: StepContext) -> None:
    """All that is likely to fail comes first, while the guest is still as it was."""
    snapshot = ctx.order.details.snapshot
    disks.make_home(ctx)
    if not ctx.record.attempted:
        staged_disks.settle(ctx)
        try:
            _stage(ctx, snapshot)
        except (VmqError, OSError):
            staged_disks.settle(ctx)
            raise
        ctx.attempt()
    with deferring_on_error():  # there is no way back, so the order is tried until it works
        remove_domain(ctx)
        hooks.after_destroy(ctx, moving=True)
        disks.discard_memory(ctx)
        ctx.update_record(power=Power.OFF, cause=None, boot=None)
        staged_disks.commit(ctx)
        if snapshot is None:
            _remove_other_files(ctx)


def _stage(ctx: StepContext, snapshot: str | None) -> None:
    staged = [staged_disks.path_for(ctx, path) for path in snapshot_files.originals(ctx)]
    for path in staged:
        ctx.files.write(path, ())
    if snapshot is None:
        _stage_new(ctx)
    else:
        _stage_copies(ctx, snapshot)
    for path in (*staged, ctx.paths.disks):
        ctx.files.sync(path)


def _stage_copies(ctx: StepContext, snapshot: str) -> None:
    tool, copies = ctx.host.ports.disk_tool, snapshot_files.copies(ctx, snapshot)
    for copy in copies.values():
        if not ctx.files.exists(copy):
            raise Refused(f"the snapshot's file {copy} is missing on {ctx.order.host}")
    with ctx.host.transfers.hold():
        snapshot_files.require_space_to_copy(ctx, copies.values())
        for original, copy in copies.items():
            tool.copy(copy, staged_disks.path_for(ctx, original), ctx.check)
    # The snapshot may have been taken on another host.
    for name in disks.backed_files(ctx.vm):
        staged = staged_disks.path_for(ctx, ctx.paths.disks / name)
        tool.rebase(staged, ctx.paths.under(ctx.vm, name))


def _stage_new(ctx: StepContext) -> None:
    tool = ctx.host.ports.disk_tool
    for name, size_mib in disks.blank_sizes_mib(ctx.vm).items():
        staged = staged_disks.path_for(ctx, ctx.paths.disks / name)
        tool.create(staged, size_mib, ctx.paths.under(ctx.vm, name))
    if ctx.vm.platform.is_uefi:
        build = platforms.uefi_build(ctx, ctx.hypervisor.node())
        tool.create_variables(staged_disks.path_for(ctx, ctx.paths.variables), build.variables)


def _remove_other_files(ctx: StepContext) -> None:
    """The next start makes the seed anew."""
    ctx.files.remove(ctx.paths.seed)
    for name in sorted(ctx.files.listing(ctx.paths.disks).keys() - lasting_files(ctx.vm)):
        if not name.startswith(snapshot_files.PREFIX):
            ctx.files.remove(ctx.paths.disks / name)
