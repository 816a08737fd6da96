"""Planning for jobs with PCI devices, and for those without on the hosts that have some."""

from dataclasses import replace

import pytest

from tests.unit.scheduling.builders import (
    accepted,
    cluster,
    host,
    running,
    started,
    wait_of,
    waiting,
)
from vmq.model.projects import Terms
from vmq.model.resources import Resources, extras_of
from vmq.scheduling.admission import admit
from vmq.scheduling.checks import check_maintenance
from vmq.scheduling.config import POLICIES, Config
from vmq.scheduling.planner import plan
from vmq.scheduling.policies.fairshare import charge
from vmq.scheduling.snapshot import Maintenance


def with_gpus(count, cpus=1):
    return Resources(cpus, 1000 * cpus, 100, extras_of({}, {"gpu": count}))


def gpu_host(name, gpus=2, cpus=4):
    return host(name, replace(with_gpus(gpus, cpus), disk_mib=100_000))


def hosts_of(planned):
    return {start.job: "".join(start.hosts) for start in planned.starts}


def test_a_job_that_waits_for_two_is_booked_and_only_a_short_one_takes_the_idle_one():
    queue = [waiting(1, size=with_gpus(2))]
    queue += [waiting(number, time_s, size=with_gpus(1)) for number, time_s in ((2, 500), (3, 50))]
    active = [running(9, "g", 100, size=with_gpus(1))]
    planned = plan(cluster([gpu_host("g")], waiting=queue, active=active), 0, explain=True)
    wait = wait_of(planned, 1)
    assert (hosts_of(planned), wait.slot.start) == ({3: "g"}, 100)
    assert wait.reason.text == "it needs 2 of device gpu; the most free on a suitable host is 1"


def test_the_allowance_is_a_cap_and_without_one_only_an_admin_may_ask():
    queue = [waiting(number, size=with_gpus(1)) for number in (1, 2)]
    snapshot = cluster([gpu_host("g")], waiting=queue, projects={"p": Terms(devices={"gpu": 1})})
    planned = plan(snapshot, 0)
    assert hosts_of(planned) == {1: "g"}
    assert wait_of(planned, 2).reason.text.endswith("the cap of project p is 1, with 1 in use")

    snapshot = cluster([gpu_host("g")])
    assert "no allowance of gpu" in admit(snapshot, queue[0], 0, admin=False).reason.text
    assert admit(snapshot, queue[0], 0, admin=True).slot is None


@pytest.mark.parametrize("policy", POLICIES)
def test_it_is_never_a_victim(policy):
    active = [running(9, "g", 10**6, since=-(10**5), size=with_gpus(1, cpus=4))]
    snapshot = cluster([gpu_host("g")], active=active, config={"policy": policy})
    assert plan(replace(snapshot, waiting=[waiting(1, 10)]), 0).suspends == []
    assert admit(snapshot, waiting(2, at=500), 0, admin=True).earliest == 10**6
    refusal = check_maintenance(snapshot, Maintenance("g", 500, 900), 0)
    assert ("has devices" in refusal.reason.text, refusal.earliest) == (True, 10**6)


def test_it_does_not_start_in_a_gap_before_a_reservation_and_is_told_why():
    snapshot = accepted(cluster([gpu_host("g")]), waiting(1, size=with_gpus(2, cpus=4), at=5000))
    queue = [*snapshot.waiting, waiting(2, 9000, size=with_gpus(1)), waiting(3, 9000)]
    planned = plan(replace(snapshot, waiting=queue), 0, explain=True)
    assert list(started(planned)) == [3]
    assert "a job with devices cannot be suspended" in wait_of(planned, 2).reason.text


@pytest.mark.parametrize("costs", [{"spread": 1}, {"pack": 1}])
class TestJobsWithoutDevices:
    def snapshot(self, costs, *queue, **fields):
        hosts = [gpu_host("g"), "p"]
        return cluster(hosts, waiting=list(queue), config={"costs": costs}, **fields)

    def test_they_use_what_idle_devices_need_only_when_other_hosts_are_full(self, costs):
        planned = plan(self.snapshot(costs, *map(waiting, (1, 2, 3))), 0)
        assert hosts_of(planned) == {1: "p", 2: "p", 3: "g"}

    def test_so_does_a_gang(self, costs):
        assert hosts_of(plan(self.snapshot(costs, waiting(1, count=3)), 0)) == {1: "ppg"}

    def test_they_may_have_what_is_left_beside_a_device_in_use(self, costs):
        active = [running(9, "g", size=with_gpus(1))]
        snapshot = self.snapshot(costs, *map(waiting, (1, 2, 3)), active=active)
        assert sorted(hosts_of(plan(snapshot, 0)).values()) == ["g", "p", "p"]


def test_in_fair_share_a_device_counts_as_its_weight_in_vcpus_and_bears_no_premium():
    config = Config(device_weights={"gpu": 10})
    plain, with_two = (waiting(1, **fields).job for fields in ({}, {"size": with_gpus(2)}))
    cpu_s = [charge(None, job, 1, 0, 100, config).cpu_s for job in (plain, with_two)]
    assert cpu_s[1] == pytest.approx(21 * cpu_s[0])
