"""Starts a VM as a clone of a template.

A clone is first given its identity, and only then its command. Until it has its identity nothing
of the job has happened, so after any failure it can be thrown away and made again.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from vmq.messaging.reports import Power, TemplateFault
from vmq.model.errors import VmqError
from vmq.model.units import MINUTE_S
from vmq.model.vms import Hardware
from vmq_workers.guest import warm
from vmq_workers.layout import MEMORY, VARIABLES, base_files, disk_sizes_mib
from vmq_workers.steps import disks, guest_shell, hooks
from vmq_workers.steps.context import Deferred, StepContext, TemplateError, deferring_on_error
from vmq_workers.steps.guest_shell import GuestShell, NoAnswer
from vmq_workers.steps.hardware import choose_hardware
from vmq_workers.storage import unready
from vmq_workers.storage.templates import Environment
from vmq_workers.virt.hypervisor import DomainState, HypervisorError

_IDENTITY_TIMEOUT_S = 3 * MINUTE_S
"""The guest waits up to a minute for its addresses."""
_COMMAND_TIMEOUT_S = MINUTE_S


def is_due(ctx: StepContext) -> bool:
    """Disks that the control plane has forgotten, as after a restore, are booted instead."""
    if ctx.order.details.template is None:
        return False
    if ctx.record.attempted or ctx.files.exists(ctx.paths.unready_marker):
        return True
    ctx.require_share()
    return not ctx.files.exists(ctx.paths.overlay)


def start(ctx: StepContext) -> None:
    state = ctx.settled_state()
    is_in_memory = state is not None and state.is_active
    if ctx.record.attempted:
        if is_in_memory:
            # The command may have begun, so to fail now could run it twice.
            with deferring_on_error(), guest_shell.connected(ctx) as shell:
                _hand_over(ctx, shell)
        return
    with discarded_on_error(ctx):
        if not is_in_memory:
            _restore(ctx)
        with guest_shell.connected(ctx) as shell:
            if state is not DomainState.RUNNING:
                ctx.hypervisor.unpause(ctx.vm.id)
            _give_identity(ctx, shell)
            ctx.update_record(power=Power.RUNNING)
            ctx.attempt()
            with deferring_on_error():
                _hand_over(ctx, shell)


def template_of(ctx: StepContext) -> str:
    assert ctx.order.details.template is not None, "the worker checks that when it opens an order"
    return ctx.order.details.template


def environment_for(ctx: StepContext, hardware: Hardware) -> Environment:
    offered = ctx.hypervisor.node().capabilities
    return Environment(hardware, offered.qemu_version, offered.libvirt_version, warm.version())


@contextmanager
def discarded_on_error(ctx: StepContext) -> Iterator[None]:
    """An order that fails must leave no unready guest, which would be taken for the job's."""
    try:
        yield
    except (VmqError, OSError):
        if not ctx.record.attempted:
            try:
                discard_unready(ctx)
            except (VmqError, OSError):
                raise Deferred from None
        raise


def discard_unready(ctx: StepContext) -> None:
    if ctx.vm.platform.warm and unready.is_there(ctx.files, ctx.paths):
        ctx.update_record(leaving=True)
        unready.discard(ctx.host.ports, ctx.paths, ctx.vm.id)
        ctx.update_record(power=Power.OFF, cause=None, leaving=False)
        hooks.after_destroy(ctx, moving=True)


def _restore(ctx: StepContext) -> None:
    template, templates = template_of(ctx), ctx.host.templates
    discard_unready(ctx)  # its disks have changed if it ran at all
    hardware = choose_hardware(ctx, is_boot=True)
    ctx.update_record(template=template)
    if defect := templates.defect(template, environment_for(ctx, hardware)):
        raise _unusable(ctx, defect)
    templates.note_use(template)
    ctx.require_space()
    _make_files(ctx, template)
    hooks.before_create(ctx)
    ctx.update_record(power=Power.OFF, cause=None, boot=None, arriving=False, leaving=False)
    ctx.hypervisor.define(ctx.vm, hardware, ctx.paths)
    try:
        ctx.hypervisor.clone_paused(ctx.vm, hardware, ctx.paths, templates.path(template) / MEMORY)
    except HypervisorError as error:
        raise _unusable(ctx, f"could not be restored: {error}") from None


def _make_files(ctx: StepContext, template: str) -> None:
    folder, paths = ctx.host.templates.path(template), ctx.paths
    disks.make_home(ctx)
    ctx.files.write(paths.unready_marker, ())
    for base in base_files(ctx.vm).values():
        # Another host may have to write to a file on shared storage, to name its own image in it.
        place = ctx.files.link if paths.disks == paths.home else ctx.files.copy
        ctx.files.remove(paths.disks / base)
        place(folder / base, paths.disks / base)
    if ctx.vm.platform.is_uefi:
        ctx.files.copy(folder / VARIABLES, paths.variables)
    for name, size_mib in disk_sizes_mib(ctx.vm).items():
        disks.make_disk(ctx, name, size_mib)


def _give_identity(ctx: StepContext, shell: GuestShell) -> None:
    request = warm.set_identity(ctx.vm, ctx.host.ports.clock.time())
    try:
        failed = shell.ask(request, _IDENTITY_TIMEOUT_S)
    except NoAnswer as error:
        raise _unusable(ctx, f"gave a clone that {error}") from None
    if failed != warm.OK:
        raise _unusable(ctx, f"gave a clone in which {failed[:80]} failed")


def _hand_over(ctx: StepContext, shell: GuestShell) -> None:
    """The command may have begun even if no answer comes. Its status tells, as for a cold guest."""
    ctx.files.remove(ctx.paths.unready_marker)
    ctx.files.sync(ctx.paths.disks)  # or after a power cut the job's work would be discarded
    if ctx.vm.command:
        ctx.host.expect_output()
        with suppress(NoAnswer):
            shell.ask(warm.start_command(ctx.vm), _COMMAND_TIMEOUT_S)


def _unusable(ctx: StepContext, defect: str) -> TemplateError:
    return TemplateError(TemplateFault.UNUSABLE, f"the template {defect}")
