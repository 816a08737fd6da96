"""Standing reservations, with the real control plane and workers on a virtual clock."""

import pytest

from tests.lab.lessons import remove, reservations, reserve, skip
from tests.lab.memory_cluster import ADMIN, MemoryCluster
from vmq.control.core.access import find_host
from vmq.control.hosts import admin, health
from vmq.control.jobs import views
from vmq.control.jobs.lookup import find_job
from vmq.control.monitoring.overview import HostFilter
from vmq.control.monitoring.timeline import timeline
from vmq.control.placement import explanations
from vmq.model.errors import Forbidden, Invalid, NotFound, Refused
from vmq.model.hosts import HostState
from vmq.model.jobs import Quota
from vmq.model.projects import Right
from vmq.model.units import format_time
from vmq.scheduling.config import POLICIES

FIRST, SECOND, THIRD, LENGTH_S = 600, 4200, 7800, 600
"""The lessons that `reserve` books by default."""


class Course(MemoryCluster):
    """Times are seconds since the cluster began. A host holds two VMs."""

    def __init__(self, hosts=1, policy="easy", **offer):
        settings = {"scheduler": {"policy": policy}, "timing": {"host_timeout": "2h"}}
        super().__init__(hosts, settings=settings, **{"cpus": 2} | offer)
        self.began_at = self.clock.now

    def go_to(self, at):
        """In one step, and then through the moments at which a pass has something to do."""
        for stop in sorted({at, *(s + d for s in (FIRST, SECOND, THIRD) for d in (-9.5, -5))}):
            if self.clock.now < self.began_at + stop <= self.began_at + at:
                span_s = self.began_at + stop - self.clock.now
                self.advance(span_s, step_s=span_s)

    def enrol(self, *names, **fields):
        for name in names:
            self.submit(name, reservation="lab", **fields)
        self.deliver()

    def states(self, *names):
        return [self.state(name) for name in names]

    def date(self, at):
        return format_time(self.began_at + at)

    def shown(self, name):
        with self.plane.read() as tx:
            return views.current_view(tx, find_job(tx, self.callers[ADMIN], name))

    def why(self, name):
        with self.plane.read() as tx:
            caller = self.callers[ADMIN]
            return explanations.why(tx, caller, find_job(tx, caller, name)).reason

    def since_start(self, time):
        return time.timestamp() - self.began_at

    def maintain(self, host, start, end):
        with self.plane.write(ADMIN) as tx:
            at = self.began_at
            admin.book_maintenance(tx, find_host(tx, host), at + start, at + end, "")


@pytest.fixture
def course():
    with Course() as cluster:
        reserve(cluster)
        yield cluster


@pytest.mark.parametrize("policy", POLICIES)
def test_members_and_batch_work_take_turns_on_a_full_host(policy):
    with Course(policy=policy) as course:
        reserve(course)
        course.enrol("ada", "bo")
        course.run("batch", count=2)
        for start in (FIRST, SECOND, THIRD):
            course.go_to(start - 60)
            assert course.state("batch") == "running"
            course.go_to(start)
            assert course.states("ada", "bo", "batch") == ["running", "running", "suspended"]
            course.go_to(start + LENGTH_S - 1)
            assert course.states("ada", "bo") == ["running"] * 2
            course.go_to(start + LENGTH_S)
            assert course.states("ada", "bo", "batch") == ["suspended", "suspended", "running"]

        assert sum("is starting" in event for event in course.events("ada")) == 1
        assert reservations(course) == []
        assert not course.job("ada").in_queue
        assert "reservation lab is over; `vmq resume`" in course.job("ada").reason


@pytest.mark.parametrize("policy", ["conservative", "preemptive"])
def test_idle_seats_are_lent_and_taken_back_for_a_latecomer(policy):
    with Course(policy=policy) as course:
        reserve(course)
        course.enrol("ada")
        course.go_to(FIRST + 10)
        course.run("batch")

        course.enrol("late")

        assert course.states("ada", "late", "batch") == ["running", "running", "suspended"]
        course.act("ada", "destroy")
        course.deliver()
        assert course.state("batch") == "running"


def test_an_empty_reservation_suspends_nothing(course):
    course.run("batch", count=2)
    course.go_to(FIRST + 10)
    assert course.state("batch") == "running"


def test_each_user_gets_a_seat_before_anyone_gets_two(course):
    course.add_user("bo", "default")
    course.enrol("one", "two")
    course.enrol("bos", by="bo")
    course.go_to(FIRST)

    assert course.states("one", "two", "bos") == ["running", "queued", "running"]
    assert course.why("two") == "none of the 2 seats of reservation lab is free"
    assert course.shown("two").estimated_start is None
    course.act("one", "suspend")
    course.deliver()
    assert course.state("two") == "running"


