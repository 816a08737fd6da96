"""PCI passthrough by a real worker, libvirt and vfio, on an emulated machine with an IOMMU.

The control plane runs here. Every shell command in this file runs inside the emulated machine.
"""

import os
import shlex
from urllib.parse import urlsplit

import pytest
import tomli_w

from tests.lab.cluster import VMQ, local_cluster
from tests.lab.edu_guest import EDU, MARK, edu_image, reports_in
from tests.lab.iommu_machine import OUTSIDE, iommu_machine
from tests.lab.waiting import wait_for

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

PATIENCE_S = 300
SINGLE, CARD, COMPANION, UNRESET = "0000:01:00.0", "0000:02:00.0", "0000:02:00.1", "0000:00:05.0"
PORTS = ("00:03.0", "00:04.0")
DEVICES = (
    *("pcie-root-port,id=port1,chassis=1,addr=3", "edu,bus=port1"),
    *("pcie-root-port,id=port2,chassis=2,addr=4", "edu,bus=port2,addr=0.0,multifunction=on"),
    *("edu,bus=port2,addr=0.1", "edu,addr=5"),
)
"""A card of one function and a card of two, each behind a port, and one that nothing can reset."""
START_LIBVIRT = """
getent group kvm || echo kvm:x:64054: >> /etc/group
getent group libvirt-qemu || echo libvirt-qemu:x:64055: >> /etc/group
getent passwd libvirt-qemu || echo libvirt-qemu:x:64055:64055::/:/bin/false >> /etc/passwd
mkdir /var/log/libvirt
virtlogd --daemon
libvirtd --daemon
virsh version
"""
START_WORKER = "worker >> /var/log/worker.log 2>&1"


def vmq_there(arguments):
    path = shlex.quote(os.environ.get("PYTHONPATH", ""))
    return f"PYTHONPATH={path} {shlex.quote(str(VMQ))} {arguments} --config /etc/vmq/worker.toml"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    control = {"timing": {"host_timeout": "5m"}}
    with local_cluster(tmp_path_factory.mktemp("home"), control=control, driver="test") as cluster:
        cluster.vmq("image", "add", "edu", edu_image(), "--memory=16M")
        yield cluster


@pytest.fixture(scope="module")
def machine(cluster, tmp_path_factory):
    """The host `lab`, set up as the manual says, with libvirt's system daemon."""
    settings = cluster.json("host", "add", "lab")
    ports = [urlsplit(settings[url]).port for url in ("api_url", "broker_url")]
    settings |= {"devices": {"edu": EDU}, "libvirt": {"accel": "tcg"}}
    text = tomli_w.dumps(settings).replace("127.0.0.1", OUTSIDE)
    with iommu_machine(tmp_path_factory.mktemp("machine"), DEVICES, ports) as machine:
        for address in (SINGLE, CARD, COMPANION, UNRESET):
            machine.bind(address, "vfio-pci")
        machine.run(START_LIBVIRT)
        machine.run(f"umask 077; cat > /etc/vmq/worker.toml <<'END'\n{text}END")
        start_worker(machine)
        yield machine


@pytest.fixture(autouse=True)
def _idle_host(cluster, machine):
    wait_for_devices(cluster, single="free", card="free")
    yield
    print(machine.log_tails())  # which pytest shows if the test has failed
    cluster.clear()


def start_worker(machine):
    machine.run(f"{vmq_there(START_WORKER)} & echo $! > /run/worker.pid")


def devices(cluster):
    return {device.address: device for device in cluster.client.hosts.get("lab").devices}


def wait_for_devices(cluster, *, single, card):
    wanted = {SINGLE: single, CARD: card, UNRESET: "set aside"}

    def is_so():
        return {address: device.state for address, device in devices(cluster).items()} == wanted

    wait_for(is_so, f"the devices to be {wanted}", PATIENCE_S)


