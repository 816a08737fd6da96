"""The part of a guest's script that takes its attachments, and sends its caches back."""

import shlex

from vmq.model.data import INPUT_MARGIN_BYTES, DataKind, cache_stream
from vmq.model.vms import Attachment, VmSpec, cache_keys
from vmq_workers.guest import scripts


def disk_serial(position: int) -> str:
    """By which the guest finds the disk of one of its attachments."""
    return f"vmq-attachment-{position}"


def shell_functions(vm: VmSpec) -> str:
    """Define `vmq_attach` and `vmq_send_caches`."""
    keys = cache_keys(vm.attachments)
    takes = [_take(each, disk_serial(position)) for position, each in enumerate(vm.attachments)]
    sends = [
        ("send_cache", cache_stream(each.name, keys), each.path)
        for each in vm.attachments
        if each.kind is DataKind.CACHE
    ]
    return (
        f"{scripts.read('attachments') if vm.attachments else ''}"
        f"vmq_attach() {{ {' && '.join(map(shlex.join, takes)) or ':'}; }}\n"
        f"vmq_send_caches() {{ {'; '.join(map(shlex.join, sends)) or ':'}; }}\n"
    )


def _take(attachment: Attachment, serial: str) -> tuple[str, ...]:
    if attachment.kind is DataKind.DATASET:
        return "mount_dataset", serial, attachment.path, attachment.name
    if attachment.kind is DataKind.INPUT:
        return (
            "unpack_inputs",
            serial,
            str(INPUT_MARGIN_BYTES),
            *(source.path for source in attachment.sources),
        )
    if attachment.file is None:
        return "mkdir", "-p", attachment.path
    return "restore_cache", serial, attachment.path, attachment.name