def test_only_a_time_limit_that_was_asked_for_counts_and_only_in_lessons():
    with Course() as course:
        course.add_project("short", ttl_s=700)
        reserve(course, project="short")
        course.enrol("ada", project="short")
        course.enrol("exam", project="short", time_s=900)
        for at in (FIRST + LENGTH_S, SECOND + 250):
            course.go_to(at)
        assert course.states("short:ada", "short:exam") == ["running", "running"]

        for at in (SECOND + 350, SECOND + LENGTH_S, THIRD):
            course.go_to(at)

        assert course.states("short:ada", "short:exam") == ["running", "stopped"]


def test_a_guest_that_powered_off_boots_at_the_next_lesson_unless_it_was_shut_down(course):
    course.enrol("off", "down")
    course.go_to(FIRST + 10)
    course.power_off("off")
    course.act("down", "shutdown")
    course.go_to(FIRST + 100)
    course.go_to(FIRST + 2 * LENGTH_S)
    assert course.states("off", "down") == ["stopped", "stopped"]
    assert "boots again when reservation lab next begins" in course.why("off")

    course.go_to(SECOND)

    assert course.states("off", "down") == ["running", "stopped"]


def test_a_member_that_is_resumed_between_lessons_waits_for_the_next(course):
    course.enrol("ada")
    course.go_to(FIRST)
    course.act("ada", "suspend")
    course.go_to(FIRST + 2 * LENGTH_S)
    course.act("ada", "resume")
    course.deliver()

    assert course.why("ada") == f"it resumes with reservation lab at {course.date(SECOND)}"


def test_a_skipped_lesson_is_left_to_other_work(course):
    course.enrol("ada", "bo")
    course.run("batch", count=2)
    view = skip(course, course.time_in(FIRST))
    assert [*map(course.since_start, view.skipped + view.starts)] == [FIRST, SECOND, THIRD]

    course.go_to(FIRST + 10)
    assert course.states("ada", "batch") == ["queued", "running"]
    course.go_to(SECOND + 10)
    assert course.states("ada", "batch") == ["running", "suspended"]
    skip(course, course.time_in(0))
    course.deliver()
    assert course.states("ada", "batch") == ["suspended", "running"]
    with pytest.raises(Refused, match="would have no occurrence"):
        skip(course, course.time_in(THIRD - SECOND))
    with pytest.raises(Refused, match="no occurrence to come at"):
        skip(course, course.time_in(1000))


def test_jobs_outlive_their_reservation_and_join_the_next_of_its_name(course):
    course.enrol("ada", "bo", "cy")
    course.go_to(FIRST)
    remove(course)
    course.deliver()
    assert course.states("ada", "bo", "cy") == ["suspended", "suspended", "queued"]
    with pytest.raises(NotFound):
        remove(course)

    course.act("bo", "resume")
    course.act("cy", "release")
    course.deliver()
    for job in map(course.job, ("bo", "cy")):
        assert (job.state, job.reservation, job.time_s) == ("running", None, 86400)

    reserve(course, at=0)
    course.deliver()
    assert course.state("ada") == "running"


def test_disk_is_kept_for_the_memory_of_members():
    with Course(disk="400M") as course:
        reserve(course)
        course.enrol("ada", "bo", disk_mib=100)
        course.submit("batch", disk_mib=200, time_s=60)
        course.go_to(FIRST)

        assert course.states("ada", "bo", "batch") == ["running", "queued", "queued"]
        assert "it needs 228 MiB of disk, with its saved memory" in course.why("bo")
        course.go_to(FIRST + LENGTH_S)
        assert course.state("ada") == "suspended"


@pytest.mark.parametrize("policy", POLICIES)
def test_a_job_that_cannot_be_suspended_keeps_out_of_the_seats_and_holds_up_nobody(policy):
    with Course(policy=policy) as course:
        reserve(course)
        course.submit("endless", preemptible=False, time_s=4000)
        course.run("brief", preemptible=False, time_s=300)
        course.submit("between", preemptible=False, time_s=1000)
        course.deliver()
        assert f"in the way of reservation lab at {course.date(FIRST)}" in course.why("endless")
        assert course.since_start(course.shown("endless").estimated_start) == pytest.approx(
            THIRD + LENGTH_S, abs=15
        )
        with pytest.raises(Refused, match="in the way of reservation lab"):
            course.extend("brief", 600)
        with pytest.raises(Refused, match=f"reservation lab at {course.date(SECOND)}.*earliest"):
            course.submit(at=course.time_in(SECOND - 100), time_s=200)

        for at in (310, FIRST + 10):
            course.go_to(at)
        assert course.state("between") == "queued"
        course.go_to(FIRST + LENGTH_S + 15)
        assert course.states("endless", "between") == ["queued", "running"]


