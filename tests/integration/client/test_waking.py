"""Waking an idle VM through the API, from the command line."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.lab.waiting import wait_for
from vmq.cli.main import run
from vmq.model.errors import Refused
from vmq.model.views.cluster import NetworkView
from vmq.model.vms import NetworkKind

SPAN_S = 2


def let_it_fall_idle(cluster):
    cluster.advance(SPAN_S + 3, 1)
    assert cluster.state("desk") == "suspended"


def test_a_job_file_sets_the_span_and_show_follows_the_job(cluster, tmp_path, capsys):
    def shown():
        assert run(["show", "desk"]) == 0
        return capsys.readouterr().out

    (tmp_path / "desk.toml").write_text('image = "tick"\nname = "desk"\nsuspend_idle = "4s"\n')
    assert run(["submit", "--file", "desk.toml"]) == 0
    cluster.deliver()
    assert "suspend after 4s" in shown()
    cluster.advance(4, 1)
    assert "it will be suspended at" in shown()
    cluster.advance(2, 1)
    assert "brings it back" in shown()
    assert run(["wake", "desk"]) == 0
    assert capsys.readouterr().out.startswith("waking desk, which takes about")


@pytest.mark.parametrize("meanwhile", [None, "suspend", "destroy"])
def test_waiting_for_a_vm_ends_when_it_runs_or_no_longer_will(cluster, meanwhile):
    cluster.run("desk", suspend_idle_s=SPAN_S)
    let_it_fall_idle(cluster)
    said = []
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(cluster.client().vms.await_awake, "desk", on_wake=said.append)
        wait_for(lambda: said, "the estimate")
        if meanwhile:
            cluster.act("desk", meanwhile)
        cluster.deliver()
        if meanwhile:
            with pytest.raises(Refused, match="desk did not wake"):
                waiting.result()
        else:
            assert waiting.result().vm.state == "running"


def test_ssh_to_a_guests_own_address_keeps_it_awake_and_passes_on_the_status(cluster, tmp_path):
    host = cluster.hosts["a"]
    host.hypervisor.bridges = lambda: ("br0",)
    host.addresses.addresses = lambda mac: ("192.0.2.7",)
    cluster.advance(1)
    cluster.client().networks.add(NetworkView(name="lab", kind=NetworkKind.BRIDGE, source="br0"))
    cluster.run("desk", suspend_idle_s=SPAN_S, networks=("lab",))
    (stand_in := tmp_path / "ssh").write_text("#!/bin/sh\necho connected; cat; exit 7\n")
    stand_in.chmod(0o755)

    def is_called_off():
        if not cluster.job("desk").idle_suspension:
            cluster.advance(1)
        return "job desk will not be suspended: admin is using it" in cluster.events("desk")

    with subprocess.Popen(
        [sys.executable, "-m", "vmq.cli", "ssh", "desk"],
        env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as ssh:
        assert ssh.stdout.readline() == b"connected\n"
        wait_for(is_called_off, "the warning to be called off")
    assert ssh.returncode == 7
