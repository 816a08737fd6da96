"""A researcher's sweep on real guests and PostgreSQL, through all that may befall it."""

import psutil
import pytest

from tests.lab.cluster import linux_cluster
from tests.lab.postgres import postgres_server
from tests.lab.waiting import wait_for
from vmq.model.vms import GuestPort

pytestmark = pytest.mark.slow

STEPS = """
name = "sweep"
image = "linux"
network = "none"
fetch = "out"

[steps.square]
each_line = "names"
dataset = "numbers"
retries = 1
command = '''
[ $VMQ_INDEX = 1 -a -z "$VMQ_RETRY" ] && exit 3
[ $VMQ_INDEX = 0 ] && echo waiting && until [ -e /go ]; do sleep 0.1; done
read -r number < "/data/numbers/$VMQ_ENTRY"
echo $((number * number)) > out
'''

[steps.gather]
input = "square"
command = "cat /input/square/*/out | awk '{ sum += $1 } END { print sum }' > out"
"""


@pytest.fixture
def cluster(tmp_path):
    with postgres_server() as postgres:
        control = {"database_url": postgres.new_database(), "timing": {"resend": "2s"}}
        with linux_cluster(tmp_path / "home", control=control, hosts=2, host_memory="128M") as lab:
            yield lab


def restart_control_plane(cluster):
    """The supervisor of `vmq up` starts them again."""
    killed = [
        psutil.Process(pid) for role in ("api", "control", "beat") for pid in cluster.pids(role)
    ]
    for process in killed:
        process.kill()
    psutil.wait_procs(killed)
    cluster.client.with_retries(cluster.client.about)


def test_a_sweep_comes_through_a_failure_a_preemption_and_a_restart(cluster, tmp_path):
    (tmp_path / "numbers").mkdir()
    for name, number in {"three": 3, "four": 4, "a dozen": 12}.items():
        (tmp_path / "numbers" / name).write_text(f"{number}\n")
    cluster.vmq("dataset", "add", "numbers", tmp_path / "numbers")
    (tmp_path / "names").write_text("three\nfour\n\na dozen\n")
    (tmp_path / "sweep.toml").write_text(STEPS)
    cluster.vmq("submit", "-f", tmp_path / "sweep.toml")
    assert "it waits for job sweep.square to succeed" in cluster.vmq("why", "sweep.gather")

    slow = cluster.wait_for_state("sweep.square.0", "running")
    wait_for(lambda: "waiting" in cluster.output(slow.id, "stdout"), "the first task's command")
    assert "waiting" in cluster.vmq("logs", slow.id)
    cluster.submit("urgent", now=True, host=slow.vms[0].host, time_s=600)
    cluster.wait_for_state("urgent", "running")
    restart_control_plane(cluster)
    cluster.vmq("destroy", "urgent")
    cluster.wait_for_state(slow.id, "running")
    with cluster.client.vms.tunnel(slow.id, GuestPort.CONSOLE) as console:
        console.send(b"touch /go\r")
        cluster.vmq("wait", "--name", "sweep.*", "--into", tmp_path / "back")

    squares = tmp_path / "back" / "sweep.square"
    assert [(squares / index / "out").read_text() for index in "012"] == ["9\n", "16\n", "144\n"]
    assert (tmp_path / "back" / "sweep.gather" / "out").read_text() == "169\n"
    tasks = cluster.json("list", "--array", "sweep.square")
    assert [(task["result"], task["attempt"]) for task in tasks] == [
        ("succeeded", attempt) for attempt in (1, 2, 1)
    ]
    assert "sweep.square.0 is suspended" in cluster.vmq("events", "sweep.square")
    gather = cluster.client.jobs.get("sweep.gather")
    assert gather.first_started_at > cluster.client.jobs.get("sweep.square").ended_at
