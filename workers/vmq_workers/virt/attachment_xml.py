"""The read-only disks that hold a VM's datasets, inputs and caches, and the caches' channels."""

from xml.etree.ElementTree import Element, SubElement

from vmq.model.data import MAX_COUNTS, DataKind, nth_cache_stream
from vmq.model.vms import VmSpec, cache_keys
from vmq_workers.guest.attachments import disk_serial
from vmq_workers.layout import VmPaths

_LETTERS = "jklmnopqrstuvwxyz"
"""Those before are for the VM's own disks."""
_FIRST_SLOT, _FUNCTIONS = 0x17, 8
"""On the PCI bus, above any slot that libvirt would choose."""


def streams(vm: VmSpec) -> list[str]:
    """A clone must have its template's channels, so every warm VM has the most that a job may."""
    count = MAX_COUNTS[DataKind.CACHE] if vm.platform.warm else len(cache_keys(vm.attachments))
    return [nth_cache_stream(position) for position in range(count)]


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
        if vm.platform.warm:
            disk.append(_address(position))
        found.append(disk)
    return found


def _address(position: int) -> Element:
    """A clone has disks that its template lacks, which must not move any other device."""
    slot, function = divmod(position, _FUNCTIONS)
    place = {"bus": "0", "slot": str(_FIRST_SLOT + slot), "function": str(function)}
    return Element("address", place, type="pci", multifunction="off" if function else "on")
