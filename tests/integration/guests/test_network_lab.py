import signal
import subprocess
import sys

import psutil

from tests.lab.network import network_lab
from tests.lab.waiting import wait_for
from vmq.model.tick import tick_image

TICK = """
<domain type='qemu'>
  <name>tick</name> <memory unit='MiB'>2</memory> <os><type machine='pc'>hvm</type></os>
  <devices>
    <disk><source file='{disk}'/><target dev='vda' bus='virtio'/><readonly/></disk>
    <interface type='bridge'><source bridge='guests'/><model type='virtio'/></interface>
  </devices>
</domain>
"""
LAB_IN_A_PROCESS = """
import pathlib, sys
from tests.lab.network import network_lab
with network_lab(pathlib.Path(sys.argv[1]), hypervisors=0) as lab:
    lab.control.spawn("sh", "-c", "echo up; exec sleep infinity").wait()
"""


def reaches(node, other):
    return node.succeeds("timeout", 1, "bash", "-c", f": < /dev/tcp/{other.name}/16509")


def test_a_guest_migrates_survives_a_partition_and_dies_with_its_host(tmp_path):
    disk, domain = tmp_path / "tick.raw", tmp_path / "tick.xml"
    disk.write_bytes(tick_image())
    domain.write_text(TICK.format(disk=disk))

    with network_lab(tmp_path) as lab:
        first, second = lab.hypervisors
        assert first.run("ip", "route", "show", "default") == ""
        first.run("virsh", "create", domain)
        first.run("virsh", "migrate", "--live", "--p2p", "--persistent", "tick", second.libvirt_uri)
        assert first.run("virsh", "list", "--name").split() == []

        second.cut_off()
        assert not reaches(lab.control, second)
        second.libvirtd.kill()
        second.libvirtd.wait()
        second.start_libvirtd()
        assert second.run("virsh", "domstate", "tick").strip() == "running"
        second.reconnect()
        wait_for(lambda: reaches(lab.control, second))

        second.power_off()
        second.power_on()
        state = lab.control.run("virsh", "--connect", second.libvirt_uri, "domstate", "tick")
        assert state.strip() == "shut off"


def test_signals_reach_a_spawned_command(tmp_path):
    with network_lab(tmp_path, hypervisors=0) as lab:
        sleeper = lab.control.spawn("sleep", "infinity")
        for number in (signal.SIGSTOP, signal.SIGTERM, signal.SIGCONT):
            sleeper.send_signal(number)
        assert sleeper.wait(timeout=90) == -signal.SIGTERM


def test_the_lab_ends_with_the_process_that_made_it(tmp_path, pytestconfig):
    command = [sys.executable, "-c", LAB_IN_A_PROCESS, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=pytestconfig.rootpath) as owner:
        assert owner.stdout.readline() == b"up\n"
        processes = psutil.Process(owner.pid).children(recursive=True)
        owner.kill()

    assert processes
    wait_for(lambda: not any(map(is_alive, processes)), "the lab to end")


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
