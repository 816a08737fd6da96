"""Warm commands against a bare restore of the same template, and against a cold run.

The restore makes the overlay, pipes the memory file into a daemon of its own, and has the guest's
shell run the same program. It gives the guest no identity, and has no queue, database or API.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
import uuid
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import fromstring

import libvirt

from benchmarks import print_ratio, timed, verdict
from benchmarks.start_latency import connected
from tests.lab.cluster import Cluster, local_cluster
from tests.lab.debian_guest import debian_image
from tests.lab.linux_guest import linux_image
from vmq.client import Command, JobSpec
from vmq.local.libvirtd import SessionDaemon
from vmq.local.short_path import give_to_daemon
from vmq_workers.virt import channels, save_files

ROUNDS = 11
TASKS = 100
MAX_FIRST_BYTE_RATIO, MAX_RUN_RATIO, MAX_ARRAY_RATIO, MAX_MEMORY_RATIO = 1.5, 1 / 50, 1.5, 1.5
_IDLE_S = 0.5
_ECHO = ("/bin/echo", "hi")


class Guest:
    """One image, at one size and on some networks."""

    def __init__(self, cluster: Cluster, spec: JobSpec) -> None:
        self.cluster, self.spec = cluster, spec

    def but(self, **changes: object) -> "Guest":
        return Guest(self.cluster, replace(self.spec, **changes))

    def run(self, *argv: str) -> tuple[float, float]:
        """From the client's call to the first byte, and to the job's end."""
        client, arrivals = self.cluster.client, []
        time.sleep(_IDLE_S)
        began = time.perf_counter()
        job = client.jobs.submit(
            replace(self.spec, command=Command(argv=argv, boot_timeout_s=1200))
        )
        job = client.commands.follow(job.id, lambda *_: arrivals.append(time.perf_counter()))
        ended = time.perf_counter()
        assert (job.result, job.warm) == ("succeeded", self.spec.warm), job
        return (*arrivals, ended)[0] - began, ended - began

    def first_byte_s(self) -> float:
        return self.run(*_ECHO)[0]

    def run_array(self) -> None:
        jobs = self.cluster.client.jobs
        job = jobs.submit(replace(self.spec, command=Command(argv=("true",)), array=f"1-{TASKS}"))
        assert jobs.wait_for_result(job.id).tasks == {"succeeded": TASKS}

    def build(self) -> Path:
        """Return the template's folder."""
        self.run("true")
        newest = max(self.cluster.client.templates.list(), key=lambda each: each.used_at)
        return self.cluster.state_dir(newest.host) / "templates" / newest.id


def directly(connection: libvirt.virConnect, folder: Path, template: Path) -> float:
    header = save_files.require_header(template / "memory")
    saved = fromstring(header.xml)
    home = Path(saved.find("devices/disk/source").get("file")).parent
    output = Path(saved.find("devices/serial/log").get("file")).parent
    xml = header.xml.replace(f"{home}/base0", f"{template}/base0")
    xml = xml.replace(str(home), str(folder)).replace(str(output), str(folder))
    xml = xml.replace(saved.findtext("uuid"), str(uuid.uuid4()))
    overlay, pipe = folder / "disk0.qcow2", folder / "pipe"
    (folder / "seed.iso").write_bytes(bytes(65536))
    give_to_daemon(folder / "seed.iso")

    time.sleep(_IDLE_S)
    began = time.perf_counter()
    backing = ("-b", template / "base0.qcow2", "-F", "qcow2")
    subprocess.run(("qemu-img", "create", "-q", "-f", "qcow2", *backing, overlay), check=True)
    give_to_daemon(overlay)
    with save_files.piped(template / "memory", pipe, header.with_xml(xml), header.stream_offset):
        connection.restoreFlags(str(pipe), None, libvirt.VIR_DOMAIN_SAVE_PAUSED)
    [domain] = connection.listAllDomains()
    with closing(channels.open_shell(fromstring(domain.XMLDesc()))) as shell:
        domain.resume()
        shell.send(f"{' '.join(_ECHO)} >&3\n".encode())
        while shell.read_line(1) != b"hi":
            pass
    elapsed_s = time.perf_counter() - began
    domain.destroy()
    overlay.unlink()
    return elapsed_s


def first_bytes(guest: Guest, connection: libvirt.virConnect, folder: Path) -> None:
    online = guest.but(networks=("default",))
    online.build()
    template = guest.build()
    # In turns, so that a change in the machine's load falls on all.
    rounds = [
        (guest.first_byte_s(), directly(connection, folder, template), online.first_byte_s())
        for _ in range(ROUNDS)
    ]
    ours_s, baseline_s, online_s = zip(*rounds, strict=True)
    what = f"{guest.spec.image}: first byte"
    print_ratio(what, ours_s, "restored directly", baseline_s, MAX_FIRST_BYTE_RATIO)
    print(f"{what} with a network: median {1000 * statistics.median(online_s):.0f} ms")


def against_cold(guest: Guest) -> None:
    cold_s = guest.but(warm=False).run("true")[1]
    run_s = statistics.median(guest.run("true")[1] for _ in range(ROUNDS))
    online_s = statistics.median(guest.but(networks=("default",)).run("true")[1] for _ in range(3))
    array_s = timed(guest.run_array)
    print(f"a whole run: cold {cold_s:.1f} s, warm {run_s:.2f} s, with a network {online_s:.2f} s")
    is_met = verdict(run_s / cold_s <= MAX_RUN_RATIO)
    print(
        f"ratio 1/{cold_s / run_s:.0f}; the target of at most 1/{1 / MAX_RUN_RATIO:.0f} is {is_met}"
    )
    is_met = verdict(array_s / cold_s <= MAX_ARRAY_RATIO)
    print(f"an array of {TASKS} warm tasks: {array_s:.0f} s")
    print(f"ratio {array_s / cold_s:.2f}; the target of at most {MAX_ARRAY_RATIO} is {is_met}")


def against_less_memory(guest: Guest) -> None:
    large, small = guest.but(memory_mib=4096), guest.but(memory_mib=512)
    large.build()
    small.build()
    rounds = [(large.first_byte_s(), small.first_byte_s()) for _ in range(ROUNDS)]
    large_s, small_s = zip(*rounds, strict=True)
    what = f"{guest.spec.image}: first byte with 4 GiB"
    print_ratio(what, large_s, "with 512 MiB", small_s, MAX_MEMORY_RATIO)


def main() -> None:
    images = {"small": (linux_image, 128), "debian": (debian_image, 512)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=images)
    only = parser.parse_args().only
    size = {"hosts": 1, "host_cpus": 3, "host_memory": "5G"}
    with tempfile.TemporaryDirectory() as home, local_cluster(home, **size) as cluster:
        # Beside the cluster's own daemon, so that the cluster's clearing up covers it too.
        daemon = SessionDaemon(cluster.home / "hosts/baseline")
        with connected(daemon) as connection:
            for name in [only] if only else images:
                image, memory_mib = images[name]
                cluster.vmq("image", "add", name, image(), "--memory", f"{memory_mib}M")
                guest = Guest(cluster, JobSpec(image=name, warm=True, networks=()))
                first_bytes(guest, connection, daemon.state_dir)
                against_less_memory(guest)
                if name == "debian":
                    against_cold(guest)


if __name__ == "__main__":
    main()
