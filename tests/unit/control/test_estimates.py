"""What jobs are told of their future, and whether it comes true."""

import json
from datetime import timedelta

import pytest

from tests.lab.estimated_workloads import told_and_happened
from tests.unit.control.test_history import hook_writing_to
from tests.unit.control.test_queue import queue, why
from vmq.control.core.access import find_host
from vmq.control.hosts import admin
from vmq.control.jobs import views
from vmq.control.jobs.lookup import find_job
from vmq.control.jobs.notifications import send_notifications
from vmq.control.placement import forecasts
from vmq.model.units import DAY_S, HOUR_S, format_time

TOLERANCE_S = 15


def show(cluster, job):
    with cluster.plane.read() as tx:
        return views.current_view(tx, find_job(tx, cluster.callers["admin"], job))


def listed(cluster):
    with cluster.plane.read() as tx:
        jobs = views.job_views(tx, [find_job(tx, cluster.callers["admin"], "waits")])
    return jobs[0]


def book_maintenance(cluster, host, begins_in_s, span_s):
    with cluster.plane.write("admin") as tx:
        begin = tx.now + begins_in_s
        admin.book_maintenance(tx, find_host(tx, host), begin, begin + span_s, "")


def is_near(time, expected):
    return abs(time - expected) <= timedelta(seconds=TOLERANCE_S)


@pytest.mark.parametrize(
    ("policy", "seed"),
    [
        *(("fcfs", seed) for seed in (0, 1, 2)),
        *(("easy", seed) for seed in (3, 4, 5, 16)),
        *(("conservative", seed) for seed in (7, 8, 20, 27)),
    ],
)
def test_if_all_run_to_their_limits_and_none_arrives_each_job_starts_when_it_was_told(policy, seed):
    told = told_and_happened(seed, policy)
    assert told
    assert [each for each in told if abs(each.error_s) > TOLERANCE_S] == []


def test_show_why_queue_and_list_give_one_estimate_which_leaves_out_the_grace_time(cluster):
    cluster.run(count=4, time_s=600)
    cluster.submit("waits")
    cluster.deliver()
    answer = why(cluster, "waits")
    others = [show(cluster, "waits"), listed(cluster), *queue(cluster)]
    assert {each.estimated_start for each in others} == {answer.estimated_start}
    assert is_near(answer.estimated_start, cluster.time_in(600))
    assert answer.booked_start >= cluster.time_in(660)


def test_on_a_long_queue_a_list_gives_the_booked_start_and_marks_it_as_rough(cluster, monkeypatch):
    monkeypatch.setattr(forecasts, "SMALL_QUEUE", 0)
    cluster.run(count=4, time_s=600)
    cluster.submit("waits")
    cluster.deliver()
    job = listed(cluster)
    assert job.estimate_is_rough
    assert job.estimated_start == why(cluster, "waits").booked_start


def test_a_victim_is_told_when_it_will_be_suspended_and_when_it_will_resume(make_cluster, tmp_path):
    cluster = make_cluster(1, memory="128M", settings=hook_writing_to(tmp_path / "heard"))
    cluster.run("victim", time_s=DAY_S)
    begins, ends = cluster.time_in(120), cluster.time_in(120 + HOUR_S)
    cluster.submit("class", at=begins, time_s=HOUR_S)
    cluster.deliver()
    told = show(cluster, "victim")
    assert is_near(told.estimated_suspension, begins - timedelta(seconds=10))
    assert is_near(told.estimated_start, ends)

    cluster.advance(120, step_s=2)
    send_notifications(cluster.plane)
    heard = map(json.loads, (tmp_path / "heard").read_text().splitlines())
    (suspended,) = (each for each in heard if each["event"] == "suspended")
    resumes_at = show(cluster, "victim").estimated_start
    assert is_near(resumes_at, ends)
    assert suspended["estimated_start"] == format_time(resumes_at.timestamp())
    assert suspended["message"].endswith(f"it should resume at {suspended['estimated_start']}")


def test_a_host_in_maintenance_and_the_job_that_waits_for_it_both_name_its_end(make_cluster):
    cluster = make_cluster(1)
    book_maintenance(cluster, "a", 10, HOUR_S)
    end = cluster.time_in(10 + HOUR_S)
    assert (cluster.host("a").maintenance_until, cluster.host("a").reason) == (None, None)
    cluster.advance(20)
    cluster.submit("waits")
    cluster.deliver()
    until = f"is in maintenance until {format_time(end.timestamp())}"
    assert (cluster.host("a").maintenance_until, cluster.host("a").reason) == (end, f"it {until}")
    assert cluster.job("waits").reason == f"host a {until}; no other can run it"
    assert is_near(show(cluster, "waits").estimated_start, end)


def test_a_draining_host_says_when_its_last_job_ends_and_no_start_is_promised(make_cluster):
    cluster = make_cluster(1)
    cluster.run(time_s=600)
    cluster.drain("a")
    cluster.submit("waits")
    cluster.deliver()
    assert cluster.host("a").reason == (
        "it is draining until `vmq host undrain a`; "
        f"the time of its last job runs out at {format_time(cluster.clock.now + 600)}"
    )
    assert show(cluster, "waits").estimated_start is None


def test_a_job_that_has_room_while_the_scheduler_is_down_is_told_that_and_no_time(cluster):
    cluster.tick()
    cluster.submit("waits")
    cluster.clock.now += 20
    answer = why(cluster, "waits")
    assert ("the scheduler is not running" in answer.reason, answer.estimated_start) == (True, None)


def test_a_guest_that_is_shut_down_a_moment_after_its_limit_moves_no_booking(make_cluster):
    cluster = make_cluster(1, memory="128M")
    cluster.run(time_s=600)
    cluster.submit("waits")
    cluster.deliver()
    booked = why(cluster, "waits").booked_start
    cluster.advance(599)
    cluster.clock.now += 1.5
    cluster.tick()
    assert why(cluster, "waits").booked_start == booked
