"""Reaching into a guest: QEMU's monitor, the CD-ROM drive, the display and tunnels."""

from vmq.messaging.reports import Result
from vmq.model.errors import Refused
from vmq.model.units import MINUTE_S
from vmq_workers.steps.starting import images_of
from vmq_workers.steps.task import Task

_PASSWORD_LIFE_S = 10 * MINUTE_S
_MAX_PASSWORD = 8  # VNC's own limit


def monitor(task: Task) -> Result:
    task.require_alive()
    task.attempt_once()
    return Result(text=task.hypervisor.monitor(task.vm.id, task.order.details.command or ""))


def change_cdrom(task: Task) -> None:
    task.require_alive()
    cdrom = task.vm.cdrom
    task.hypervisor.change_cdrom(task.vm.id, task.places.image(cdrom) if cdrom else None)
    task.note(images=tuple(image.sha256 for image in images_of(task.vm)))


def open_display(task: Task) -> Result:
    password = task.order.details.password
    if not task.vm.vnc:
        raise Refused(f"{task.vm.name} has no display; submit its job with vnc set")
    if not password or len(password.encode()) > _MAX_PASSWORD:
        raise Refused(f"a display needs a password of 1 to {_MAX_PASSWORD} characters")
    task.require_alive()
    until = task.host.ports.clock.time() + _PASSWORD_LIFE_S
    return Result(text=task.hypervisor.open_display(task.vm.id, password, until))


def open_tunnel(task: Task) -> None:
    task.require_alive()
    task.attempt_once()
    line = task.hypervisor.open_door(task.vm.id, task.order.details.door)
    task.host.ports.api.relay(task.order.operation, line)
