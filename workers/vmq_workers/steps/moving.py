"""Moves the files of a VM that is not in memory, by way of the API."""

from pathlib import Path

from vmq.messaging.orders import SentFile
from vmq.messaging.reports import Power, Result
from vmq.model.errors import Refused
from vmq_workers.layout import MEMORY, disk_sizes_mib
from vmq_workers.steps import disks
from vmq_workers.steps.context import StepContext
from vmq_workers.steps.memory import take_out_of_memory
from vmq_workers.steps.registry import step
from vmq_workers.storage import transfers

_IMAGE = "image.qcow2"


@step
def upload_files(ctx: StepContext) -> Result:
    names = list(disk_sizes_mib(ctx.vm))
    if ctx.files.exists(ctx.paths.memory):
        take_out_of_memory(ctx)
        names.append(MEMORY)
    ctx.require_down()
    disks.require_all(ctx)
    if ctx.order.details.shared_storage:
        return Result()
    return Result(files=tuple(_upload(ctx, ctx.paths.disks / name) for name in names))


@step
def download_files(ctx: StepContext) -> None:
    ctx.require_down()
    if not ctx.order.details.shared_storage:
        _download_all(ctx)
    disks.require_all(ctx)
    disks.make_home(ctx)
    ctx.update_record(power=Power.OFF)
    ctx.host.ports.disk_tool.rebase(ctx.paths.overlay, ctx.base)
    ctx.files.sync(ctx.paths.disks)


@step
def upload_image(ctx: StepContext) -> Result:
    ctx.require_down()
    disks.require_all(ctx)
    tool, image = ctx.host.ports.disk_tool, ctx.paths.home / _IMAGE
    ctx.host.cache.fetch(ctx.vm.image, ctx.check)
    tool.rebase(ctx.paths.overlay, ctx.base)  # a shared overlay may name another host's cache
    try:
        ctx.files.write(image, ())
        tool.flatten(ctx.paths.overlay, image, ctx.check)
        return Result(files=(_upload(ctx, image),))
    finally:
        ctx.files.remove(image)


def _upload(ctx: StepContext, path: Path) -> SentFile:
    return transfers.upload(ctx.files, ctx.host.ports.api, ctx.order.operation, path, ctx.check)


def _download_all(ctx: StepContext) -> None:
    sent_files = ctx.order.details.files
    if unexpected := {sent.name for sent in sent_files} - {*disk_sizes_mib(ctx.vm), MEMORY}:
        raise Refused(f"{min(unexpected)!r} is not one of {ctx.vm.name}'s files")
    if not ctx.record.attempted:  # after that, whatever is here was verified for this order
        disks.clear(ctx)
        ctx.attempt()
    disks.make_home(ctx)
    # The memory comes last, since with it the VM counts as saved.
    for sent in sorted(sent_files, key=lambda sent: sent.name == MEMORY):
        if not ctx.files.exists(path := ctx.paths.disks / sent.name):
            blocks = ctx.host.ports.api.get_file(ctx.order.operation, sent.name)
            transfers.download(ctx.files, blocks, sent, path, ctx.check)
