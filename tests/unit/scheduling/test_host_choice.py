"""Filters, costs, and the reasons that name them."""

from dataclasses import replace

import pytest

from tests.unit.scheduling.builders import (
    VM,
    cluster,
    host,
    running,
    started,
    wait_of,
    waiting,
)
from vmq.model.resources import Resources
from vmq.scheduling.decisions import Cause
from vmq.scheduling.planner import plan
from vmq.scheduling.snapshot import Holding


@pytest.mark.parametrize("cost", ["spread", "pack"])
def test_a_job_of_several_vms_starts_whole_or_not_at_all(cost):
    queue = [waiting(1, count=5), waiting(2, count=4)]
    planned = plan(cluster(waiting=queue, config={"costs": {cost: 1}}), 0)
    assert {number: "".join(sorted(h)) for number, h in started(planned).items()} == {2: "aabb"}


@pytest.mark.parametrize(("cost", "hosts"), [("spread", "ab"), ("pack", "aa")])
@pytest.mark.parametrize("queue", [[waiting(1), waiting(2)], [waiting(1, count=2)]])
def test_vms_are_packed_or_spread(cost, hosts, queue):
    planned = plan(cluster(waiting=queue, config={"costs": {cost: 1}}), 0)
    assert "".join(started(planned).values()) == hosts


def test_a_host_that_has_the_image_is_preferred():
    hosts = ["a", host("b", images=frozenset({"debian"}))]
    assert started(plan(cluster(hosts, waiting=[waiting(1, image="debian")]), 0)) == {1: "b"}


@pytest.mark.parametrize(
    ("options", "offer"),
    [
        ({"host": "b"}, {}),
        ({"arch": "aarch64"}, {"arch": "aarch64"}),
        ({"where": "rack >= 3"}, {"traits": {"rack": "12"}}),
        ({"needs": frozenset({"bridge br0"})}, {"features": frozenset({"bridge br0"})}),
        ({"size": Resources(1, 1, 0, (("gpu", 1),))}, {"size": Resources(1, 1, 0, (("gpu", 1),))}),
    ],
)
def test_a_filter_leaves_the_one_host_that_suits(options, offer):
    snapshot = cluster(["a", host("b", **offer), "c"], waiting=[waiting(1, **options)])
    assert started(plan(snapshot, 0)) == {1: "b"}


def test_a_dedicated_host_takes_only_its_projects():
    hosts = [host("a", projects=frozenset({"q"}))]
    assert started(plan(cluster(hosts, waiting=[waiting(1), waiting(2, project="q")]), 0)) == {
        2: "a"
    }


def test_apart_holds_even_when_packing():
    snapshot = cluster(waiting=[waiting(1, count=2, apart=True)], config={"costs": {"pack": 1}})
    assert started(plan(snapshot, 0)) == {1: "ab"}


def test_a_host_that_failed_is_tried_again_only_if_it_is_the_last():
    retried = [replace(waiting(1), failed_on=("a",))]
    assert started(plan(cluster("ab", waiting=retried), 0)) == {1: "b"}
    assert started(plan(cluster("a", waiting=retried), 0)) == {1: "a"}


def test_a_job_needs_no_new_disk_at_home_and_all_of_it_elsewhere():
    hosts = [host("a", Resources(2, 2000, 1099)), host("b", Resources(2, 2000, 1100))]
    resumed = replace(waiting(1), homes=("b",), suspended=True)
    held = [Holding("b", "p", Resources(disk_mib=1100))]
    snapshot = cluster(hosts, waiting=[resumed], holdings=held)
    assert started(plan(snapshot, 0)) == {1: "b"}
    home_full = replace(snapshot, active=[running(2, "b", size=Resources(2, 2000))])
    assert started(plan(home_full, 0)) == {}


@pytest.mark.parametrize(("home_free_at", "starts"), [(50, {}), (500, {1: "b"})])
def test_a_job_moves_only_if_that_is_sooner(home_free_at, starts):
    resumed = replace(waiting(1), homes=("a",), suspended=True, data_mib=9000)
    snapshot = cluster(waiting=[resumed], active=[running(2, "aa", home_free_at)])
    assert started(plan(snapshot, 0)) == starts


def test_a_job_whose_disk_is_out_of_reach_waits():
    hosts = [host("a", working=False, reachable=False), "b"]
    planned = plan(cluster(hosts, waiting=[replace(waiting(1), homes=("a",))]), 0)
    assert "host a, which is out of reach" in wait_of(planned, 1).reason.text


def test_a_sites_filters_and_costs_are_applied():
    config = {
        "site_filters": {"not-a": lambda hosts, job: [each.name != "a" for each in hosts]},
        "site_costs": {"power": lambda hosts, job: [each.name == "b" for each in hosts]},
        "costs": {"power": 1},
    }
    assert started(plan(cluster("abc", waiting=[waiting(1)], config=config), 0)) == {1: "c"}


@pytest.mark.parametrize(
    ("taken", "cause"),
    [
        (Resources(2, 0, 0), Cause.CPUS),
        (Resources(0, 1500, 0), Cause.MEMORY),
        (Resources(0, 0, 99_950), Cause.DISK),
    ],
)
def test_the_reason_names_what_is_short_and_counts_the_hosts(taken, cause):
    hosts = ["a", host("b", working=False), host("c", arch="aarch64")]
    snapshot = cluster(hosts, waiting=[waiting(1)], active=[running(2, "a", 70, size=taken)])
    wait = wait_of(plan(snapshot, 0, explain=True), 1)
    assert (wait.reason.cause, wait.slot.start) == (cause, 70)
    assert wait.reason.removed == {"working": 1, "architecture": 1, cause.value: 1}


def test_a_pool_is_counted_over_all_hosts():
    size = replace(VM, extras=(("matlab", 2),))
    queue = [waiting(1, size=size), waiting(2, size=size), waiting(3)]
    planned = plan(cluster(waiting=queue, config={"pools": {"matlab": 3}}), 0)
    assert set(started(planned)) == {1, 3}
    assert wait_of(planned, 2).reason.cause is Cause.RESOURCE
    assert wait_of(planned, 2).slot.start == 1000
