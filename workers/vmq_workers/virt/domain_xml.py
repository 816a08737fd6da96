"""Writes a domain's XML, and rewrites it for another host."""

import secrets
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, fromstring, register_namespace, tostring

import msgspec

from vmq.model.commands import STREAMS
from vmq.model.platforms import PLAIN, NicModel, Platform
from vmq.model.units import to_datetime
from vmq.model.vms import Hardware, ImageFormat, Interface, NetworkKind, VmSpec
from vmq_workers.guest.nocloud import needs_seed
from vmq_workers.layout import SEED, ImageFile, VmPaths, disk_sizes_mib
from vmq_workers.virt import attachment_xml, channels, platform_xml
from vmq_workers.virt.cpu_xml import add_cpu
from vmq_workers.virt.hostdev_xml import hostdev

NAMESPACE = "urn:vmq:domain"
_METADATA_TAG = f"{{{NAMESPACE}}}vm"
PREFIX = "vmq-"
DOMAIN_TYPES = {"kvm": "kvm", "tcg": "qemu", "test": "test"}

_EXPIRED_AT = 1.0
_PAUSE_ON_ERROR = {"error_policy": "stop", "rerror_policy": "stop"}
"""An error of the host's storage that reached the guest could wreck its file system."""

register_namespace("vmq", NAMESPACE)


def build(
    vm: VmSpec, hardware: Hardware, paths: VmPaths, arch: str, pci_functions: Sequence[str] = ()
) -> str:
    """Saved memory is restored into this too, so the devices of a given VM must never change."""
    domain = Element("domain", type=DOMAIN_TYPES[hardware.accel])
    SubElement(domain, "name").text = PREFIX + vm.id
    SubElement(domain, "uuid").text = vm.id
    platform = msgspec.json.encode(hardware.platform).decode()
    owner = {"name": vm.name, "job": str(vm.job_id), "project": vm.project, "user": vm.user}
    mark = SubElement(SubElement(domain, "metadata"), _METADATA_TAG, owner, platform=platform)
    if vm.suspends_idle:
        mark.set("idle", "suspend")
    SubElement(domain, "memory", unit="MiB").text = str(vm.memory_mib)
    SubElement(domain, "vcpu").text = str(vm.cpus)
    system = SubElement(domain, "os")
    SubElement(system, "type", arch=arch, machine=hardware.machine).text = "hvm"
    for device in ("hd", "cdrom"):
        SubElement(system, "boot", dev=device)
    SubElement(domain, "features").extend([Element("acpi"), Element("apic")])
    add_cpu(domain, hardware)
    # A guest that put itself to sleep would neither run nor obey its power button.
    sleep_states = ("suspend-to-mem", "suspend-to-disk")
    SubElement(domain, "pm").extend([Element(state, enabled="no") for state in sleep_states])
    SubElement(domain, "on_crash").text = "destroy"
    platform_xml.add_firmware(domain, hardware, paths.variables)
    domain.append(_devices(vm, hardware.platform, paths))
    domain.findall("devices")[0].extend(map(hostdev, pci_functions))
    return text_of(domain)


def platform_of(domain: Element) -> Platform:
    """A domain that the first release made does not say."""
    noted = domain.find(f"metadata/{_METADATA_TAG}[@platform]")
    return PLAIN if noted is None else msgspec.json.decode(noted.attrib["platform"], type=Platform)


def suspends_idle(domain: Element) -> bool:
    return domain.find(f"metadata/{_METADATA_TAG}[@idle='suspend']") is not None


def relocate(xml: str, paths: VmPaths) -> str:
    domain = fromstring(xml)
    for source in domain.iterfind("devices/disk[@device='disk']//source[@file]"):
        is_its_own = Path(source.attrib["file"]).suffix == ".qcow2"  # an image's name is its hash
        _move(source, paths.disks if is_its_own else paths.images)
    for source in domain.iterfind("devices/disk[readonly]/source[@file]"):
        _move(source, paths.home if Path(source.attrib["file"]).name == SEED else paths.images)
    for variables in domain.iterfind("os/nvram"):
        variables.text = str(paths.variables)
    for log in domain.iterfind("devices/*/log"):
        log.set("file", str(paths.log(stream=log.attrib["file"].split(".")[-2])))
    for source in domain.iterfind("devices/channel[@type='file']/source"):
        source.set("path", str(paths.log(stream=source.attrib["path"].split(".")[-2])))
    for graphics in domain.iterfind("devices/graphics"):
        graphics.set("listen", paths.vnc_listen)
        for listen in graphics.iterfind("listen"):
            listen.set("address", paths.vnc_listen)
    for devices in domain.iterfind("devices"):
        for emulator in devices.findall("emulator"):
            devices.remove(emulator)  # each host has its own
    return text_of(domain)