def submit(cluster, name, device):
    cluster.vmq("submit", "--image=edu", "--network=none", "--name", name, "--device", device)


def functions_and_reports(cluster, job):
    """What vmq says that the guest has, and what the guest says of each `edu` that it finds."""
    (vm,) = cluster.wait_for_state(job, "running", timeout_s=PATIENCE_S).vms
    wait_for(lambda: cluster.output(job).endswith("."), f"{job} to report", PATIENCE_S)
    return vm.pci_functions, reports_in(cluster.output(job))


def test_a_card_is_set_aside_while_part_of_its_group_has_another_driver(cluster, machine):
    machine.bind(COMPANION, "pci-stub")
    try:
        status, findings = machine.attempt(vmq_there("doctor"))
        wait_for_devices(cluster, single="free", card="set aside")
    finally:
        machine.bind(COMPANION, "vfio-pci")
    assert status == 1
    assert f"{CARD}: {COMPANION}, which is in its IOMMU group, is bound to pci-stub" in findings
    assert f"{UNRESET}: it cannot be reset" in findings
    assert "the IOMMU is on, and vfio-pci has 1 edu" in findings

    wait_for_devices(cluster, single="free", card="free")
    listed = [line.split() for line in cluster.vmq("host", "show", "lab").splitlines()]
    assert ["edu", CARD, EDU, COMPANION, "free", "-"] in listed


def test_a_guest_drives_its_devices_and_after_a_crash_and_a_reset_the_next_does(cluster, machine):
    submit(cluster, "first", "edu=2")
    functions, reports = functions_and_reports(cluster, "first")
    assert functions == (SINGLE, CARD, COMPANION)
    found = [(each.memory_before, each.register_after, each.memory_after) for each in reports]
    assert found == [(0, MARK, MARK)] * 3

    submit(cluster, "second", "edu")
    assert "it needs 1 of device edu" in cluster.vmq("why", "second")
    assert "devices cannot be saved" in cluster.refused("suspend", "first")

    cluster.vmq("hold", "second")  # since a guest's start resets its devices too
    before = {port: machine.bus_resets(port) for port in PORTS}
    machine.run("kill -KILL $(cat /run/libvirt/qemu/vmq-*.pid)")
    cluster.wait_for_state("first", "failed", timeout_s=PATIENCE_S)
    wait_for(lambda: all(machine.bus_resets(port) > before[port] for port in PORTS), "the resets")

    cluster.vmq("release", "second")
    functions, (report,) = functions_and_reports(cluster, "second")
    assert (functions, report.memory_after) == ((SINGLE,), MARK)
    assert report.memory_before == MARK, "as the manual warns, a reset need not clear the memory"


def test_a_device_that_fails_to_attach_is_set_aside_until_the_worker_restarts(cluster, machine):
    group = machine.run(f"basename $(readlink /sys/bus/pci/devices/{SINGLE}/iommu_group)")
    holder = machine.run(f"exec 3< /dev/vfio/{group}; sleep 1d & echo $!")
    submit(cluster, "unlucky", "edu")
    functions, reports = functions_and_reports(cluster, "unlucky")
    assert (functions, len(reports)) == ((CARD, COMPANION), 2)
    cause = f"vfio {SINGLE}: failed to open /dev/vfio/{group}: Device or resource busy"
    assert f"it failed to attach ({cause})" in devices(cluster)[SINGLE].problem
    assert f"edu {SINGLE} of host lab is set aside" in cluster.vmq("events")

    machine.run(f"kill {holder} $(cat /run/worker.pid)")
    machine.run("while kill -0 $(cat /run/worker.pid); do sleep 1; done")
    start_worker(machine)
    wait_for_devices(cluster, single="free", card="in use")
    submit(cluster, "next", "edu")
    assert functions_and_reports(cluster, "next")[0] == (SINGLE,)
    assert cluster.client.jobs.get("unlucky").state == "running"
