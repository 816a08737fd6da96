"""Reads what libvirt says of a domain."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element, fromstring

import libvirt

from vmq.model.vms import Hardware
from vmq_workers.virt.cpu_xml import cpu_model_of, cpu_of
from vmq_workers.virt.domain_xml import DOMAIN_TYPES, NAMESPACE, PREFIX, platform_of, suspends_idle
from vmq_workers.virt.hostdev_xml import pci_functions_of
from vmq_workers.virt.hypervisor import Counters, Domain, DomainState, Migration, Nic

_KIB_PER_MIB = _BYTES_PER_KIB = 1024
_ACCELS = {domain_type: accel for accel, domain_type in DOMAIN_TYPES.items()}


def is_ours(handle: libvirt.virDomain) -> bool:
    """Whether the domain has both vmq's name and vmq's metadata element."""
    if handle.name() != PREFIX + handle.UUIDString():
        return False
    try:
        handle.metadata(libvirt.VIR_DOMAIN_METADATA_ELEMENT, NAMESPACE)
    except libvirt.libvirtError as error:
        if error.get_error_code() == libvirt.VIR_ERR_NO_DOMAIN_METADATA:
            return False
        raise
    return True


def read_domain(handle: libvirt.virDomain, state: DomainState) -> Domain:
    xml = fromstring(handle.XMLDesc())
    return Domain(
        vm=xml.findtext("uuid", ""),
        state=state,
        cpus=int(xml.findtext("vcpu", "0")),
        memory_mib=int(xml.findtext("memory", "0")) // _KIB_PER_MIB,
        hardware=Hardware(
            accel=_ACCELS[xml.attrib["type"]],
            cpu_model=cpu_model_of(xml),
            cpu=cpu_of(xml),
            machine=_attribute(xml, "os/type", "machine") or "",
            platform=platform_of(xml),
            loader=xml.findtext("os/loader[@type='pflash']"),
            smm=_attribute(xml, "os/loader", "secure") == "yes",
        ),
        nics=tuple(
            Nic(
                mac=_attribute(interface, "mac", "address") or "",
                bridge=_attribute(interface, "source", "bridge"),
                has_leases=_attribute(interface, "source", "network") is not None,
            )
            for interface in xml.iterfind("devices/interface")
        ),
        pci_functions=pci_functions_of(xml),
        has_display=xml.find("devices/graphics") is not None,
        suspends_idle=suspends_idle(xml),
    )


def read_migration(handle: libvirt.virDomain) -> Migration:
    try:
        job, memory_bytes = handle.jobStats(), handle.maxMemory() * _BYTES_PER_KIB
    except libvirt.libvirtError as error:
        if _is_incoming(error) or _has_stopped(error):
            return Migration(is_active=False)
        raise
    if job.get("operation") != libvirt.VIR_DOMAIN_JOB_OPERATION_MIGRATION_OUT:
        return Migration(is_active=False)
    return Migration(is_active=True, fraction=copied_fraction(job, memory_bytes))


def copied_fraction(job: Mapping[str, int], memory_bytes: int) -> float:
    """The disks go first, and until they are through libvirt's figures leave out the memory."""
    total, remaining = job.get("data_total", 0), job.get("data_remaining", 0)
    if not job.get("memory_total"):
        total, remaining = total + memory_bytes, remaining + memory_bytes
    return max(1 - remaining / total, 0.0)


def has_job(handle: libvirt.virDomain) -> bool:
    try:
        return bool(handle.jobStats()["type"] != libvirt.VIR_DOMAIN_JOB_NONE)
    except libvirt.libvirtError as error:
        if _is_incoming(error) or _has_stopped(error):
            return True
        raise


def is_out_of_space(handle: libvirt.virDomain) -> bool:
    """Whether QEMU says that a write to one of the guest's disks has failed for lack of space."""
    try:
        return libvirt.VIR_DOMAIN_DISK_ERROR_NO_SPACE in handle.diskErrors().values()
    except libvirt.libvirtError as error:
        if _has_stopped(error):
            return False
        raise


def read_counters(stats: Mapping[str, int]) -> Counters:
    def total(group: str, counter: str) -> int:
        indices = range(stats.get(f"{group}.count", 0))
        return sum(stats.get(f"{group}.{index}.{counter}", 0) for index in indices)

    return Counters(
        cpu_s=stats.get("cpu.time", 0) / 1e9,
        memory_mib=stats.get("balloon.rss", stats.get("balloon.current", 0)) // _KIB_PER_MIB,
        disk_read_bytes=total("block", "rd.bytes"),
        disk_written_bytes=total("block", "wr.bytes"),
        received_bytes=total("net", "rx.bytes"),
        sent_bytes=total("net", "tx.bytes"),
    )


def _is_incoming(error: libvirt.libvirtError) -> bool:
    """Only the source of a migration has its figures."""
    return bool(error.get_error_code() == libvirt.VIR_ERR_OPERATION_UNSUPPORTED)


def _has_stopped(error: libvirt.libvirtError) -> bool:
    return error.get_error_code() in (libvirt.VIR_ERR_NO_DOMAIN, libvirt.VIR_ERR_OPERATION_INVALID)


def _attribute(xml: Element, path: str, name: str) -> str | None:
    element = xml.find(path)
    return None if element is None else element.get(name)
