"""Jobs whose command takes its input from a client, and how any command is asked to stop."""

import pytest

from tests.fakes.hypervisor import FakeHypervisor
from tests.unit.control.test_platforms import advertise
from vmq.model.commands import Command
from vmq.model.errors import Invalid, Refused
from vmq.model.jobs import JobSpec

PLAIN = Command(argv=("make",))
READS = Command(argv=("cat",), stdin=True)


@pytest.fixture(autouse=True)
def debian(cluster):
    cluster.add_image("debian")


@pytest.mark.parametrize(
    "more", [{"count": 2}, {"array": "0-3"}, {"retries": 1}, {"requeue": True}]
)
def test_input_is_for_one_run_of_one_vm(more):
    with pytest.raises(Invalid, match="only once"):
        JobSpec(image="debian", command=Command(argv=("sh",), pty=True), **more)


def test_a_job_that_had_input_is_not_retried(cluster):
    cluster.run("reader", image="debian", command=READS)
    cluster.finish("reader", 1)
    with pytest.raises(Refused, match="had its input from a client"):
        cluster.act("reader", "retry")


def test_only_a_command_with_input_needs_a_worker_with_channels(cluster, monkeypatch):
    advertise(cluster, monkeypatch, "a", features=())
    with pytest.raises(Refused, match="support for channels"):
        cluster.submit(image="debian", host="a", command=READS)
    assert cluster.run(image="debian", host="a", command=PLAIN).state == "running"


def test_a_plain_command_is_sent_with_the_fields_that_every_server_knows():
    sent = JobSpec(image="debian", command=PLAIN).given()["command"]
    assert list(sent) == ["argv", "env", "folder", "results", "boot_timeout_s"]
    assert READS.given()["stdin"] is True


def test_at_its_limit_a_command_gets_half_of_the_grace_time_and_no_power_button(
    cluster, monkeypatch
):
    asked = []
    monkeypatch.setattr(FakeHypervisor, "stop_command", lambda _, vm, s: asked.append(s) or True)
    job = cluster.run("slow", image="debian", command=PLAIN, time_s=100)
    cluster.advance(110, step_s=1)
    assert asked[0] == pytest.approx(30, abs=1)
    assert cluster.state("slow") == "stopping"

    cluster.advance(60, step_s=1)
    assert cluster.state("slow") == "done"
    assert "hypervisor.press_power_button" not in cluster.hosts[job.vms[0].host].faults.calls
