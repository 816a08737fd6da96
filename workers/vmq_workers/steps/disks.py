"""Makes, checks and discards a VM's files for the steps."""

from vmq.model.errors import Refused
from vmq_workers.guest.nocloud import needs_seed
from vmq_workers.layout import disk_sizes_mib, lasting_files, partial_path
from vmq_workers.steps import platforms, staged_disks
from vmq_workers.steps.context import StepContext
from vmq_workers.storage.transfers import writing_atomically


def make_home(ctx: StepContext) -> None:
    """The seed follows from the VM's description, so each host makes its own."""
    ctx.require_share()
    for folder in dict.fromkeys((ctx.paths.home, ctx.paths.disks)):
        ctx.files.make_folder(folder)
    if needs_seed(ctx.vm) and not ctx.files.exists(ctx.paths.seed):
        with writing_atomically(ctx.files, ctx.paths.seed) as partial:
            ctx.files.write(partial, ())
            ctx.host.ports.disk_tool.create_seed(partial, ctx.vm)


def make_missing(ctx: StepContext) -> None:
    staged_disks.settle(ctx)
    for name, size_mib in disk_sizes_mib(ctx.vm).items():
        path = ctx.paths.disks / name
        if not ctx.files.exists(path):
            base = ctx.base if path == ctx.paths.overlay else None
            with writing_atomically(ctx.files, path) as partial:
                ctx.files.write(partial, ())
                ctx.host.ports.disk_tool.create(partial, size_mib, base)
    if ctx.vm.platform.is_uefi and not ctx.files.exists(ctx.paths.variables):
        build = platforms.uefi_build(ctx, ctx.hypervisor.node())
        with writing_atomically(ctx.files, ctx.paths.variables) as partial:
            ctx.files.write(partial, ())
            ctx.host.ports.disk_tool.create_variables(partial, build.variables)


def require_all(ctx: StepContext) -> None:
    ctx.require_share()
    staged_disks.settle(ctx)
    for name in lasting_files(ctx.vm):
        if not ctx.files.exists(path := ctx.paths.disks / name):
            what = "UEFI variable store" if path == ctx.paths.variables else "disk"
            raise Refused(f"{ctx.vm.name}'s {what} {path} is missing on {ctx.order.host}")


def clear(ctx: StepContext) -> None:
    """Before a VM arrives, remove its old files here, which would be mixed into the new ones."""
    paths = ctx.paths
    if ctx.files.exists(paths.disks) and not ctx.files.exists(paths.home):
        raise Refused(
            f"{paths.disks} holds another host's disks of {ctx.vm.name}; "
            "give hosts that share a folder the same shared_storage.name"
        )
    for name in ctx.files.listing(paths.disks):
        ctx.files.remove(paths.disks / name)


def discard_memory(ctx: StepContext) -> None:
    """Call before a guest runs: once its disk changes, restoring saved memory would corrupt it."""
    for path in (partial_path(ctx.paths.memory), ctx.paths.memory):
        if ctx.files.exists(path):
            ctx.files.remove(path)
            ctx.files.sync(path.parent)
