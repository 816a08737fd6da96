"""From the client's submit to a running `tick` guest, against the same steps through libvirt.

The baseline makes the overlay, defines the domain and starts it, with the XML that a worker would
write, on a daemon of its own.
"""

import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import libvirt

from benchmarks import print_ratio
from tests.lab.cluster import Cluster, local_cluster
from tests.lab.waiting import wait_for
from vmq.client import JobSpec
from vmq.local.libvirtd import SessionDaemon
from vmq.local.short_path import give_to_daemon
from vmq.model.tick import tick_image
from vmq.model.views.jobs import JobView
from vmq.model.vms import Hardware, ImageRef, Interface, NetworkKind, VmSpec
from vmq_workers.layout import VmPaths
from vmq_workers.virt import domain_xml

ROUNDS = 21
MAX_RATIO = 1.15
_IDLE_S = 0.5
"""Lets the last guest's clean-up finish, so that each start finds the machine idle."""


def through_vmq(cluster: Cluster) -> tuple[float, JobView]:
    time.sleep(_IDLE_S)
    began = time.perf_counter()
    job = cluster.client.jobs.submit(JobSpec(image="tick"))
    job = cluster.client.jobs.wait_until_started(job.id)
    elapsed_s = time.perf_counter() - began
    cluster.clear()
    return elapsed_s, job


def directly(connection: libvirt.virConnect, folder: Path, vm: VmSpec) -> float:
    paths = VmPaths(folder, folder, folder, folder, "console", "127.0.0.1")
    xml = domain_xml.build(replace(vm, id=str(uuid.uuid4())), vm.hardware, paths, vm.arch)
    backing = ("-u", "-b", paths.image(vm.image).path, "-F", vm.image.format)
    create = ("qemu-img", "create", "-q", "-f", "qcow2", *backing, paths.overlay)
    time.sleep(_IDLE_S)
    began = time.perf_counter()
    subprocess.run((*create, f"{vm.disk_mib}M"), check=True)
    give_to_daemon(paths.overlay)
    domain = connection.defineXML(xml)
    domain.create()
    elapsed_s = time.perf_counter() - began
    domain.destroy()
    domain.undefine()
    paths.overlay.unlink()
    return elapsed_s


def equivalent_spec(cluster: Cluster, job: JobView) -> VmSpec:
    [image], [vm] = cluster.client.images.list(), job.vms
    return VmSpec(
        id=vm.id,
        name=vm.name,
        job_id=job.id,
        project=job.project,
        user=job.user,
        arch=image.arch,
        cpus=job.cpus,
        memory_mib=job.memory_mib,
        image=ImageRef(image.sha256, image.format, image.size_bytes),
        disk_mib=job.disk_mib,
        interfaces=(Interface("default", NetworkKind.USER, None, vm.macs[0]),),
        hardware=Hardware("tcg", vm.cpu_model, vm.machine, platform=job.platform),
    )


@contextmanager
def connected(daemon: SessionDaemon) -> Iterator[libvirt.virConnect]:
    daemon.prepare()
    argv, environment = daemon.argv(), daemon.environment()
    with subprocess.Popen(argv, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(daemon.is_listening, "libvirtd")
            with closing(libvirt.open(daemon.uri)) as connection:
                yield connection
        finally:
            process.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as home, local_cluster(home) as cluster:
        # Beside the cluster's own daemon, so that the cluster's clearing up covers it too.
        daemon = SessionDaemon(cluster.home / "hosts/baseline")
        with connected(daemon) as connection:
            vm = equivalent_spec(cluster, through_vmq(cluster)[1])
            (daemon.state_dir / vm.image.sha256).write_bytes(tick_image())
            give_to_daemon(daemon.state_dir / vm.image.sha256)
            directly(connection, daemon.state_dir, vm)
            # Interleaved, so that a change in the machine's load falls on both.
            ours_s, baseline_s = [], []
            for _ in range(ROUNDS):
                ours_s.append(through_vmq(cluster)[0])
                baseline_s.append(directly(connection, daemon.state_dir, vm))
    print_ratio("submit to running", ours_s, "directly through libvirt", baseline_s, MAX_RATIO)


if __name__ == "__main__":
    main()
