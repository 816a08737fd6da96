"""Calls a site's hooks around the life of a domain."""

import logging

from vmq.settings.hooks import HookFailed
from vmq_workers.steps.context import StepContext

_log = logging.getLogger(__name__)


def before_create(ctx: StepContext) -> None:
    for hook in ctx.host.ports.before_create:
        hook.run(_facts(ctx, "before_create", moving=False))
        ctx.check()


def after_destroy(ctx: StepContext, *, moving: bool) -> None:
    for hook in ctx.host.ports.after_destroy:
        try:
            hook.run(_facts(ctx, "after_destroy", moving=moving))
        except HookFailed as error:
            # The guest is gone either way, and failing would only keep its resources booked.
            _log.error("%s: %s", ctx.order, error)


def _facts(ctx: StepContext, event: str, *, moving: bool) -> dict[str, object]:
    vm = ctx.vm
    return {
        "event": event,
        "vm": vm.name,
        "vm_id": vm.id,
        "job": vm.job_id,
        "project": vm.project,
        "user": vm.user,
        "host": ctx.order.host,
        "interfaces": [{"network": nic.network, "mac": nic.mac} for nic in vm.interfaces],
        "moving": moving,
    }