def cdrom(platform: Platform, image: ImageFile | None, *, is_seed: bool = False) -> Element:
    drive = Element("disk", type="file", device="cdrom")
    SubElement(drive, "driver", name="qemu", type=image.format if image else ImageFormat.RAW)
    if image:
        SubElement(drive, "source", file=str(image.path))
        SubElement(drive, "backingStore")
    drive.append(platform_xml.cdrom_target(platform, is_seed=is_seed))
    SubElement(drive, "readonly")
    return drive


def lock_display(graphics: Element, password: str, until: float) -> None:
    graphics.set("passwd", password)
    graphics.set("passwdValidTo", to_datetime(until).strftime("%Y-%m-%dT%H:%M:%S"))


def text_of(element: Element) -> str:
    return tostring(element, encoding="unicode")


def _devices(vm: VmSpec, platform: Platform, paths: VmPaths) -> Element:
    devices = Element("devices")
    devices.extend([*_disks(vm, platform, paths), *attachment_xml.disks(vm, paths)])
    devices.append(cdrom(platform, paths.image(vm.cdrom) if vm.cdrom else None))
    if needs_seed(vm):
        devices.append(cdrom(platform, ImageFile(paths.seed, ImageFormat.RAW), is_seed=True))
    devices.extend([_interface(interface, platform.nic_model) for interface in vm.interfaces])
    SubElement(SubElement(devices, "serial", type="pty"), "log", file=str(paths.log()), append="on")
    for stream in (*STREAMS, *attachment_xml.streams(vm)) if vm.command or platform.warm else ():
        channel = SubElement(devices, "channel", type="file")
        SubElement(channel, "source", path=str(paths.log(stream)), append="on")
        SubElement(channel, "target", type="virtio", name=f"vmq.{stream}")
    devices.extend(channels.devices_of(vm, platform))
    SubElement(SubElement(devices, "rng", model="virtio"), "backend", model="builtin")
    SubElement(devices, "panic", model="isa")
    SubElement(devices, "controller", type="usb", model="none")
    SubElement(devices, "memballoon", model="none")
    if vm.vnc:
        graphics = SubElement(devices, "graphics", type="vnc", autoport="yes")
        SubElement(graphics, "listen", type="address", address=paths.vnc_listen)
        lock_display(graphics, secrets.token_urlsafe(6), until=_EXPIRED_AT)
    if vm.vnc or platform.video:
        SubElement(SubElement(devices, "video"), "model", type="vga")
    devices.extend(platform_xml.devices_of(platform))
    return devices


def _disks(vm: VmSpec, platform: Platform, paths: VmPaths) -> list[Element]:
    disks = []
    for index, name in enumerate(disk_sizes_mib(vm)):
        disk = Element("disk", type="file", device="disk")
        SubElement(disk, "driver", _PAUSE_ON_ERROR, name="qemu", type="qcow2", discard="unmap")
        SubElement(disk, "source", file=str(paths.disks / name))
        disk.append(_backing_store(vm, paths, name))
        disk.append(platform_xml.disk_target(platform, index))
        disks.append(disk)
    return disks


def _backing_store(vm: VmSpec, paths: VmPaths, name: str) -> Element:
    """The chain is spelt out to its end, so that libvirt never follows what an image names."""
    backing = Element("backingStore")
    if under := paths.under(vm, name):
        backing.set("type", "file")
        SubElement(backing, "format", type=under.format)
        SubElement(backing, "source", file=str(paths.disks / under.path))
        backing.append(_backing_store(vm, paths, under.path.name))
    return backing


def _interface(interface: Interface, model: NicModel) -> Element:
    kind = "network" if interface.kind is NetworkKind.LIBVIRT else interface.kind.value
    element = Element("interface", type=kind)
    if interface.kind is not NetworkKind.USER:
        SubElement(element, "source", {kind: interface.source or interface.network})
    SubElement(element, "mac", address=interface.mac)
    SubElement(element, "model", type=model)
    SubElement(element, "rom", enabled="no")
    return element


def _move(source: Element | None, folder: Path) -> None:
    if source is not None and (file := source.get("file")):
        source.set("file", str(folder / Path(file).name))
