"""Live migration. Each host reports what it sees; the control plane decides who has the guest."""

from vmq.messaging.orders import MigrationTarget
from vmq.messaging.reports import Power, Result
from vmq.model.errors import Refused
from vmq_workers.steps import disks, hooks
from vmq_workers.steps.context import StepContext, deferring_on_error
from vmq_workers.steps.registry import step
from vmq_workers.steps.starting import choose_hardware
from vmq_workers.virt.hypervisor import DomainState, Migration

_PROGRESS_EVERY_S = 1.0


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
    return Result(target=MigrationTarget(uris.libvirt_uri, uris.migrate_uri, ctx.paths.to_text()))


@step
def migrate(ctx: StepContext) -> None:
    if not ctx.record.attempted:
        _begin(ctx)
    migration = _follow(ctx)
    if not _has_left(ctx):
        cause = migration.error or "it was interrupted"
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


def _begin(ctx: StepContext) -> None:
    details = ctx.order.details
    if details.target is None:
        raise Refused(f"the order to migrate {ctx.vm.name} names no destination")
    ctx.require_alive()
    disks.discard_memory(ctx)
    ctx.host.observer.observe(ctx.vm.id)  # records the state to report while in transit
    ctx.update_record(leaving=True)
    ctx.attempt()
    with deferring_on_error():  # when the order comes again, it sees whether the migration began
        copy_disks = not details.shared_storage
        ctx.hypervisor.begin_migration(ctx.vm.id, details.target, copy_disks=copy_disks)


def _follow(ctx: StepContext) -> Migration:
    clock = ctx.host.ports.clock
    due = clock.monotonic()
    while (migration := _migration(ctx)).is_active:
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
