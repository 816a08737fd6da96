"""Calls a site's hooks around the life of a domain."""

import logging

from vmq.settings.hooks import HookFailed
from vmq_workers.steps.task import Task

_log = logging.getLogger(__name__)


def before_create(task: Task) -> None:
    for hook in task.host.ports.before_create:
        hook.run(_facts(task, "before_create", moving=False))
        task.check()


def after_destroy(task: Task, *, moving: bool) -> None:
    for hook in task.host.ports.after_destroy:
        try:
            hook.run(_facts(task, "after_destroy", moving=moving))
        except HookFailed as error:
            # The guest is gone either way, and failing would only keep its resources booked.
            _log.error("%s: %s", task.order, error)


def _facts(task: Task, event: str, *, moving: bool) -> dict[str, object]:
    vm = task.vm
    return {
        "event": event,
        "vm": vm.name,
        "vm_id": vm.id,
        "job": vm.job_id,
        "project": vm.project,
        "user": vm.user,
        "host": task.order.host,
        "interfaces": [{"network": nic.network, "mac": nic.mac} for nic in vm.interfaces],
        "moving": moving,
    }
