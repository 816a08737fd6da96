"""Access to a guest: QEMU's monitor, the CD-ROM drive, the display and tunnels."""

from vmq.messaging.reports import Result
from vmq.model.errors import Refused
from vmq.model.units import MINUTE_S
from vmq_workers.steps.context import StepContext
from vmq_workers.steps.registry import step
from vmq_workers.steps.starting import images_of

_PASSWORD_TTL_S = 10 * MINUTE_S
_MAX_PASSWORD = 8  # VNC's own limit


@step
def monitor(ctx: StepContext) -> Result:
    ctx.require_alive()
    ctx.attempt_once()
    return Result(text=ctx.hypervisor.monitor(ctx.vm.id, ctx.order.details.command or ""))


@step
def change_cdrom(ctx: StepContext) -> None:
    ctx.require_alive()
    cdrom = ctx.vm.cdrom
    ctx.hypervisor.change_cdrom(ctx.vm, ctx.paths.image(cdrom) if cdrom else None)
    ctx.update_record(images=tuple(image.sha256 for image in images_of(ctx.vm)))


@step
def open_display(ctx: StepContext) -> Result:
    password = ctx.order.details.password
    if not ctx.vm.vnc:
        raise Refused(f"{ctx.vm.name} has no display; submit its job with vnc set")
    if not password or len(password.encode()) > _MAX_PASSWORD:
        raise Refused(f"a display needs a password of 1 to {_MAX_PASSWORD} characters")
    ctx.require_alive()
    ctx.host.activity.note_use(ctx.vm.id)
    until = ctx.host.ports.clock.time() + _PASSWORD_TTL_S
    return Result(text=ctx.hypervisor.open_display(ctx.vm.id, password, until))


@step
def open_tunnel(ctx: StepContext) -> None:
    ctx.require_alive()
    ctx.attempt_once()
    stream = ctx.hypervisor.open_port(ctx.vm.id, ctx.order.details.door)
    session = ctx.host.activity.as_session(ctx.vm.id, stream)
    ctx.host.ports.api.relay(ctx.order.operation, session)
