"""The steps of the chains. Each reads libvirt's state and does only what is still missing."""

from collections.abc import Callable, Mapping

from vmq.messaging.reports import Result
from vmq_workers.steps import access, memory, migration, moving, power, starting, stopping
from vmq_workers.steps.context import StepContext

Step = Callable[[StepContext], Result | None]

_ALL: tuple[Step, ...] = (
    starting.fetch_image,
    starting.make_disks,
    starting.boot,
    stopping.power_off,
    stopping.remove_domain,
    stopping.remove_files,
    power.reboot,
    power.reset,
    power.pause,
    power.unpause,
    memory.save_memory,
    memory.restore_memory,
    moving.upload_files,
    moving.download_files,
    moving.upload_image,
    migration.await_migration,
    migration.migrate,
    migration.abort_migration,
    migration.confirm_migration,
    access.monitor,
    access.change_cdrom,
    access.open_display,
    access.open_tunnel,
)

STEPS: Mapping[str, Step] = {step.__name__: step for step in _ALL}
"""By the names that `chain_of` uses."""
