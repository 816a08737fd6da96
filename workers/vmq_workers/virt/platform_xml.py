"""The parts of a domain's XML that say which firmware, TPM and models of device it has."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from vmq.model.platforms import DiskBus, Platform
from vmq.model.vms import Hardware

_DISK_NAMES = {DiskBus.VIRTIO: "vd", DiskBus.SATA: "sd", DiskBus.IDE: "hd"}
_LETTERS = "abcdefghi"
_SATA_LETTERS = "adefghijk"
"""b and c are for the CD-ROM drives."""


def add_firmware(domain: Element, hardware: Hardware, variables: Path) -> None:
    if hardware.loader is None:
        return
    system, secure = domain.findall("os")[0], "yes" if hardware.smm else "no"
    SubElement(
        system, "loader", readonly="yes", type="pflash", secure=secure
    ).text = hardware.loader
    SubElement(system, "nvram").text = str(variables)
    if hardware.smm:
        SubElement(domain.findall("features")[0], "smm", state="on")


def devices_of(platform: Platform) -> list[Element]:
    devices = []
    if cdrom_bus(platform) == "scsi":
        devices.append(Element("controller", type="scsi", model="virtio-scsi"))
    if platform.tpm:
        # The state must outlast the domain, which is removed whenever its guest leaves memory.
        tpm = Element("tpm", model="tpm-tis")
        SubElement(tpm, "backend", type="emulator", version="2.0", persistent_state="yes")
        devices.append(tpm)
    return devices


def disk_target(platform: Platform, index: int) -> Element:
    bus = platform.disk_bus
    letter = (_SATA_LETTERS if bus is DiskBus.SATA else _LETTERS)[index]
    return Element("target", dev=_DISK_NAMES[bus] + letter, bus=bus)


def cdrom_bus(platform: Platform) -> str:
    """q35 has no IDE, and the kernels of some cloud images, such as Debian's, have no SATA."""
    if not platform.is_uefi:
        return "ide"
    return "scsi" if platform.disk_bus is DiskBus.VIRTIO else "sata"


def cdrom_target(platform: Platform, *, is_seed: bool) -> Element:
    names = ("sdb", "sdc") if platform.is_uefi else ("hdc", "hdd")
    return Element("target", dev=names[is_seed], bus=cdrom_bus(platform))
