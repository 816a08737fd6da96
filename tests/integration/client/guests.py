"""Stands in for guests that run a command, and for the hosts that ship their output."""

import io
import tarfile

from vmq.control.jobs.commands import note_status
from vmq.messaging.transfers import Chunk
from vmq.model.commands import RESULTS, STATUS, STDOUT


def archive_of(name, content):
    packed, member = io.BytesIO(), tarfile.TarInfo(name)
    member.size = len(content)
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def send_output(cluster, vm, status):
    """It has printed the VM's name, and left that in the file `report`."""
    streams = {
        STDOUT: f"{vm}\n".encode(),
        RESULTS: archive_of("report", vm.encode()),
        STATUS: f"started\nexit {status}\n".encode(),
    }
    chunks = [Chunk(cluster.vm_id(vm), stream, 0, 0, 0, data) for stream, data in streams.items()]
    for chunk in chunks:
        cluster.server.output.add(chunk)
    note_status(cluster.plane, cluster.server.output, chunks)


def end_command(cluster, vm, status):
    send_output(cluster, vm, status)
    cluster.power_off(vm)
    cluster.deliver()
