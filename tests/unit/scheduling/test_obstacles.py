"""A waiting job's reason names what is really in its way."""

from dataclasses import replace

import pytest

from tests.unit.scheduling.builders import (
    WHOLE_HOST,
    accepted,
    cluster,
    host,
    running,
    wait_of,
    waiting,
)
from vmq.model.projects import Terms
from vmq.model.resources import Resources
from vmq.scheduling.planner import plan
from vmq.scheduling.snapshot import Holding, Maintenance

NO_CPU = "it needs 1 vCPU; the most free on a suitable host is 0"
UNTIL_900 = "is in maintenance until 1970-01-01T00:15:00Z"


def reason(snapshot, job=1, *, explain=True):
    return wait_of(plan(snapshot, 0, explain=explain), job).reason.text


def draining(name, size=None, **fields):
    return host(name, size, working=False, unavailable="is draining", **fields)


@pytest.mark.parametrize("explain", [True, False])
class TestHostsThatTakeNoJobs:
    def test_maintenance_is_named_with_the_end_of_all_that_follows_on(self, explain):
        booked = [Maintenance("a", 400, 900), Maintenance("a", 0, 400), Maintenance("a", 950, 990)]
        snapshot = cluster("a", waiting=[waiting(1)], maintenance=booked)
        assert reason(snapshot, explain=explain) == f"host a {UNTIL_900}; no other can run it"

    def test_they_are_named_when_the_other_hosts_are_full(self, explain):
        snapshot = cluster(
            ["a", "b", draining("c")],
            waiting=[waiting(1)],
            active=[running(9, "bb")],
            maintenance=[Maintenance("a", 0, 900)],
        )
        expected = f"{NO_CPU}; host a {UNTIL_900}; host c is draining"
        assert reason(snapshot, explain=explain) == expected

    @pytest.mark.parametrize("fields", [{"host": "b"}, {"size": Resources(3, 1000, 100)}])
    def test_the_one_host_that_could_run_the_job_is_named(self, explain, fields):
        hosts = ["a", draining("b", Resources(4, 4000, 1000)), draining("c")]
        snapshot = cluster(hosts, waiting=[waiting(1, **fields)])
        assert reason(snapshot, explain=explain) == "host b is draining; no other can run it"

    def test_one_that_could_not_run_the_job_anyway_is_left_out(self, explain):
        hosts = ["a", draining("b", arch="aarch64")]
        snapshot = cluster(hosts, waiting=[waiting(1)], active=[running(9, "aa")])
        assert reason(snapshot, explain=explain) == NO_CPU

    def test_a_gang_is_told_how_many_fit_without_them(self, explain):
        snapshot = cluster(["a", *map(draining, "bcde")], waiting=[waiting(1, count=3)])
        assert reason(snapshot, explain=explain) == (
            "host b is draining; host c is draining; 2 more hosts take no jobs; "
            "the others hold only 2 of its 3 VMs"
        )

    def test_they_are_named_when_they_shrink_the_shared_quota(self, explain):
        projects = {"q": Terms(private_cpus=2, private_memory_mib=2000)}
        snapshot = cluster(["a", draining("b")], waiting=[waiting(1)], projects=projects)
        expected = "it needs 1 vCPU; the shared quota is 0; host b is draining"
        assert reason(snapshot, explain=explain) == expected


def test_idle_room_is_kept_for_a_named_job_of_the_queue():
    queue = [waiting(1, size=WHOLE_HOST), waiting(2)]
    snapshot = cluster("a", waiting=queue, active=[running(9, "a", 100)])
    assert reason(snapshot, 2) == "there is room, but it is kept for job 1, which is ahead"


def test_idle_room_is_kept_for_a_named_reservation():
    snapshot = accepted(cluster("a"), waiting(2, size=WHOLE_HOST, at=60))
    snapshot = replace(snapshot, waiting=[*snapshot.waiting, waiting(1)])
    expected = "there is room, but it is kept for job 2, a reservation from 1970-01-01T00:01:00Z"
    assert reason(snapshot) == expected


def test_a_job_that_would_run_into_maintenance_is_told_its_span():
    queue, booked = [waiting(1, preemptible=False)], [Maintenance("a", 600, 900)]
    assert reason(cluster("a", waiting=queue, maintenance=booked)) == (
        "there is room, but it could not end before the maintenance of host a "
        "from 1970-01-01T00:10:00Z to 1970-01-01T00:15:00Z"
    )


def test_a_cap_that_a_reservation_will_need_is_named():
    snapshot = accepted(cluster(projects={"p": Terms(max_cpus=1)}), waiting(2, at=60))
    snapshot = replace(snapshot, waiting=[*snapshot.waiting, waiting(1)])
    assert reason(snapshot) == "what is left of the cap of project p is booked for another job"


@pytest.mark.parametrize(
    ("config", "text"),
    [
        ({"policy": "fcfs"}, "under fcfs it may not overtake a job that is ahead"),
        ({"depth": 1}, "a pass looks only as far as the first 1 jobs that lack room"),
    ],
)
def test_a_job_that_would_harm_nobody_is_told_which_rule_holds_it(config, text):
    queue = [waiting(1, size=WHOLE_HOST), waiting(2, 10)]
    snapshot = cluster("a", waiting=queue, active=[running(9, "a", 100)], config=config)
    assert reason(snapshot, 2) == f"there is room, but {text}"


def test_a_job_that_waits_for_its_own_host_while_another_is_idle_says_so():
    resumed = replace(waiting(1), homes=("a",), suspended=True, data_mib=9000)
    snapshot = cluster(waiting=[resumed], active=[running(2, "aa", 50)])
    expected = "it waits for room on host a, which has its disk; a move would take 1m40s"
    assert reason(snapshot) == expected


def test_an_idle_host_on_which_the_job_failed_is_named():
    snapshot = cluster(waiting=[replace(waiting(1), failed_on=("a",))], active=[running(9, "bb")])
    assert reason(snapshot) == f"{NO_CPU}; it failed to start on host a"


def test_disks_that_other_jobs_keep_are_named():
    kept = Holding("a", "p", Resources(disk_mib=100_000), job=9)
    assert reason(cluster("a", waiting=[waiting(1)], holdings=[kept])) == (
        "it needs 100 MiB of disk; the most free on a suitable host is 0 MiB; "
        "jobs that are not running keep 97.66 GiB on such hosts"
    )


def test_a_gang_that_must_be_apart_says_so():
    snapshot = cluster(waiting=[waiting(1, count=2, apart=True)], active=[running(9, "bb")])
    expected = "it needs 2 x 1 vCPU on different hosts; there is room for 1 such VMs"
    assert reason(snapshot) == expected
