"""Where lessons meet the other parts of a course: limits, snapshots, rebuilding and resizing."""

import pytest

from tests.lab import disk_requests
from tests.lab.lessons import reserve
from vmq.cli.queue import print_explanation
from vmq.control.jobs.lookup import find_job
from vmq.control.placement import explanations
from vmq.model.errors import Refused

FIRST, SECOND, LENGTH_S = 600, 4200, 600
"""The lessons that `reserve` books by default."""
LABS = ("ann~lab", "bo~lab")
REQUESTS = {
    "snapshot": lambda course: disk_requests.add(course, "ann~lab", "second"),
    "restore": lambda course: disk_requests.restore(course, "ann~lab", "first"),
    "rebuild": lambda course: disk_requests.rebuild(course, "ann~lab"),
}


@pytest.fixture
def course(make_cluster):
    """One host with two seats and 1 GiB of disk, a little before the first lesson."""
    course = make_cluster(1, cpus=2, disk="1G", settings={"timing": {"host_timeout": "2h"}})
    course.began_at = course.clock.now
    course.add_project("course", isolated=True, user_max_jobs=1)
    reserve(course, project="course")
    for user in ("ann", "bo"):
        course.add_user(user, "course")
        course.submit("lab", by=user, reservation="lab")
    go_to(course, FIRST - 100)
    return course


def go_to(course, at):
    span_s = course.began_at + at - course.clock.now
    course.advance(span_s, step_s=span_s)


def states(course, *jobs):
    return [course.state(job) for job in jobs]


def test_a_students_own_job_makes_way_for_their_lesson_when_their_limit_allows_one(course):
    course.submit("homework", by="ann")
    course.deliver()
    assert course.state("ann~homework") == "running"
    go_to(course, FIRST)
    assert states(course, *LABS, "ann~homework") == ["running", "running", "suspended"]
    go_to(course, FIRST + LENGTH_S)
    assert states(course, *LABS, "ann~homework") == ["suspended", "suspended", "running"]


@pytest.mark.parametrize(("verb", "way_back"), [("shutdown", "start"), ("suspend", "resume")])
def test_why_says_that_a_vm_misses_the_lessons_and_how_to_mend_that(course, capsys, verb, way_back):
    go_to(course, FIRST)
    course.act("lab", verb, by="ann")
    go_to(course, FIRST + 100)
    with course.plane.read() as tx:
        ann = course.callers["ann"]
        print_explanation(explanations.why(tx, ann, find_job(tx, ann, "lab")), as_json=False)
    printed = capsys.readouterr().out
    assert f"by ann; it misses reservation lab until `vmq {way_back}`" in printed
    assert printed.count("by ann") == 1
    course.act("lab", way_back, by="ann")
    go_to(course, SECOND)
    assert course.state("ann~lab") == "running"


@pytest.mark.parametrize("asked", REQUESTS)
@pytest.mark.parametrize(("at", "state"), [(FIRST + LENGTH_S, "suspended"), (SECOND, "running")])
def test_a_request_about_disks_may_be_under_way_as_a_lesson_ends_or_begins(
    course, asked, at, state
):
    go_to(course, FIRST)
    disk_requests.add(course, "ann~lab", "first")
    go_to(course, at - 100)
    REQUESTS[asked](course)
    course.clock.now = course.began_at + at
    course.tick()
    go_to(course, at + 10)
    assert states(course, *LABS) == [state] * 2
    assert not [event for event in course.events() if "failed" in event]


@pytest.mark.parametrize("at", [FIRST - 50, FIRST + 50], ids=["before", "during"])
def test_nobody_takes_the_disk_that_is_kept_for_the_memory_of_the_class(course, at):
    """Of the 1,024 MiB, twice 128 are kept for memory, and a few hold the small disks."""
    course.run("small", keep=True)
    course.add_host("b")
    course.run("large", keep=True, disk_mib=800)
    for name in ("small", "large"):
        course.act(name, "shutdown")
    go_to(course, at)

    with pytest.raises(Refused, match="disk"):
        course.migrate("large", "a")
    with pytest.raises(Refused, match=r"needs 799 MiB of disk, and a has 76\d MiB"):
        disk_requests.resize(course, "small", disk_mib=800)
    disk_requests.resize(course, "small", disk_mib=760)
    go_to(course, FIRST + 100)
    assert states(course, *LABS) == ["running"] * 2
    go_to(course, FIRST + LENGTH_S)
    assert states(course, *LABS) == ["suspended"] * 2
