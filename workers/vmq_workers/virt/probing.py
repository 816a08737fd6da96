"""Finds what a host's QEMU can run, and chooses the hardware for new VMs."""

from xml.etree.ElementTree import Element, fromstring

import libvirt

from vmq.model.hosts import Capabilities, Feature
from vmq.model.vms import Hardware
from vmq.settings.loading import BadSettings
from vmq.settings.worker import Libvirt
from vmq_workers.virt import uefi
from vmq_workers.virt.domain_xml import DOMAIN_TYPES
from vmq_workers.virt.host_cpu import probe_cpu
from vmq_workers.virt.hypervisor import Node, UefiBuild
from vmq_workers.virt.migration import has_synchronous_writes

ARCH = "x86_64"
_MACHINE = "pc"


def probe(conn: libvirt.virConnect, settings: Libvirt) -> Node:
    guest = fromstring(conn.getCapabilities()).find(f"guest[os_type='hvm']/arch[@name='{ARCH}']")
    if guest is None:
        raise BadSettings(
            f"libvirt at {settings.uri} has no QEMU for {ARCH}; install qemu-system-x86"
        )
    accel = _choose_accel(guest, settings)
    versions = {
        machine.text or "": machine.get("canonical") or machine.text or ""
        for machine in guest.iter("machine")
    }
    machine = versions.get(settings.machine or _MACHINE)
    if machine is None or not machine.startswith("pc-i440fx-"):
        raise BadSettings(
            f"libvirt.machine: {settings.machine} is not one of QEMU's pc-i440fx types"
        )
    offered = fromstring(conn.getDomainCapabilities(None, ARCH, machine, DOMAIN_TYPES[accel]))
    cpu = probe_cpu(conn, offered, settings)
    _, memory_mib, cpus, *_ = conn.getInfo()
    q35 = machine.replace("i440fx", "q35")
    builds = uefi.find_builds(ARCH, q35) if q35 in versions else ()
    capabilities = Capabilities(
        arch=ARCH,
        accel=accel,
        libvirt_version=dotted(conn.getLibVersion()),
        qemu_version=dotted(conn.getVersion()),
        cpu=cpu.host,
        cpu_models=cpu.usable_models,
        machines=tuple(sorted({name for name in versions.values() if name.startswith("pc-")})),
        loaders=tuple(sorted({build.loader for build in builds})),
        features=(*cpu.features, *_platform_features(offered, builds)),
    )
    return Node(
        cpus,
        memory_mib,
        capabilities,
        Hardware(accel, cpu.model, machine, cpu=cpu.cpu),
        synchronous_writes=has_synchronous_writes(conn),
        uefi_builds=builds,
        q35_machine=q35,
    )


def dotted(version: int) -> str:
    return f"{version // 1_000_000}.{version // 1000 % 1000}.{version % 1000}"


def _platform_features(offered: Element, builds: tuple[UefiBuild, ...]) -> tuple[Feature, ...]:
    backends = offered.iterfind("devices/tpm/enum[@name='backendModel']/value")
    has = {
        Feature.UEFI: any(not build.has_secure_boot for build in builds),
        Feature.SECURE_BOOT: any(build.has_secure_boot for build in builds),
        Feature.TPM: any(backend.text == "emulator" for backend in backends),
    }
    return tuple(feature for feature in has if has[feature])


def _choose_accel(guest: Element, settings: Libvirt) -> str:
    has_kvm = guest.find("domain[@type='kvm']") is not None
    if settings.accel == "kvm" and not has_kvm:
        raise BadSettings(
            f"libvirt at {settings.uri} cannot use KVM; let it open /dev/kvm, or set accel to tcg"
        )
    return "kvm" if has_kvm and settings.accel != "tcg" else "tcg"
