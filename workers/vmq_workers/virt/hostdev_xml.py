"""A host's PCI functions in a domain's XML."""

import re
from xml.etree.ElementTree import Element, SubElement

_PARTS = ("domain", "bus", "slot", "function")


def hostdev(address: str) -> Element:
    """Not managed, so that libvirt never takes it from a driver of the host or gives it to one."""
    element = Element("hostdev", mode="subsystem", type="pci", managed="no")
    SubElement(element, "driver", name="vfio")
    numbers = (f"0x{number}" for number in re.split("[:.]", address))
    SubElement(SubElement(element, "source"), "address", dict(zip(_PARTS, numbers, strict=True)))
    return element


def pci_functions_of(domain: Element) -> tuple[str, ...]:
    return tuple(
        "{:04x}:{:02x}:{:02x}.{:x}".format(*(int(address.attrib[part], 16) for part in _PARTS))
        for address in domain.iterfind("devices/hostdev[@type='pci']/source/address")
    )
