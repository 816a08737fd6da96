"""Takes and deletes snapshots.

A snapshot is a set of plain copies, of which a disk's holds only what the guest has written. The
guest's own files never depend on one, so no failure here can harm them.
"""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from vmq.messaging.reports import Result
from vmq.model.errors import Refused
from vmq.model.units import MIB, MINUTE_S, format_span
from vmq_workers.layout import base_files, partial_path
from vmq_workers.steps import disks, snapshot_files, tpm
from vmq_workers.steps.context import StepContext
from vmq_workers.steps.registry import step
from vmq_workers.virt.hypervisor import DomainState

_IN_MEMORY = (DomainState.RUNNING, DomainState.PAUSED)
_PROGRESS_EVERY_S = 1.0
_BASE_TIMEOUT_S, _TIMEOUT_S_PER_GIB = 10 * MINUTE_S, 2 * MINUTE_S


@step
def prune_snapshots(ctx: StepContext) -> None:
    ctx.require_share()
    if ctx.settled_state() in _IN_MEMORY:
        for disk in snapshot_files.disk_paths(ctx):
            if ctx.hypervisor.copy_progress(ctx.vm.id, disk) is not None:
                ctx.hypervisor.end_copy(ctx.vm.id, disk)
    for name in sorted(ctx.files.listing(ctx.paths.disks).keys() - snapshot_files.expected(ctx)):
        if name.startswith(snapshot_files.PREFIX):
            ctx.files.remove(ctx.paths.disks / name)


@step
def measure_disks(ctx: StepContext) -> Result:
    prune_snapshots(ctx)
    _require_originals(ctx)
    return _size_of(ctx, snapshot_files.originals(ctx))


@step
def take_snapshot(ctx: StepContext) -> Result:
    if ctx.order.details.snapshot is None:
        raise Refused(f"the order to take a snapshot of {ctx.vm.name} names none")
    copies = snapshot_files.copies(ctx, ctx.order.details.snapshot)
    _require_originals(ctx)
    if not all(map(ctx.files.exists, copies.values())):
        with ctx.host.transfers.hold():
            prune_snapshots(ctx)  # of what an earlier run left
            snapshot_files.require_space_to_copy(ctx, copies)
            _copy_all(ctx, {original: partial_path(copy) for original, copy in copies.items()})
        for copy in copies.values():
            ctx.files.sync(partial_path(copy))
            ctx.files.rename(partial_path(copy), copy)
    ctx.files.sync(ctx.paths.disks)
    return _size_of(ctx, copies.values())


def _copy_all(ctx: StepContext, copies: dict[Path, Path]) -> None:
    """A guest is paused only while its mirrors end, so that all files show the same moment."""
    mirrored = snapshot_files.disk_paths(ctx) if ctx.settled_state() in _IN_MEMORY else []
    for path in copies.values():
        ctx.files.write(path, ())
    bases = [ctx.paths.disks / name for name in base_files(ctx.vm).values()]
    for base in bases:  # no guest writes to these
        ctx.host.ports.disk_tool.copy(base, copies[base], ctx.check)
    for disk in mirrored:
        ctx.hypervisor.begin_copy(ctx.vm.id, disk, copies[disk])
    if mirrored:
        _await_mirrors(ctx, mirrored)
    with _paused(ctx):
        if mirrored:
            _await_mirrors(ctx, mirrored)  # the pause has flushed the guest's last writes
        for original, path in copies.items():
            if original in mirrored:
                ctx.hypervisor.end_copy(ctx.vm.id, original)
            elif original not in bases:
                ctx.host.ports.disk_tool.copy(original, path, ctx.check)


def _await_mirrors(ctx: StepContext, mirrored: list[Path]) -> None:
    clock = ctx.host.ports.clock
    size_gib = snapshot_files.size_bytes(ctx, mirrored) / MIB / 1024
    timeout_s = _BASE_TIMEOUT_S + _TIMEOUT_S_PER_GIB * math.ceil(size_gib)
    began = reported_at = clock.monotonic()
    while (fraction := min(_progress(ctx, disk) for disk in mirrored)) < 1:
        if clock.monotonic() > began + timeout_s:
            raise Refused(
                f"the copy had not caught up with {ctx.vm.name} after {format_span(timeout_s)}; "
                "pause the job, and try again"
            )
        if clock.monotonic() >= reported_at + _PROGRESS_EVERY_S:
            ctx.host.outbox.send_progress(ctx.order, fraction)
            reported_at = clock.monotonic()
        ctx.wait()


def _progress(ctx: StepContext, disk: Path) -> float:
    if (fraction := ctx.hypervisor.copy_progress(ctx.vm.id, disk)) is None:
        raise Refused(f"QEMU gave up copying {disk.name}; the disk of {ctx.order.host} may be full")
    return fraction


@contextmanager
def _paused(ctx: StepContext) -> Iterator[None]:
    """If this is cut short, the control plane sees the pause and ends it."""
    if is_running := ctx.state() is DomainState.RUNNING:
        ctx.hypervisor.pause(ctx.vm.id)
    yield
    if is_running:
        ctx.hypervisor.unpause(ctx.vm.id)


def _require_originals(ctx: StepContext) -> None:
    disks.require_all(ctx)
    tpm.require_state(ctx)


def _size_of(ctx: StepContext, paths: Collection[Path]) -> Result:
    return Result(size_mib=math.ceil(snapshot_files.size_bytes(ctx, paths) / MIB))
