"""The supervisor, with small shell commands for children."""

import os
import signal
import subprocess
from dataclasses import replace
from itertools import accumulate

import psutil
import pytest

from tests.lab.waiting import wait_for
from vmq.local.children import Child
from vmq.local.home import Home
from vmq.local.plan import Options, Plan
from vmq.local.process_table import read_process_table, take_lock
from vmq.local.processes import Identity, terminate
from vmq.local.supervisor import Supervisor, next_backoff_s
from vmq.model.errors import Refused

PLAN = Plan(options=Options(), ports={}, url="", ca_file=None, flower_url="", surplus_hosts=())


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path)
    home.create()
    return home


def shell(role, script, **more):
    return Child(role, ("sh", "-c", script), **more)


def test_a_child_that_dies_is_started_again(home):
    script = 'echo run >> runs; [ "$(wc -l < runs)" -lt 3 ] || kill -TERM $PPID'
    with Supervisor(home, PLAN) as supervisor:
        supervisor.start([shell("flaky", script)])
        supervisor.keep_running()
    assert (home.path / "runs").read_text().split() == ["run"] * 3


def test_a_child_that_cannot_start_is_named_and_the_others_are_stopped(home):
    broken = shell("broken", "echo first; echo no luck >&2; exit 3", is_ready=lambda _: False)
    with Supervisor(home, PLAN) as supervisor:
        supervisor.start([shell("steady", "sleep 600"), broken])
        members = read_process_table(home).members
        with pytest.raises(Refused, match=r"broken could not start \(no luck\); see .*broken\.log"):
            supervisor.wait_until_ready()
    assert not any(member.process.is_alive() for member in members)
    assert read_process_table(home) is None


def test_an_orphan_is_reaped_while_the_cluster_starts(home):
    """libvirt waits 40 s for each probe of QEMU that stays a zombie."""
    with Supervisor(home, PLAN) as supervisor:
        orphan = os.posix_spawnp("true", ["true"], os.environ)
        supervisor.wait_for(lambda: not psutil.pid_exists(orphan), "the orphan")
    with pytest.raises(ChildProcessError):
        os.waitpid(orphan, os.WNOHANG)


def test_the_backoff_grows_to_a_limit_and_is_reset_by_a_stable_run():
    backoffs = list(
        accumulate(range(8), lambda last, _: next_backoff_s(last, lived_s=1), initial=0)
    )
    assert backoffs[1:] == [0.25, 0.5, 1, 2, 4, 8, 15, 15]
    assert next_backoff_s(15, lived_s=60) == 0.25


def test_a_process_that_will_not_stop_is_killed(tmp_path):
    script = "trap '' TERM; touch deaf; exec sleep 600"
    with subprocess.Popen(["sh", "-c", script], cwd=tmp_path) as process:
        wait_for((tmp_path / "deaf").exists)
        terminate([Identity.of(process.pid)], grace_s=0.05)
    assert process.returncode == -signal.SIGKILL


def test_another_process_with_a_reused_pid_is_left_alone():
    with subprocess.Popen(["sleep", "600"]) as process:
        other = Identity.of(process.pid)
        terminate([replace(other, started_s=other.started_s - 1)], grace_s=0)
        survived = other.is_alive()
        process.kill()
    assert survived


def test_the_lock_admits_one_at_a_time(home):
    with take_lock(home), pytest.raises(Refused, match="already up"):
        take_lock(home)
    take_lock(home).close()
