"""Maui frees the room of each VM that ends, though it compares task lists only in part."""

import pytest

from tests.lab.maui import label


def poll(maui, job, held):
    """Return the list that Maui holds afterwards. It looks no further than the new list's end."""
    record = maui.record(job)
    sent = record["TASKLIST"].split(":")
    assert int(record["TASKS"]) == len(sent)
    return held if sent == held[: len(sent)] else sent


def end_vm(cluster, index):
    """Return the hosts of the VMs that still run."""
    cluster.power_off(f"web-{index}")
    cluster.advance(2)
    return [vm.host for vm in cluster.job("web").vms if vm.state == "running"]


@pytest.mark.parametrize("restarts", [False, True], ids=["one bridge", "restarted bridge"])
@pytest.mark.parametrize(
    ("hosts", "ending"), [("aab", "21"), ("aba", "21"), ("aba", "02"), ("abb", "02")]
)
def test_within_two_polls_maui_holds_the_room_of_the_running_vms_and_no_more(
    cluster, maui, run, start_bridge, hosts, ending, restarts
):
    job, held = run("web", *hosts), list(hosts)
    for index in ending:
        running = end_vm(cluster, index)
        bridge = start_bridge() if restarts else maui
        held = poll(bridge, job, held)
        assert all(held.count(host) >= running.count(host) for host in running)
        held = poll(bridge, job, held)
        assert held == running
        assert bridge.record(job)["TASKLIST"] == ":".join(running)


def test_one_poll_is_enough_while_the_job_is_still_on_two_hosts(cluster, maui, run):
    job = run("web", "a", "b", "a")
    end_vm(cluster, 2)
    assert poll(maui, job, ["a", "b", "a"]) == ["b", "a"]


def test_a_query_by_name_does_not_use_up_the_reordered_list(cluster, maui, run):
    job = run("web", "a", "b")
    end_vm(cluster, 1)
    assert maui.jobs(f"0:{label(job)}")[label(job)]["TASKLIST"] == "a"
    assert [maui.record(job)["TASKLIST"] for _ in range(2)] == ["b:a", "a"]


def test_a_job_on_one_host_is_never_shown_on_another(cluster, maui, run):
    job = run("web", "a", "a")
    end_vm(cluster, 1)
    assert [maui.record(job)["TASKLIST"] for _ in range(2)] == ["a", "a"]