def test_a_clash_is_refused_with_its_dates_and_causes():
    with Course() as course:
        course.add_project("other")
        course.run("solid", preemptible=False, time_s=700)
        course.maintain("a", SECOND, SECOND + 10)
        reserve(course, "theirs", project="other", at=THIRD + 300, times=1)

        with pytest.raises(Refused) as refusal:
            reserve(course, times=4)

        assert str(refusal.value) == (
            f"reservation lab is refused: it clashes with job 1, which cannot be suspended, at "
            f"{course.date(FIRST)}; with the maintenance of host a at {course.date(SECOND)}; with "
            f"a standing reservation of project other at {course.date(THIRD)}; --skip leaves a "
            "date out, or ask for fewer seats"
        )
        dates = tuple(map(course.date, (FIRST, SECOND, THIRD)))
        assert len(reserve(course, times=4, skip=dates).starts) == 1
        with pytest.raises(Refused, match=f"other:theirs has seats on it at {course.date(8100)}"):
            course.maintain("a", THIRD, THIRD + 400)


def test_a_clash_on_every_date_of_many_names_the_first():
    with Course() as course:
        reserve(course, times=100)
        with pytest.raises(Refused, match="and 40 more; later dates were not checked; try another"):
            reserve(course, "second", times=100)
        with pytest.raises(Refused, match="lab, which leaves no time to save the VMs in between,"):
            reserve(course, "next", at=FIRST + LENGTH_S)


def test_seats_count_against_the_projects_cap():
    with Course(cpus=8) as course:
        course.add_project("capped", max_cpus=3)
        with pytest.raises(Refused, match="needs 4 vCPUs; the cap of project capped is 3"):
            reserve(course, project="capped", count=4)
        reserve(course, project="capped")
        with pytest.raises(Refused, match=f"the cap of project capped at {course.date(SECOND)};"):
            reserve(course, "more", project="capped", at=SECOND, times=1)
        course.submit("solid", project="capped", cpus=2, preemptible=False)
        course.run("batch", project="capped", cpus=2)
        course.enrol("ada", "bo", project="capped")

        course.go_to(FIRST)

        names = (f"capped:{name}" for name in ("ada", "bo", "batch", "solid"))
        assert course.states(*names) == ["running", "running", "suspended", "queued"]


def test_seats_leave_a_drained_host_and_return_to_their_vms():
    with Course(hosts=2) as course:
        reserve(course)
        course.enrol("ada", "bo")
        for at in (FIRST, FIRST + LENGTH_S):
            course.go_to(at)
        course.drain("a")
        course.deliver()
        assert reservations(course)[0].hosts == {"b": 2}
        course.undrain("a")
        course.deliver()
        assert reservations(course)[0].hosts == {"a": 1, "b": 1}

        course.drain("a")
        course.go_to(SECOND)

        assert [course.running_on(name) for name in ("ada", "bo")] == [["b"], ["b"]]


def test_seats_without_another_host_are_shown_as_lost(course):
    course.enrol("ada")
    course.drain("a")
    course.go_to(FIRST)

    assert reservations(course)[0].usable_seats == 0
    assert "host a is draining" in course.why("ada")
    course.undrain("a")
    course.deliver()
    assert course.state("ada") == "running"


@pytest.mark.parametrize("policy", ["fcfs", "easy"])
def test_estimates_follow_the_lessons(policy):
    with Course(policy=policy) as course:
        reserve(course)
        course.run("batch", count=2)
        course.enrol("ada", "bo")

        def estimates(name):
            view = course.shown(name)
            times = (view.estimated_suspension, view.estimated_start)
            return pytest.approx([time and course.since_start(time) for time in times], abs=15)

        assert estimates("ada") == [None, FIRST]
        assert estimates("batch") == [FIRST - 10, FIRST + LENGTH_S + 10]
        course.go_to(FIRST)
        assert estimates("ada") == [FIRST + LENGTH_S, SECOND]
        for at in (FIRST + LENGTH_S, SECOND + LENGTH_S, THIRD):
            course.go_to(at)
        assert estimates("ada") == [THIRD + LENGTH_S, None]


def test_the_timeline_shows_seats_and_ends_members_with_their_lesson(course):
    course.enrol("ada")
    course.add_project("other")
    course.add_user("eve", "other")

    def bars(user):
        with course.plane.read() as tx:
            (lane,) = timeline(tx, course.callers[user], HostFilter(), THIRD).lanes
        spans = (map(course.since_start, (bar.start, bar.end)) for bar in lane.bars)
        return [(b.kind, b.name, b.vms, *span) for b, span in zip(lane.bars, spans, strict=True)]

    assert bars(ADMIN) == [
        ("standing", "lab", 2, FIRST, FIRST + LENGTH_S),
        ("reservation", "ada", 1, FIRST, FIRST + LENGTH_S),
        ("standing", "lab", 2, SECOND, SECOND + LENGTH_S),
    ]
    assert {name for _, name, *_ in bars("eve")} == {None}


