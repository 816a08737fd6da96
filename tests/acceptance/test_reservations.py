"""Reservations on real guests, kept by suspending shared jobs that later resume intact."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.lab.cluster import local_cluster

SHARED = ("a", "b", "c", "d")
# The slack that a loaded test machine needs, where a real one takes the defaults.
SETTINGS = {"scheduler": {"lead": "10s", "margin": "6s"}, "timing": {"shutdown_grace": "5s"}}


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with local_cluster(home, control=SETTINGS, hosts=2, host_memory="256M") as cluster:
        yield cluster


@pytest.fixture
def cluster(cluster):
    """Full of shared guests."""
    for name in SHARED:
        cluster.submit(name)
    for name in SHARED:
        cluster.wait_for_more_counts(name)
    return cluster


def in_seconds(count):
    return (datetime.now(UTC) + timedelta(seconds=count)).replace(microsecond=0)


def suspended(cluster):
    return [job.name for job in cluster.client.jobs.list(state="suspended")]


def assert_all_go_on(cluster):
    for name in SHARED:
        cluster.wait_for_state(name, "running")
        cluster.assert_count_goes_on(name)


def test_a_full_cluster_accepts_a_reservation_and_has_it_running_at_its_time(cluster):
    at = in_seconds(30)
    booking = ("--image", "tick", "--memory", "256M", "--at", at.isoformat(), "--time", "4s")
    assert cluster.json("submit", *booking, "--name", "class")["state"] == "scheduled"
    refusal = cluster.refused("submit", *booking, "--count", "2")
    assert "the earliest time that would do is" in refusal
    assert suspended(cluster) == []

    reservation = cluster.wait_for_state("class", "running")
    assert reservation.started_at <= at
    victims = suspended(cluster)
    assert len(victims) == 2
    hosts = {cluster.client.jobs.get(name).vms[0].host for name in victims}
    assert hosts == {reservation.vms[0].host}

    assert cluster.wait_for_state("class", "done").ended_at >= at + timedelta(seconds=4)
    assert_all_go_on(cluster)


def test_a_private_job_starts_at_once_and_a_second_is_refused_with_the_figures(cluster):
    cluster.vmq("project", "add", "lab", "--private-cpus", "1", "--private-memory", "128M")
    token = cluster.json("user", "add", "ada", "--project", "lab")["token"]
    private = ("submit", "--image", "tick", "--quota", "private")

    cluster.vmq(*private, "--name", "own", "--wait", token=token)
    assert len(suspended(cluster)) == 1
    assert "private quota" in cluster.refused(*private, token=token)
    assert "no right to --now" in cluster.refused("submit", "--image", "tick", "--now", token=token)

    cluster.vmq("destroy", "own", "--wait", token=token)
    cluster.vmq("project", "set", "lab", "--private-cpus", "0", "--private-memory", "0")
    assert_all_go_on(cluster)


def test_a_host_is_empty_for_its_maintenance(cluster):
    booking = cluster.client.hosts.book_maintenance("host1", in_seconds(15), in_seconds(3600))
    for job in cluster.client.jobs.list(host="host1"):
        cluster.wait_for_state(job.id, "suspended")
    assert cluster.domains("host1") == []

    cluster.client.hosts.cancel_maintenance(booking.id)
    assert_all_go_on(cluster)


@pytest.mark.slow
def test_a_member_of_a_standing_reservation_goes_on_counting_at_the_next_occurrence(cluster):
    dates = ("--at", in_seconds(0).isoformat(), "--until", in_seconds(600).isoformat())
    seats = ("--time", "12s", "--every", "30s", "--count", "1", "--memory", "128M")
    cluster.vmq("reservation", "add", "lesson", *dates, *seats)
    cluster.submit("student", reservation="lesson")

    cluster.wait_for_more_counts("student")
    assert "at the end of reservation" in cluster.wait_for_state("student", "suspended").stop_reason
    cluster.wait_for_state("student", "running")
    cluster.assert_count_goes_on("student")

    cluster.vmq("reservation", "remove", "lesson")
    cluster.wait_for_state("student", "suspended")
    assert_all_go_on(cluster)
