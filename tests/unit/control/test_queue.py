"""The planner, enacted: who starts when, and what people are told meanwhile."""

import pytest

from vmq.control.accounts import projects
from vmq.control.core.access import find_project
from vmq.control.jobs import verbs
from vmq.control.jobs.lookup import find_job
from vmq.control.placement import explanations
from vmq.model.errors import Forbidden, Refused
from vmq.model.jobs import Quota
from vmq.model.projects import Right


def why(cluster, job, by="admin"):
    with cluster.plane.read() as tx:
        return explanations.why(tx, cluster.callers[by], find_job(tx, cluster.callers[by], job))


def queue(cluster, by="admin"):
    with cluster.plane.read() as tx:
        return explanations.queue(tx, cluster.callers[by], 100)


def set_priority(cluster, job, priority, by="admin"):
    with cluster.plane.write() as tx:
        verbs.set_priority(
            tx, cluster.callers[by], find_job(tx, cluster.callers[by], job), priority
        )


def test_each_freed_place_goes_to_the_highest_priority(cluster):
    cluster.run("full", count=4)
    for name in ("first", "second", "urgent"):
        cluster.submit(name)
    set_priority(cluster, "urgent", 10)
    assert [entry.name for entry in queue(cluster)] == ["urgent", "first", "second"]
    for vm, name in enumerate(("urgent", "first", "second")):
        assert cluster.state(name) == "queued"
        cluster.power_off(f"full-{vm}")
        cluster.deliver()
        assert cluster.state(name) == "running"


def test_an_owner_may_lower_a_priority_but_not_raise_it(cluster):
    cluster.add_user("ada", "default")
    cluster.submit("web", by="ada")
    set_priority(cluster, "web", -5, by="ada")
    with pytest.raises(Forbidden):
        set_priority(cluster, "web", 5, by="ada")
    assert cluster.job("web").priority == -5


def test_the_project_that_has_used_less_goes_first(cluster):
    for name in ("busy", "idle"):
        cluster.add_project(name)
    cluster.run("full", project="busy", count=4)
    cluster.advance(3600)
    cluster.submit("early", project="busy")
    cluster.submit("late", project="idle")
    assert [entry.name for entry in queue(cluster)] == ["late", "early"]
    with cluster.plane.read() as tx:
        rows = {(r.project, r.user): r for r in explanations.shares(tx, cluster.callers["admin"])}
    assert rows["busy", None].cpu_hours == pytest.approx(4, rel=0.01)
    assert rows["busy", None].factor < rows["idle", None].factor


@pytest.mark.parametrize(
    ("filler", "cause", "word"),
    [
        ({"cpus": 4}, "cpus", "vCPU"),
        ({"memory_mib": 1024}, "memory", "memory"),
        ({"disk_mib": 10_200}, "disk", "disk"),
        ({"project": "capped"}, "quota", "capped"),
        (None, "no_host", "host a is draining"),
    ],
)
def test_why_names_each_thing_that_can_run_out(make_cluster, filler, cause, word):
    cluster = make_cluster(1)
    cluster.add_project("capped", max_cpus=1)
    if filler:
        cluster.run(**filler)
    else:
        cluster.drain("a")
    cluster.submit("waits", project="capped", disk_mib=100)
    cluster.deliver()
    answer = why(cluster, "waits")
    assert (answer.cause, answer.position) == (cause, 1)
    assert word in answer.reason
    assert word in cluster.job("waits").reason


def test_others_jobs_show_their_place_and_size_only(cluster):
    cluster.add_project("lab")
    cluster.add_user("ada", "lab")
    cluster.run(count=4)
    cluster.submit("secret", priority=5)
    cluster.submit("mine", by="ada")
    (ahead,) = why(cluster, "mine", by="ada").ahead
    assert (ahead.name, ahead.user, ahead.project, ahead.cpus) == ("-", "-", "default", 1)


def test_a_large_job_starts_by_its_booked_time_and_small_ones_fill_the_gaps(cluster):
    cluster.run("long", time_s=3000)
    cluster.submit("whole", count=4, time_s=600)
    cluster.deliver()
    booked, small = why(cluster, "whole").booked_start, []
    while cluster.state("whole") == "queued":
        small.append(cluster.submit(time_s=400).id)
        cluster.advance(200, step_s=50)
    assert cluster.job("whole").started_at <= booked
    assert sum(cluster.state(job) == "done" for job in small) >= 10


