"""Counts the connections to a guest that pass through its QEMU, and that no counter shows."""

import json

import libvirt
import libvirt_qemu

from vmq_workers.virt.hypervisor import Domain

_QUERY_VNC = json.dumps({"execute": "query-vnc"})
_HMP = libvirt_qemu.VIR_DOMAIN_QEMU_MONITOR_COMMAND_HMP


def count_connections(handle: libvirt.virDomain, domain: Domain) -> int | None:
    """The viewers of its display, and its TCP connections over user-mode networks.

    libvirt counts no bytes on such a network, so there any open connection stands for traffic.
    None if QEMU cannot tell.
    """
    count = 0
    if domain.has_display:
        answer = json.loads(libvirt_qemu.qemuMonitorCommand(handle, _QUERY_VNC, 0))
        if "error" in answer:
            return None
        count += len(answer["return"].get("clients", ()))
    if any(nic.bridge is None for nic in domain.nics):
        table = libvirt_qemu.qemuMonitorCommand(handle, "info usernet", _HMP)
        count += table.count("TCP[ESTABLISHED]")
    return count
