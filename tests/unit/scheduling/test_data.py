"""A job's datasets count in placement like its image."""

from tests.unit.scheduling.builders import accepted, cluster, host, started, wait_of, waiting
from vmq.scheduling.admission import admit
from vmq.scheduling.decisions import Fetch, Refusal
from vmq.scheduling.planner import plan
from vmq.scheduling.virtual.image_server import ImageServer

FILES = {"image": "debian", "image_mib": 100, "data": (("small", 1000), ("large", 9000))}


def test_the_host_that_has_the_most_of_a_jobs_data_is_preferred():
    cached = {"a": {"debian"}, "b": {"debian", "small"}, "c": {"large"}}
    hosts = [host(name, images=frozenset(images)) for name, images in cached.items()]
    queue = [waiting(1, **FILES | {"data": ()}), waiting(2, **FILES)]
    assert started(plan(cluster(hosts, waiting=queue), 0)) == {1: "a", 2: "c"}


def test_a_host_needs_room_for_the_data_that_it_lacks():
    full = host("a", usable_disk_mib=5000)
    planned = plan(cluster([full], waiting=[waiting(1, **FILES)]), 0)
    assert "for its image and data" in wait_of(planned, 1).reason.text
    has_it = host("a", usable_disk_mib=5000, images=frozenset({"large"}))
    assert started(plan(cluster([has_it], waiting=[waiting(1, **FILES)]), 0)) == {1: "a"}


def test_a_reservations_data_is_prefetched_and_must_arrive_in_time():
    empty = cluster([host("a", images=frozenset({"debian"}))])
    assert isinstance(admit(empty, waiting(1, at=50, **FILES), 0, admin=True), Refusal)
    booked = accepted(empty, waiting(1, at=200, **FILES))
    assert list(plan(booked, 0).fetches) == [Fetch(1, "a")]


def test_estimates_count_the_time_for_data_once_for_each_host():
    server, job = ImageServer((host("a"),), rate_mib_s=100), waiting(1, **FILES).job
    assert [server.send_now(job, ("a", "a")) for _ in range(2)] == [101, 0]
