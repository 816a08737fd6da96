"""Live migration. Each side says only what it sees, and the control plane decides who has won."""

from vmq.messaging.orders import MigrationTarget
from vmq.messaging.reports import Power, Result
from vmq.model.errors import Refused
from vmq_workers.steps import disks, hooks
from vmq_workers.steps.starting import choose_hardware
from vmq_workers.steps.task import Task, finding_out
from vmq_workers.virt.hypervisor import DomainState, Migration

_PROGRESS_EVERY_S = 1.0


def await_migration(task: Task) -> Result:
    uris = task.host.settings.migration
    if not uris.libvirt_uri or not uris.migrate_uri:
        raise Refused(
            f"{task.order.host} takes no live migrations; "
            "set libvirt_uri and migrate_uri under [migration] in its worker's settings"
        )
    choose_hardware(task)
    task.require_down()
    if task.state() is not None:
        task.hypervisor.undefine(task.vm.id)
    hooks.before_create(task)
    task.note(power=Power.OFF, arriving=True)
    return Result(target=MigrationTarget(uris.libvirt_uri, uris.migrate_uri, task.places.to_text()))


def migrate(task: Task) -> None:
    if not task.record.attempted:
        _begin(task)
    migration = _follow(task)
    if not _has_left(task):
        cause = migration.error or "it was interrupted"
        raise Refused(f"the migration of {task.vm.name} failed: {cause}")


def abort_migration(task: Task) -> None:
    end_migration(task)
    _has_left(task)


def confirm_migration(task: Task) -> None:
    if task.settled_state() in (DomainState.RUNNING, DomainState.PAUSED):
        task.hypervisor.persist(task.vm.id)
    task.note(arriving=False)


def end_migration(task: Task) -> None:
    """Return when no migration is leaving this host, whether it was stopped or got through."""
    while _migration(task).is_active:
        task.hypervisor.abort_migration(task.vm.id)
        task.wait()


def _begin(task: Task) -> None:
    details = task.order.details
    if details.target is None:
        raise Refused(f"the order to migrate {task.vm.name} names no destination")
    task.require_alive()
    disks.discard_memory(task)
    task.host.lookout.sight(task.vm.id)  # what it is now is what it counts as while in transit
    task.note(leaving=True)
    task.attempt()
    with finding_out():  # whether it began, the next sending will see
        copy_disks = not details.shared_storage
        task.hypervisor.begin_migration(task.vm.id, details.target, copy_disks=copy_disks)


def _follow(task: Task) -> Migration:
    clock = task.host.ports.clock
    due = clock.monotonic()
    while (migration := _migration(task)).is_active:
        if clock.monotonic() >= due:
            task.host.outbox.send_progress(task.order, migration.fraction)
            due = clock.monotonic() + _PROGRESS_EVERY_S
        task.wait()
    return migration


def _migration(task: Task) -> Migration:
    with finding_out():
        return task.hypervisor.migration(task.vm.id)


def _has_left(task: Task) -> bool:
    """Go by the domain: libvirt can report a failure although the guest has moved."""
    if has_left := task.settled_state() is None:
        task.note(power=Power.OFF)
    return has_left
