"""Live migration. Each host reports what it sees; the control plane decides who has the guest."""

import math

from vmq.messaging.orders import MigrationTarget
from vmq.messaging.reports import Power, Result
from vmq.model.errors import Refused
from vmq.model.units import MIB, MINUTE_S, format_span
from vmq_workers.steps import disks, hooks
from vmq_workers.steps.context import StepContext, deferring_on_error
from vmq_workers.steps.hardware import choose_hardware
from vmq_workers.steps.registry import step
from vmq_workers.virt.hypervisor import DomainState, Migration

_PROGRESS_EVERY_S = 1.0
_BASE_TIMEOUT_S, _TIMEOUT_S_PER_GIB = 10 * MINUTE_S, 2 * MINUTE_S
"""Enough for eight migrations that share a gigabit link."""


@step
def await_migration(ctx: StepContext) -> Result:
    uris = ctx.host.settings.migration
    if not uris.libvirt_uri or not uris.migrate_uri:
        raise Refused(
            f"{ctx.order.host} takes no live migrations; "
            "set libvirt_uri and migrate_uri under [migration] in its worker's settings"
        )
    choose_hardware(ctx)
    ctx.require_down()
    if ctx.state() is not None:
        ctx.hypervisor.undefine(ctx.vm.id)
    hooks.before_create(ctx)
    ctx.update_record(power=Power.OFF, arriving=True)
    places, synchronous_writes = ctx.paths.to_text(), ctx.hypervisor.node().synchronous_writes
    target = MigrationTarget(uris.libvirt_uri, uris.migrate_uri, places, synchronous_writes)
    return Result(target=target)


@step
def migrate(ctx: StepContext) -> None:
    timeout_s = _timeout_s(ctx)
    with ctx.host.transfers.hold(is_under_way=ctx.record.attempted):
        if not ctx.record.attempted:
            _begin(ctx)
        migration = _follow(ctx, timeout_s)
        cause = migration.error or "it was interrupted"
        if migration.is_active:
            end_migration(ctx)
            percent = min(math.floor(migration.fraction * 100), 99)
            cause = (
                f"it was {percent}% done after {format_span(timeout_s)}; suspend the job to "
                f"move it, or raise migration.timeout on {ctx.order.host}"
            )
    if not _has_left(ctx):
        raise Refused(f"the migration of {ctx.vm.name} failed: {cause}")


@step
def abort_migration(ctx: StepContext) -> None:
    end_migration(ctx)
    _has_left(ctx)


@step
def confirm_migration(ctx: StepContext) -> None:
    if ctx.settled_state() in (DomainState.RUNNING, DomainState.PAUSED):
        ctx.hypervisor.persist(ctx.vm.id)
    ctx.update_record(arriving=False)


def end_migration(ctx: StepContext) -> None:
    """Return when no migration is leaving this host, whether it was aborted or completed."""
    while _migration(ctx).is_active:
        ctx.hypervisor.abort_migration(ctx.vm.id)
        ctx.wait()


def _timeout_s(ctx: StepContext) -> float:
    if timeout_s := ctx.host.settings.migration.timeout_s:
        return timeout_s
    with deferring_on_error():
        copied = {} if ctx.order.details.shared_storage else ctx.files.listing(ctx.paths.disks)
    size_mib = ctx.vm.memory_mib + sum(info.used_bytes for info in copied.values()) / MIB
    return _BASE_TIMEOUT_S + _TIMEOUT_S_PER_GIB * math.ceil(size_mib / 1024)


def _begin(ctx: StepContext) -> None:
    details = ctx.order.details
    if details.target is None:
        raise Refused(f"the order to migrate {ctx.vm.name} names no destination")
    ctx.require_alive()
    disks.discard_memory(ctx)
    ctx.host.observer.observe(ctx.vm.id)  # records the state to report while in transit
    ctx.update_record(leaving=True, migrating_since=ctx.host.ports.clock.time())
    ctx.attempt()
    with deferring_on_error():  # when the order comes again, it sees whether the migration began
        copy_disks = not details.shared_storage
        ctx.hypervisor.begin_migration(ctx.vm.id, details.target, copy_disks=copy_disks)


def _follow(ctx: StepContext, timeout_s: float) -> Migration:
    """Return when the migration has ended, or its time is up."""
    clock = ctx.host.ports.clock
    due = clock.monotonic()
    # The ledger has the time of day, which outlasts the worker but may be set meanwhile.
    deadline = due + timeout_s - (clock.time() - (ctx.record.migrating_since or clock.time()))
    while (migration := _migration(ctx)).is_active and clock.monotonic() < deadline:
        if clock.monotonic() >= due:
            ctx.host.outbox.send_progress(ctx.order, migration.fraction)
            due = clock.monotonic() + _PROGRESS_EVERY_S
        ctx.wait()
    return migration


def _migration(ctx: StepContext) -> Migration:
    with deferring_on_error():
        return ctx.hypervisor.migration(ctx.vm.id)


def _has_left(ctx: StepContext) -> bool:
    """Go by the domain: libvirt can report a failure although the guest has moved."""
    if has_left := ctx.settled_state() is None:
        ctx.update_record(power=Power.OFF)
    return has_left
