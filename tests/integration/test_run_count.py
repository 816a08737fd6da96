"""`vmq run --count`, over the real API, with the test in the place of the guests."""

import io
import tarfile

import pytest

from tests.lab.served_cluster import ServedCluster
from vmq.cli.main import run
from vmq.control.jobs.commands import note_status
from vmq.messaging.transfers import Chunk
from vmq.model.commands import RESULTS, STATUS, STDOUT


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    with ServedCluster(tmp_path) as cluster:
        cluster.add_image("debian")
        monkeypatch.setenv("VMQ_URL", cluster.url)
        monkeypatch.setenv("VMQ_TOKEN", cluster.tokens["admin"])
        yield cluster


def archive_of(name, content):
    packed, member = io.BytesIO(), tarfile.TarInfo(name)
    member.size = len(content)
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def end_command(cluster, vm, status):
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
    cluster.power_off(vm)
    cluster.deliver()


def test_each_vm_gives_output_and_results_and_the_first_failure_is_the_status(
    cluster, tmp_path, capsys
):
    statuses = {"build-0": 0, "build-1": 3, "build-2": 5}
    options = ("--image=debian", "--name=build", "--count=3", "--fetch=report", "--detach")
    assert run(["run", *options, "--", "make"]) == 0
    cluster.deliver()
    cluster.advance(1)
    for vm in reversed(statuses):
        end_command(cluster, vm, statuses[vm])
    capsys.readouterr()

    with pytest.raises(SystemExit) as ending:
        run(["wait", "build", "--into", str(tmp_path / "back")])

    assert (ending.value.code, cluster.state("build")) == (3, "done")
    assert capsys.readouterr().out.split() == list(statuses)
    reports = {path.parent.name: path.read_text() for path in tmp_path.glob("back/*/report")}
    assert reports == {vm: vm for vm in statuses}
