"""Makes, checks and discards a VM's files for the steps."""

from collections.abc import Iterable

from vmq.model.errors import Refused
from vmq.model.vms import VmSpec
from vmq_workers.guest.nocloud import needs_seed
from vmq_workers.layout import OVERLAY, base_files, disk_sizes_mib, lasting_files, partial_path
from vmq_workers.steps import platforms, staged_disks
from vmq_workers.steps.context import StepContext
from vmq_workers.storage.transfers import writing_atomically


def make_home(ctx: StepContext, *, is_template: bool = False) -> None:
    """The seed follows from the VM's description, so each host makes its own."""
    ctx.require_share()
    for folder in dict.fromkeys((ctx.paths.home, ctx.paths.disks)):
        ctx.files.make_folder(folder)
    if needs_seed(ctx.vm) and not ctx.files.exists(ctx.paths.seed):
        with writing_atomically(ctx.files, ctx.paths.seed) as partial:
            ctx.files.write(partial, ())
            ctx.host.ports.disk_tool.create_seed(partial, ctx.vm, is_template=is_template)


def blank_sizes_mib(vm: VmSpec) -> dict[str, int]:
    """By file name. A warm VM that boots, and so is no clone, has empty base files too."""
    sizes_mib = disk_sizes_mib(vm)
    return {base: sizes_mib[disk] for disk, base in base_files(vm).items()} | sizes_mib


def backed_files(vm: VmSpec) -> list[str]:
    """The names of those that may name a backing file, or must be checked not to."""
    return [*base_files(vm).values(), *disk_sizes_mib(vm)] if vm.platform.warm else [OVERLAY]


def make_missing(ctx: StepContext, *, without_bases: bool = False) -> None:
    staged_disks.settle(ctx)
    for name, size_mib in (disk_sizes_mib if without_bases else blank_sizes_mib)(ctx.vm).items():
        if not ctx.files.exists(ctx.paths.disks / name):
            make_disk(ctx, name, size_mib)
    if ctx.vm.platform.is_uefi and not ctx.files.exists(ctx.paths.variables):
        build = platforms.uefi_build(ctx, ctx.hypervisor.node())
        with writing_atomically(ctx.files, ctx.paths.variables) as partial:
            ctx.files.write(partial, ())
            ctx.host.ports.disk_tool.create_variables(partial, build.variables)


def make_disk(ctx: StepContext, name: str, size_mib: int) -> None:
    with writing_atomically(ctx.files, ctx.paths.disks / name) as partial:
        ctx.files.write(partial, ())
        ctx.host.ports.disk_tool.create(partial, size_mib, ctx.paths.under(ctx.vm, name))


def rebase(ctx: StepContext, names: Iterable[str]) -> None:
    """Have the files name this host's image. One that is a template's own does already."""
    listing = ctx.files.listing(ctx.paths.disks)
    for name in names:
        if not listing[name].is_linked:
            ctx.host.ports.disk_tool.rebase(ctx.paths.disks / name, ctx.paths.under(ctx.vm, name))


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
