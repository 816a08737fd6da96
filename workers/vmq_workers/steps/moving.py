"""Moves the files of a VM that is not in memory, by way of the API."""

from pathlib import Path

from vmq.messaging.orders import SentFile
from vmq.messaging.reports import Power, Result
from vmq.model.errors import Refused
from vmq_workers import streams
from vmq_workers.steps import disks
from vmq_workers.steps.memory import take_out_of_memory
from vmq_workers.steps.task import Task
from vmq_workers.storage.layout import MEMORY, disk_sizes_mib

_IMAGE = "image.qcow2"


def upload_files(task: Task) -> Result:
    names = list(disk_sizes_mib(task.vm))
    if task.files.exists(task.places.memory):
        take_out_of_memory(task)
        names.append(MEMORY)
    task.require_down()
    disks.require_all(task)
    if task.order.details.shared_storage:
        return Result()
    return Result(files=tuple(_upload(task, task.places.disks / name) for name in names))


def download_files(task: Task) -> None:
    task.require_down()
    if not task.order.details.shared_storage:
        _download_all(task)
    disks.require_all(task)
    disks.make_home(task)
    task.note(power=Power.OFF)
    task.host.ports.disk_tool.rebase(task.places.overlay, task.base)
    task.files.sync(task.places.disks)


def upload_image(task: Task) -> Result:
    task.require_down()
    disks.require_all(task)
    tool, image = task.host.ports.disk_tool, task.places.home / _IMAGE
    task.host.cache.fetch(task.vm.image, task.check)
    tool.rebase(task.places.overlay, task.base)  # a shared overlay may name another host's cache
    try:
        task.files.write(image, ())
        tool.flatten(task.places.overlay, image, task.check)
        return Result(files=(_upload(task, image),))
    finally:
        task.files.remove(image)


def _upload(task: Task, path: Path) -> SentFile:
    return streams.upload(task.files, task.host.ports.api, task.order.operation, path, task.check)


def _download_all(task: Task) -> None:
    sent_files = task.order.details.files
    if strange := {sent.name for sent in sent_files} - {*disk_sizes_mib(task.vm), MEMORY}:
        raise Refused(f"{min(strange)!r} is not one of {task.vm.name}'s files")
    if not task.record.attempted:  # after that, whatever is here was verified for this order
        disks.clear(task)
        task.attempt()
    disks.make_home(task)
    # The memory comes last, since with it the VM counts as saved.
    for sent in sorted(sent_files, key=lambda sent: sent.name == MEMORY):
        if not task.files.exists(path := task.places.disks / sent.name):
            blocks = task.host.ports.api.get_file(task.order.operation, sent.name)
            streams.download(task.files, blocks, sent, path, task.check)