def test_a_job_that_fits_no_seat_is_refused():
    refusals = [
        ({"cpus": 2}, Refused, "it needs 2 vCPUs; a seat of reservation lab has 1"),
        ({"memory_mib": 256}, Refused, "a seat of reservation lab has 128 MiB"),
        ({"count": 3}, Refused, "it needs 3 seats; reservation lab has 2"),
        ({"host": "b"}, Refused, "the hosts of reservation lab do not suit it; they are a"),
        ({"reservation": "lob"}, Refused, "project default has no reservation lob"),
        ({"retries": 1, "keep": False}, Refused, "--reservation books room in advance"),
        ({"now": True}, Invalid, "--now cannot go with --reservation"),
        ({"quota": Quota.PRIVATE}, Invalid, "--quota private cannot go with --reservation"),
        ({"zone": "far"}, Invalid, "--zone cannot go with --reservation"),
    ]
    with Course(hosts=2, cpus=4) as course:
        reserve(course, where="name == a")
        for fields, error, text in refusals:
            with pytest.raises(error, match=text):
                course.submit(**{"reservation": "lab"} | fields)


def test_a_manager_books_within_the_projects_rights_and_a_member_not_at_all():
    with Course() as course:
        terms = {"rights": (Right.AT,), "max_advance_s": 2 * THIRD, "max_reserved_cpu_hours": 1.1}
        course.add_project("class", ttl_s=2000, **terms)
        course.add_project("plain")
        course.add_user("teacher", "class", "plain", role="manager")
        course.add_user("ada", "class")
        for fields, text in [
            ({"project": "plain"}, "project plain has no right to --at"),
            ({"times": 6, "count": 1, "time_s": 60}, "may reserve at most 4h20m ahead"),
            ({"times": 4}, "needs 1.333 reserved vCPU-hours"),
            ({"times": 1, "time_s": 2001}, "at most 33m20s at a time"),
            ({"at": -100}, "is in the past"),
        ]:
            with pytest.raises(Refused, match=text):
                reserve(course, by="teacher", **fields)
        reserve(course, by="teacher")

        with pytest.raises(Refused, match=r"may have 1\.1, and has 1$"):
            course.submit(by="teacher", at=course.time_in(2000), time_s=600)
        with pytest.raises(Refused, match="has a reservation lab already"):
            reserve(course, by="teacher")
        for harm in (
            lambda: reserve(course, "mine", by="ada"),
            lambda: skip(course, course.time_in(FIRST), by="ada"),
            lambda: remove(course, by="ada"),
        ):
            with pytest.raises(Forbidden):
                harm()


def test_a_users_cap_leaves_their_second_seat_to_another():
    with Course() as course:
        course.add_project("class", user_max_jobs=1)
        reserve(course, project="class")
        course.enrol("one", "two", project="class")
        course.go_to(FIRST)

        assert course.states("class:one", "class:two") == ["running", "queued"]
        assert "may run 1 job at once" in course.why("class:two")


def test_a_lost_host_keeps_the_seat_of_the_member_on_it_and_gives_up_the_other():
    with Course(hosts=2, cpus=4) as course:
        reserve(course, count=4)
        course.enrol("ada")
        for at in (FIRST, FIRST + LENGTH_S):
            course.go_to(at)
        (home,) = course.disks_on("ada")
        with course.plane.write() as tx:
            health.set_health(tx, find_host(tx, home), HostState.DOWN, "it is silent")
        course.tick()

        (view,) = reservations(course)
        assert (view.hosts[home], view.usable_seats) == (1, 3)
        assert f"its disk is on host {home}, which is out of reach" in course.why("ada")
        course.go_to(SECOND)
        assert course.running_on("ada") == [home]


@pytest.mark.parametrize("policy", ["easy", "conservative"])
def test_a_wide_job_that_outlasts_every_gap_still_gets_a_booking_between_lessons(policy):
    with Course(policy=policy) as course:
        reserve(course)
        course.enrol("ada", "bo")
        course.run("short", time_s=100)
        course.submit("wide", count=2, time_s=5000)
        course.submit("narrow", time_s=300)
        course.deliver()
        assert course.state("narrow") == "queued"

        course.go_to(110)

        assert course.states("wide", "narrow") == ["running", "queued"]
        course.act("narrow", "destroy")
        course.extend("wide", 3600)
        with course.plane.read() as tx:
            (lane,) = timeline(tx, course.callers[ADMIN], HostFilter(), FIRST).lanes
        wide = next(bar for bar in lane.bars if bar.name == "wide")
        assert FIRST - 20 < course.since_start(wide.suspend_at) < FIRST
