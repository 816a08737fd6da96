"""The read-only disks that hold a VM's datasets, inputs and caches, and the caches' channels."""

from xml.etree.ElementTree import Element, SubElement

from vmq.model.data import cache_stream
from vmq.model.vms import VmSpec, cache_keys
from vmq_workers.guest.attachments import disk_serial
from vmq_workers.layout import VmPaths

_LETTERS = "jklmnopqrstuvwxyz"
"""Those before are for the VM's own disks."""


def streams(vm: VmSpec) -> list[str]:
    keys = cache_keys(vm.attachments)
    return [cache_stream(key, keys) for key in keys]


def disks(vm: VmSpec, paths: VmPaths) -> list[Element]:
    """One that has no file gets the seed, which its guest then leaves alone.

    So a VM's devices follow from its job alone, even to a database that was restored from before
    the file was chosen.
    """
    found = []
    for position, attachment in enumerate(vm.attachments):
        path = paths.image(attachment.file).path if attachment.file else paths.seed
        disk = Element("disk", type="file", device="disk")
        SubElement(disk, "driver", name="qemu", type="raw", rerror_policy="stop")
        SubElement(disk, "source", file=str(path))
        SubElement(disk, "backingStore")
        SubElement(disk, "target", dev=f"vd{_LETTERS[position]}", bus="virtio")
        SubElement(disk, "serial").text = disk_serial(position)
        SubElement(disk, "readonly")
        found.append(disk)
    return found
