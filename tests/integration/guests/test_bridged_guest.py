"""The dnsmasq hook, the seed and the address watcher together, around a real guest."""

import json
import sys

from tests.lab.linux_guest import linux_image
from tests.lab.network import GUEST_BRIDGE, GUEST_GATEWAY, network_lab
from tests.lab.seeds import a_vm, seed_file
from tests.lab.waiting import wait_for
from tests.lab.watched_bridge import RemoteWatcher

LEASED, STATIC = "52:54:00:00:00:0a", "52:54:00:00:00:0b"
USER_DATA = """#!/bin/sh
ip address add 10.9.9.9/24 dev eth1
arping -U -c 1 -I eth1 10.9.9.9
"""
DOMAIN = """
<domain type='qemu'>
  <name>web</name> <memory unit='MiB'>128</memory> <os><type machine='pc'>hvm</type></os>
  <features><acpi/></features>
  <devices>
    <disk><driver type='qcow2'/><source file='{disk}'/><target dev='vda' bus='virtio'/></disk>
    <disk device='cdrom'><source file='{seed}'/><target dev='hdc' bus='ide'/></disk>
    <serial type='file'><source path='{console}'/></serial>
    {interfaces}
  </devices>
</domain>
"""
INTERFACE = """
<interface type='bridge'>
  <source bridge='guests'/><mac address='{}'/><model type='virtio'/><rom enabled='no'/>
</interface>
"""


def start_dnsmasq(node, folder):
    """Return the options for its hook."""
    entries, leases, pid_file = folder / "entries", folder / "leases", folder / "dnsmasq.pid"
    entries.mkdir()
    node.spawn(
        *("dnsmasq", "--keep-in-foreground", "--conf-file=/dev/null", "--user=root"),
        *("--no-resolv", "--no-hosts", "--no-ping", "--domain=vm.test", "--local=/vm.test/"),
        *("--dhcp-range=198.51.100.10,198.51.100.99", "--dhcp-ignore=tag:!known"),
        *(f"--dhcp-hostsdir={entries}", f"--dhcp-leasefile={leases}", f"--pid-file={pid_file}"),
        f"--log-facility={folder}/dnsmasq.log",
    )
    node.run("sh", "-c", f"echo nameserver {GUEST_GATEWAY} > /etc/resolv.conf")
    wait_for(lambda: "started" in node.run("sh", "-c", f"cat {folder}/dnsmasq.log || true"))
    return {
        "hosts_dir": str(entries),
        "pid_file": str(pid_file),
        "network": "lan",
        "release": {"lease_file": str(leases), "interface": GUEST_BRIDGE},
    }


def run_hook(node, event, vm, options):
    interfaces = [{"network": "lan", "mac": LEASED}, {"network": "storage", "mac": STATIC}]
    facts = {"vm": vm.name, "vm_id": vm.id, "project": vm.project, "interfaces": interfaces}
    request = json.dumps(facts | {"event": event, "moving": False, "options": options})
    node.run(sys.executable, "-m", "vmq.settings.hooks", "dnsmasq", input=request)


def boot(host, folder, vm):
    """Return the file that has the console's output."""
    disk, console, domain = folder / "disk.qcow2", folder / "console.log", folder / "domain.xml"
    host.run("qemu-img", "create", "-f", "qcow2", "-F", "qcow2", "-b", linux_image(), disk)
    interfaces = "".join(INTERFACE.format(interface.mac) for interface in vm.interfaces)
    seed = seed_file(folder, vm)
    domain.write_text(DOMAIN.format(disk=disk, seed=seed, console=console, interfaces=interfaces))
    host.run("virsh", "create", domain)
    return console


def test_a_guest_has_an_address_and_a_name_for_as_long_as_it_lives(tmp_path):
    vm = a_vm([LEASED, STATIC], user_data=USER_DATA)
    with network_lab(tmp_path, hypervisors=1) as lab:
        control, [host] = lab.control, lab.hypervisors
        options = start_dnsmasq(control, tmp_path)
        watcher = RemoteWatcher(host)
        for mac in (LEASED, STATIC):
            watcher.call("watch", GUEST_BRIDGE, mac)

        run_hook(control, "before_create", vm, options)
        console = boot(host, tmp_path, vm)

        address = watcher.wait_for_addresses(LEASED)[0]
        wait_for(lambda: f"address eth0 {address}" in host.run("cat", console))
        assert "10.9.9.9" in watcher.wait_for_addresses(STATIC)
        assert control.run("getent", "ahostsv4", "web--alpha.vm.test").split()[0] == address
        assert STATIC not in control.run("cat", tmp_path / "leases")

        host.run("virsh", "destroy", "web")
        run_hook(control, "after_destroy", vm, options)

        wait_for(lambda: not control.succeeds("getent", "ahostsv4", "web--alpha.vm.test"))
        wait_for(lambda: control.run("cat", tmp_path / "dnsmasq.log").count("cleared cache") == 2)
        assert watcher.close() == ""
