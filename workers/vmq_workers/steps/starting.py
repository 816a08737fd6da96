"""Fetch the image, make the disks, boot."""

from vmq.messaging.orders import Action
from vmq.messaging.reports import Power
from vmq.model.vms import ImageRef, VmSpec, files_of
from vmq_workers.steps import clones, disks, hooks, tpm
from vmq_workers.steps.context import StepContext
from vmq_workers.steps.hardware import choose_hardware
from vmq_workers.steps.registry import step
from vmq_workers.storage.ledger import Boot
from vmq_workers.virt.hypervisor import DomainState


@step
def fetch_image(ctx: StepContext) -> None:
    images = images_of(ctx.vm)
    if ctx.order.action != Action.PREFETCH:
        ctx.update_record(
            images=tuple(sorted({*ctx.record.images, *(image.sha256 for image in images)}))
        )
    for image in images:
        ctx.host.cache.fetch(image, ctx.check)


@step
def make_disks(ctx: StepContext) -> None:
    details = ctx.order.details
    if clones.is_due(ctx):
        return  # a clone's are made with its guest, and anew for each try
    clones.discard_unready(ctx)
    is_arriving = ctx.order.action == Action.PREPARE_MIGRATION
    if is_arriving:
        ctx.require_down()
        tpm.discard(ctx)
    if details.shared_storage if is_arriving else details.has_disks:
        disks.require_all(ctx)
        disks.make_home(ctx)
        return
    if is_arriving:
        disks.clear(ctx)
    disks.make_home(ctx)
    disks.make_missing(ctx, without_bases=is_arriving)  # those are sent ahead of the guest


@step
def boot(ctx: StepContext) -> None:
    if clones.is_due(ctx):
        clones.start(ctx)
        return
    state = ctx.settled_state()
    if state is DomainState.PAUSED and ctx.files.exists(ctx.paths.memory):
        ctx.hypervisor.destroy(ctx.vm.id)  # half resumed, and the memory is to be discarded
    elif state is not None and state.is_active:
        ctx.update_record(power=Power.RUNNING)
        return
    elif ctx.record.attempted and _has_run(ctx, state):
        return
    if state is not None and ctx.state() is not None:
        ctx.hypervisor.undefine(ctx.vm.id)  # or libvirt would still report how it last ended
    hardware = choose_hardware(ctx, is_boot=True)
    tpm.require_state(ctx)
    ctx.require_space()
    hooks.before_create(ctx)
    disks.discard_memory(ctx)
    ctx.host.ports.disk_tool.grow(ctx.paths.overlay, ctx.vm.disk_mib)  # it may have been resized
    began = Boot(ctx.order.number, ctx.host.ports.clock.time())
    ctx.update_record(power=Power.OFF, cause=None, boot=began, arriving=False, leaving=False)
    with ctx.host.devices.claim(ctx.vm) as pci_functions:
        ctx.hypervisor.define(ctx.vm, hardware, ctx.paths, pci_functions)
        ctx.attempt()
        ctx.hypervisor.start(ctx.vm.id)
    ctx.update_record(power=Power.RUNNING)


def images_of(vm: VmSpec) -> tuple[ImageRef, ...]:
    base = None if vm.has_blank_disk else vm.image
    return tuple(image for image in (base, vm.cdrom, *files_of(vm.attachments)) if image)


def _has_run(ctx: StepContext, state: DomainState | None) -> bool:
    """Whether an interrupted boot got the guest going, and it has gone down since."""
    has_ended = state in (DomainState.POWERED_OFF, DomainState.CRASHED)
    return has_ended or ctx.record.power is not Power.OFF
