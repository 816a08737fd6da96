"""Builds a template: boots the VM without its job, lets the user data be applied, and saves it.

The guest has the VM's id and booking, so whatever removes the VM also ends its build.
"""

from dataclasses import replace

import msgspec

from vmq.messaging.reports import Power, Result, TemplateFault
from vmq.model.commands import Command
from vmq.model.units import MIB, MINUTE_S
from vmq_workers.guest import warm
from vmq_workers.layout import MEMORY, VARIABLES, base_files
from vmq_workers.steps import clones, disks, guest_shell, hooks
from vmq_workers.steps.context import StepContext, TemplateError
from vmq_workers.steps.guest_shell import GuestShell, NoAnswer, TimedOut
from vmq_workers.steps.hardware import choose_hardware
from vmq_workers.steps.registry import step
from vmq_workers.storage.templates import Environment

_PREPARE_TIMEOUT_S = 5 * MINUTE_S
_MAX_CAUSE = 300


class _Outcome(msgspec.Struct):
    errors: list[str] = []


class _CloudInitResult(msgspec.Struct):
    v1: _Outcome


@step
def build_template(ctx: StepContext) -> Result:
    template, templates = clones.template_of(ctx), ctx.host.templates
    ctx.require_share()
    clones.discard_unready(ctx)
    environment = clones.environment_for(ctx, choose_hardware(ctx, is_boot=True))
    with templates.builds.hold(template, object()):
        ctx.update_record(template=template)
        if not templates.problem and templates.defect(template, environment):
            templates.remove(template)
            with clones.discarded_on_error(ctx):
                _build(ctx, template, environment)
                clones.discard_unready(ctx)
    if templates.problem:
        return Result(text=templates.problem)
    return Result(size_mib=templates.size_mib(template))


def _build(ctx: StepContext, template: str, environment: Environment) -> None:
    ctx.require_down()
    ctx.host.cache.evict(room_bytes=ctx.vm.memory_mib * MIB)
    ctx.require_space()
    ctx.files.make_folder(ctx.paths.home)
    guest = _in_its_own_folder(ctx)
    vm, paths = guest.vm, guest.paths
    disks.make_home(guest, is_template=True)
    disks.make_missing(guest)
    hooks.before_create(ctx)
    ctx.update_record(power=Power.OFF, cause=None)
    ctx.hypervisor.define(vm, environment.hardware, paths)
    ctx.hypervisor.start(vm.id)
    with guest_shell.connected(ctx) as shell:
        _prepare(ctx, shell)
        # It is saved while connected, so that its clones go on reading where it left off.
        with ctx.host.transfers.hold(is_under_way=True):
            ctx.update_record(leaving=True)
            ctx.files.write(paths.memory, ())
            ctx.hypervisor.save(vm.id, paths.memory)
    if not ctx.hypervisor.can_clone(paths.memory):
        ctx.host.templates.problem = "its libvirt saves memory in a format that vmq cannot clone"
        return
    files = {base: paths.disks / disk for disk, base in base_files(vm).items()}
    for base, path in files.items():
        ctx.host.ports.disk_tool.rebase(path, paths.under(vm, base))
    files |= {MEMORY: paths.memory} | ({VARIABLES: paths.variables} if vm.platform.is_uefi else {})
    ctx.host.templates.add(template, files, environment)


def _in_its_own_folder(ctx: StepContext) -> StepContext:
    """So that no disk that a job has used can ever become a template's."""
    guest = StepContext(ctx.host, replace(ctx.order, vm=warm.as_template(ctx.vm)))
    guest.paths = replace(ctx.paths, home=ctx.paths.build, disks=ctx.paths.build)
    return guest


def _prepare(ctx: StepContext, shell: GuestShell) -> None:
    clock = ctx.host.ports.clock
    ends_at = clock.monotonic() + ctx.order.details.timeout_s
    boot_s = (ctx.vm.command or Command).boot_timeout_s
    hint = "it needs cloud-init with NoCloud and virtio serial ports, or a longer --boot-timeout"
    try:
        shell.await_answer(warm.BOOTED, min(boot_s, ctx.order.details.timeout_s))
        hint = "the scripts of its user data must end, and leave it running"
        result = shell.ask(warm.await_user_data(), max(ends_at - clock.monotonic(), 1))
        if ctx.vm.user_data:
            _check_user_data(result)
        hint = "it may have too little memory"
        failed = shell.ask(warm.prepare_template(ctx.vm, clock.time()), _PREPARE_TIMEOUT_S)
    except NoAnswer as error:
        fault = TemplateFault.TIMEOUT if isinstance(error, TimedOut) else TemplateFault.BUILD
        raise TemplateError(fault, f"the guest {error}; {hint}") from None
    if failed != warm.OK:
        cause = f"the guest could not be made ready to clone: {failed[:_MAX_CAUSE]} failed"
        raise TemplateError(TemplateFault.BUILD, cause)


def _check_user_data(result: str) -> None:
    """A cold guest goes on after such an error, but a template would keep it for every clone."""
    if result == "stopping":
        raise TemplateError(TemplateFault.BUILD, "its user data reboots or powers off the guest")
    try:
        errors = msgspec.json.decode(result, type=_CloudInitResult).v1.errors
    except msgspec.DecodeError:
        return  # something other than cloud-init has read the seed
    if errors:
        cause = " ".join(errors[0].split())[:_MAX_CAUSE]
        raise TemplateError(TemplateFault.BUILD, f"cloud-init failed in its user data: {cause}")
