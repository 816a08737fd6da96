"""The state of a VM's TPM, which lies where libvirt has swtpm keep it: on one host, never shared.

libvirt makes it at the first start, and QEMU brings it along in a live migration.
"""

from pathlib import Path

from vmq.model.errors import Refused
from vmq_workers.steps.context import StepContext

STATE = "tpm2-00.permall"


def state_file(ctx: StepContext) -> Path:
    return _folder(ctx) / "tpm2" / STATE


def has_state(ctx: StepContext) -> bool:
    return ctx.vm.platform.tpm and ctx.files.exists(state_file(ctx))


def require_state(ctx: StepContext) -> None:
    """libvirt would give a VM that has run a new TPM, without the keys to its disks."""
    if ctx.vm.platform.tpm and ctx.order.details.has_disks and not has_state(ctx):
        raise Refused(
            f"the state of {ctx.vm.name}'s TPM, {state_file(ctx)}, is missing on {ctx.order.host}; "
            "check libvirt.swtpm_dir in that host's settings"
        )


def make_folders(ctx: StepContext) -> None:
    """libvirt gives the files in them to swtpm's user when it starts the guest."""
    for folder in reversed(state_file(ctx).parents[:3]):
        if not ctx.files.exists(folder):
            ctx.files.make_folder(folder)


def discard(ctx: StepContext) -> None:
    if ctx.vm.platform.tpm:
        ctx.files.remove(_folder(ctx))


def _folder(ctx: StepContext) -> Path:
    return ctx.host.settings.libvirt.tpm_states / ctx.vm.id
