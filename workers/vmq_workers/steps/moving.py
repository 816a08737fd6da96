"""Moves the files of a VM that is not in memory, by way of the store."""

from collections.abc import Iterable
from pathlib import Path

from vmq.messaging.orders import SentFile
from vmq.messaging.reports import Power, Result
from vmq.model.errors import Refused
from vmq_workers.layout import MEMORY, base_files, lasting_files
from vmq_workers.steps import disks, snapshot_files, tpm
from vmq_workers.steps.context import StepContext
from vmq_workers.steps.memory import take_out_of_memory
from vmq_workers.steps.registry import step
from vmq_workers.storage import transfers

_IMAGE = "image.qcow2"


@step
def upload_files(ctx: StepContext) -> Result:
    names = lasting_files(ctx.vm)
    if ctx.files.exists(ctx.paths.memory):
        take_out_of_memory(ctx)
        names.append(MEMORY)
    ctx.require_down()
    disks.require_all(ctx)
    tpm.require_state(ctx)
    names += snapshot_files.present(ctx)
    paths = [] if ctx.order.details.shared_storage else [ctx.paths.disks / name for name in names]
    if tpm.has_state(ctx):
        paths.append(tpm.state_file(ctx))
    return Result(files=tuple(_upload(ctx, path) for path in paths))


@step
def download_files(ctx: StepContext) -> None:
    ctx.require_down()
    if ctx.order.details.shared_storage:
        disks.require_all(ctx)
        disks.make_home(ctx)
        _download_tpm_state(ctx)
    else:
        _download_all(ctx)
        disks.require_all(ctx)
    ctx.update_record(power=Power.OFF)
    disks.rebase(ctx, disks.backed_files(ctx.vm))
    ctx.files.sync(ctx.paths.disks)


@step
def export_read_only(ctx: StepContext) -> Result:
    if ctx.order.details.shared_storage:
        return Result()
    names = [*base_files(ctx.vm).values(), *snapshot_files.present(ctx)]
    return Result(files=tuple(_upload(ctx, ctx.paths.disks / name) for name in names))


@step
def import_read_only(ctx: StepContext) -> None:
    """Into the folder that was made anew for the migration."""
    sent_files, bases = ctx.order.details.files, list(base_files(ctx.vm).values())
    _require_expected(ctx, sent_files, [*bases, *snapshot_files.expected(ctx)])
    _download_missing(ctx, sent_files)
    disks.rebase(ctx, (sent.name for sent in sent_files if sent.name in bases))
    ctx.files.sync(ctx.paths.disks)


@step
def upload_image(ctx: StepContext) -> Result:
    ctx.require_down()
    disks.require_all(ctx)
    tool, image = ctx.host.ports.disk_tool, ctx.paths.home / _IMAGE
    if ctx.base:
        ctx.host.cache.fetch(ctx.vm.image, ctx.check)
    disks.rebase(ctx, disks.backed_files(ctx.vm))  # a shared one may name another host's cache
    try:
        ctx.files.write(image, ())
        not_cleaned: tuple[str, ...] = ()
        if ctx.order.details.clean:
            not_cleaned = tool.flatten_clean(ctx.paths.overlay, image, ctx.check)
        else:
            tool.flatten(ctx.paths.overlay, image, ctx.check)
        return Result(files=(_upload(ctx, image),), not_cleaned=not_cleaned)
    finally:
        ctx.files.remove(image)


def _upload(ctx: StepContext, path: Path) -> SentFile:
    return transfers.upload(ctx.files, ctx.host.ports.api, ctx.order.operation, path, ctx.check)


def _download_all(ctx: StepContext) -> None:
    sent_files = [sent for sent in ctx.order.details.files if sent != _sent_tpm_state(ctx)]
    expected = [*lasting_files(ctx.vm), MEMORY, *snapshot_files.expected(ctx)]
    _require_expected(ctx, sent_files, expected)
    if not ctx.record.attempted:  # after that, whatever is here was verified for this order
        disks.clear(ctx)
        ctx.attempt()
    disks.make_home(ctx)
    _download_tpm_state(ctx)
    # The memory comes last, since with it the VM counts as saved.
    _download_missing(ctx, sorted(sent_files, key=lambda sent: sent.name == MEMORY))


def _require_expected(ctx: StepContext, sent_files: Iterable[SentFile], names: list[str]) -> None:
    if unexpected := {sent.name for sent in sent_files}.difference(names):
        raise Refused(f"{min(unexpected)!r} is not one of {ctx.vm.name}'s files")


def _download_missing(ctx: StepContext, sent_files: Iterable[SentFile]) -> None:
    for sent in sent_files:
        if not ctx.files.exists(path := ctx.paths.disks / sent.name):
            _download(ctx, sent, path)


def _download_tpm_state(ctx: StepContext) -> None:
    """A VM that has never run has none, and must not be given what an earlier copy left here."""
    tpm.discard(ctx)
    if sent := _sent_tpm_state(ctx):
        tpm.make_folders(ctx)
        _download(ctx, sent, path := tpm.state_file(ctx))
        ctx.files.sync(path.parent)


def _sent_tpm_state(ctx: StepContext) -> SentFile | None:
    sent_files = ctx.order.details.files if ctx.vm.platform.tpm else ()
    return next((sent for sent in sent_files if sent.name == tpm.STATE), None)


def _download(ctx: StepContext, sent: SentFile, path: Path) -> None:
    blocks = ctx.host.ports.api.get_file(ctx.order.operation, sent.name)
    transfers.download(ctx.files, blocks, sent, path, ctx.check)
