"""Finds what a host's QEMU can run, and chooses the hardware for new VMs."""

from xml.etree.ElementTree import Element, fromstring

import libvirt

from vmq.model.hosts import Capabilities
from vmq.model.vms import Hardware
from vmq.settings.loading import BadSettings
from vmq.settings.worker import Libvirt
from vmq_workers.virt.domain_xml import DOMAIN_TYPES
from vmq_workers.virt.hypervisor import Node

ARCH = "x86_64"
_MACHINE = "pc"
_PLAIN_CPU_MODELS = ("Westmere", "Nehalem", "qemu64")
"""For where the host's own model cannot be had. The first two meet x86-64-v2."""


def probe(link: libvirt.virConnect, wishes: Libvirt) -> Node:
    guest = fromstring(link.getCapabilities()).find(f"guest[os_type='hvm']/arch[@name='{ARCH}']")
    if guest is None:
        raise BadSettings(
            f"libvirt at {wishes.uri} has no QEMU for {ARCH}; install qemu-system-x86"
        )
    accel = _choose_accel(guest, wishes)
    versions = {
        machine.text or "": machine.get("canonical") or machine.text or ""
        for machine in guest.iter("machine")
    }
    machine = versions.get(wishes.machine or _MACHINE)
    if machine is None or not machine.startswith("pc-i440fx-"):
        raise BadSettings(f"libvirt.machine: {wishes.machine} is not one of QEMU's pc-i440fx types")
    cpu = fromstring(link.getDomainCapabilities(None, ARCH, machine, DOMAIN_TYPES[accel]))
    models = [model.text or "" for model in cpu.iterfind("cpu/mode/model[@usable='yes']")]
    own_model = cpu.findtext("cpu/mode[@name='host-model']/model", "") if accel == "kvm" else ""
    wanted = (wishes.cpu_model,) if wishes.cpu_model else (own_model, *_PLAIN_CPU_MODELS, *models)
    model = next((model for model in wanted if model in models), None)
    if model is None:
        raise BadSettings(f"libvirt.cpu_model: this host can run only {', '.join(sorted(models))}")
    _, memory_mib, cpus, *_ = link.getInfo()
    capabilities = Capabilities(
        arch=ARCH,
        accel=accel,
        libvirt_version=dotted(link.getLibVersion()),
        qemu_version=dotted(link.getVersion()),
        cpu_models=tuple(sorted(models)),
        machines=tuple(sorted({name for name in versions.values() if "i440fx" in name})),
    )
    return Node(cpus, memory_mib, capabilities, Hardware(accel, model, machine))


def dotted(version: int) -> str:
    return f"{version // 1_000_000}.{version // 1000 % 1000}.{version % 1000}"


def _choose_accel(guest: Element, wishes: Libvirt) -> str:
    has_kvm = guest.find("domain[@type='kvm']") is not None
    if wishes.accel == "kvm" and not has_kvm:
        raise BadSettings(
            f"libvirt at {wishes.uri} cannot use KVM; let it open /dev/kvm, or set accel to tcg"
        )
    return "kvm" if has_kvm and wishes.accel != "tcg" else "tcg"
