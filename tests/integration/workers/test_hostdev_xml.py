"""A guest's PCI devices, as real libvirt reads them. `test_passthrough.py` starts such a guest."""

from contextlib import closing
from dataclasses import replace

import libvirt
import pytest

from tests.fakes.orders import make_vm
from tests.integration.workers.worlds import RealWorld
from vmq.model.devices import MAX_DEVICES
from vmq.model.platforms import Firmware, Platform


@pytest.mark.parametrize("firmware", Firmware)
def test_libvirt_finds_room_for_the_most_devices_and_holds_their_xml_valid(
    libvirtds, tick, firmware
):
    functions = tuple(
        f"{domain}:{bus:02x}:1f.{function}"
        for domain in ("0000", "10000")
        for bus in range(0xF0, 0xF0 + MAX_DEVICES // 2)
        for function in (0, 7)
    )
    with closing(RealWorld(libvirtds)) as world:
        side, vm = world.sides[0], make_vm(tick, platform=Platform(firmware=firmware))
        node = side.hypervisor.node()
        machine = node.q35_machine if vm.platform.is_uefi else node.hardware.machine
        hardware = replace(node.hardware, machine=machine, platform=vm.platform)
        side.hypervisor.define(vm, hardware, side.prepare(vm), functions)
        assert side.hypervisor.domain(vm.id).pci_functions == functions
        with closing(libvirt.open(side.uris[0])) as conn:
            xml = conn.lookupByUUIDString(vm.id).XMLDesc()
            conn.defineXMLFlags(xml, libvirt.VIR_DOMAIN_DEFINE_VALIDATE)
