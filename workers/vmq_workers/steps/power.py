"""Reboot, reset, pause and unpause."""

from vmq_workers.steps import disks
from vmq_workers.steps.task import Task
from vmq_workers.virt.hypervisor import DomainState


def reboot(task: Task) -> None:
    task.require(DomainState.RUNNING)
    task.attempt_once()
    task.hypervisor.reboot(task.vm.id)


def reset(task: Task) -> None:
    task.require_alive()
    task.attempt_once()
    task.hypervisor.reset(task.vm.id)


def pause(task: Task) -> None:
    if task.require_alive() is DomainState.RUNNING:
        task.hypervisor.pause(task.vm.id)


def unpause(task: Task) -> None:
    if task.require_alive() is DomainState.PAUSED:
        disks.discard_memory(task)
        task.hypervisor.unpause(task.vm.id)