def test_a_held_job_keeps_its_place(cluster):
    cluster.submit("first", count=4)
    cluster.act("first", "hold")
    cluster.run("second", count=4)
    cluster.advance(5)
    cluster.submit("third", count=4)
    cluster.act("first", "release")
    assert [entry.name for entry in queue(cluster)] == ["first", "third"]


def test_lowering_a_cap_stops_nothing_and_holds_back_the_next(cluster):
    cluster.run("old", count=2)
    with cluster.plane.write() as tx:
        projects.change(tx, find_project(tx, cluster.callers["admin"], "default"), {"max_cpus": 1})
    cluster.submit("new")
    cluster.advance(60)
    assert (cluster.state("old"), why(cluster, "new").cause) == ("running", "quota")


def test_an_extension_is_granted_unless_it_breaks_a_booking(make_cluster):
    cluster = make_cluster(1, memory="128M")
    cluster.run("web", time_s=600, preemptible=False)
    cluster.submit("class", at=cluster.time_in(3600), time_s=600)
    cluster.extend("web", 600)
    with pytest.raises(Refused, match="cannot be extended: its room is booked"):
        cluster.extend("web", 3600)
    cluster.advance(1100)
    assert cluster.state("web") == "running"


def test_a_reservation_has_its_image_ahead_and_runs_at_its_time(make_cluster):
    cluster = make_cluster(1, memory="128M")
    cluster.add_image("course")
    cluster.run("shared")
    cluster.submit("class", image="course", at=cluster.time_in(120), time_s=60)
    cluster.advance(90, step_s=1)
    assert (cluster.state("shared"), cluster.state("class")) == ("running", "scheduled")
    cluster.advance(30, step_s=1)
    assert (cluster.state("shared"), cluster.state("class")) == ("suspended", "running")
    assert "prefetch of class succeeded" in cluster.events("class")
    cluster.advance(59, step_s=1)
    assert cluster.state("class") == "running"
    cluster.advance(5)
    assert (cluster.state("shared"), cluster.state("class")) == ("running", "done")


def test_the_bookings_on_a_lost_host_are_placed_again_or_the_owner_is_told(cluster):
    for name, count in (("small", 1), ("large", 3)):
        cluster.submit(name, count=count, at=cluster.time_in(3600), time_s=600)
    cluster.advance(5)
    cluster.hosts[why(cluster, "small").hosts[0]].cut_off()
    cluster.advance(200)
    assert (cluster.state("small"), cluster.state("large")) == ("scheduled", "queued")
    assert any("lost its booking" in message for message in cluster.events("large"))
    cluster.advance(3395)
    cluster.advance(5)
    assert cluster.state("small") == "running"


def test_a_private_job_clears_its_way_and_a_granted_right_costs_more(cluster):
    cluster.run("shared", count=4)
    cluster.add_project("lab", private_cpus=1, private_memory_mib=128, rights=(Right.NOW,))
    cluster.add_user("ada", "lab")
    cluster.run("own", by="ada", quota=Quota.PRIVATE)
    assert cluster.state("shared") == "suspended"
    cluster.act("own", "destroy")
    cluster.deliver()

    cluster.run("urgent", by="ada", now=True, time_s=7200)
    cluster.advance(3600)
    with cluster.plane.read() as tx:
        (lab,) = [r for r in explanations.shares(tx, cluster.callers["ada"]) if r.user == "ada"]
    assert lab.cpu_hours == pytest.approx(2, rel=0.01)


def test_the_preemptive_policy_lets_a_short_job_in_and_brings_the_long_one_back(make_cluster):
    cluster = make_cluster(1, memory="128M", settings={"scheduler": {"policy": "preemptive"}})
    cluster.run("long", time_s=80_000)
    cluster.advance(7200)
    cluster.submit("short", time_s=60)
    cluster.advance(30)
    assert (cluster.state("long"), cluster.state("short")) == ("suspended", "running")
    cluster.advance(120)
    assert (cluster.state("long"), cluster.state("short")) == ("running", "done")
