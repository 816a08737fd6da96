"""Users' limits: who sets and sees them, and reserved time."""

import json

import pytest

from tests.lab.served_cluster import ServedCluster
from vmq.cli.main import run as vmq
from vmq.client import JobSpec
from vmq.model.errors import Forbidden, Invalid, NotFound, Refused
from vmq.model.projects import Right
from vmq.model.reservations import ReservationSpec
from vmq.model.units import DAY_S, HOUR_S
from vmq.model.views.accounts import UserChange


@pytest.fixture
def cluster(tmp_path):
    with ServedCluster(tmp_path) as cluster:
        terms = {"isolated": True, "ttl_s": 120 * DAY_S, "rights": tuple(Right), "max_cpus": 3}
        cluster.add_project("course", user_max_cpus=1, **terms)
        cluster.add_user("teacher", "course", role="manager")
        for user in ("ada", "bo"):
            cluster.add_user(user, "course")
        yield cluster


@pytest.fixture
def command(cluster, monkeypatch, capsys):
    def run(user, line, status=0):
        monkeypatch.setenv("VMQ_URL", cluster.url)
        monkeypatch.setenv("VMQ_TOKEN", cluster.tokens[user])
        assert vmq(line.split()) == status
        return "".join(capsys.readouterr())

    return run


def test_a_manager_raises_one_members_limit_but_not_past_the_projects_cap(cluster, command):
    cluster.run("first", by="ada", time_s=HOUR_S)
    second = cluster.submit("second", by="ada", time_s=HOUR_S).id
    cluster.deliver()
    ada, reason = cluster.client("ada"), "the cap of user ada in project course is 1, with 1 in use"
    why = ada.jobs.why(second)
    assert reason in why.reason
    assert why.estimated_start >= cluster.time_in(HOUR_S)
    assert reason in ada.jobs.dry_run(JobSpec(image="tick")).reason

    command("teacher", "limit set ada --project course --max-cpus none --max-jobs 5")
    cluster.deliver()
    assert cluster.state(second) == "running"
    with pytest.raises(Refused, match="the cap of project course is 3"):
        cluster.submit(by="ada", count=4)
    with pytest.raises(Forbidden):
        cluster.client("teacher").projects.change("course", max_cpus=100)

    assert "what runs goes on" in command("teacher", "limit set ada --project course --max-jobs 1")
    command("teacher", "limit reset ada")
    cluster.advance(1)
    assert cluster.state(second) == "running"
    assert "2 of 1" in command("ada", "limit list")


def test_members_see_only_their_own_limits_and_set_none(cluster, command):
    cluster.run(by="ada", time_s=2 * HOUR_S, preemptible=False)
    (row,) = json.loads(command("ada", "limit list --json"))
    assert (row["user"], row["limits"]["max_cpus"], row["own"]) == ("ada", 1, [])
    used = {"cpus": 1, "memory_mib": 128, "jobs": 1, "devices": {}, "reserved_cpu_hours": 2}
    assert row["used"] == used
    everyone = cluster.client("teacher").limits.list("course")
    assert [row.user for row in everyone] == ["ada", "bo", "teacher"]
    assert "ask one of its" in command("ada", "limit set ada --project course --max-cpus 9", 1)
    assert "ask one of its" in command("ada", "limit reset bo --project course", 1)


def test_bad_limits_are_refused(cluster):
    limits = cluster.client("teacher").limits
    nan = {"max_reserved_cpu_hours": float("nan")}
    for bad in ({"max_cpus": -1}, {"max_cpus": "1"}, {"cpus": 1}, {"devices": {"a b": 1}}, nan):
        with pytest.raises(Invalid):
            limits.change("course", "ada", **bad)
    for user in ("nobody", "admin"):
        with pytest.raises(NotFound, match="has no member"):
            limits.change("course", user, max_cpus=1)
    assert not any(row.own for row in limits.list("course"))


def test_a_users_own_limits_go_when_they_do(cluster):
    admin = cluster.client()
    for user in ("ada", "bo"):
        admin.limits.change("course", user, max_cpus=3)
    admin.users.remove("ada")
    admin.users.change("bo", UserChange(projects=("default",)))
    assert [row.user for row in admin.limits.list("course")] == ["teacher"]


def test_a_member_cannot_reserve_for_a_term_by_any_way(cluster):
    too_much = pytest.raises(Refused, match="user ada may have 24 in project course")
    tomorrow, late = cluster.time_in(DAY_S), cluster.time_in(200 * DAY_S)
    for way in ({"at": tomorrow}, {"now": True}, {"deadline": late}, {"preemptible": False}):
        with too_much:
            cluster.submit(by="ada", **way)  # for the project's TTL of 120 days
    with pytest.raises(Refused, match="cannot go with --retries"):
        cluster.submit(by="ada", preemptible=False, retries=100, time_s=HOUR_S)

    held = cluster.submit(by="ada", preemptible=False, time_s=20 * HOUR_S).id
    with too_much:
        cluster.extend(held, 5 * HOUR_S, by="ada")
    cluster.act(held, "hold", by="ada")
    cluster.submit(by="ada", at=tomorrow, time_s=20 * HOUR_S)
    with too_much:
        cluster.act(held, "release", by="ada")
    with too_much:
        cluster.submit(by="ada", at=cluster.time_in(3 * DAY_S), time_s=5 * HOUR_S)

    cluster.submit(by="bo", at=tomorrow, time_s=24 * HOUR_S)
    cluster.submit(by="teacher", at=tomorrow, time_s=100 * HOUR_S)
    cluster.client("teacher").limits.change("course", "ada", max_reserved_cpu_hours=40)
    cluster.act(held, "release", by="ada")


def test_caps_hold_in_a_standing_reservation_whose_seats_count_against_nobody(cluster):
    seats = {"count": 3, "cpus": 1, "memory_mib": 128, "time_s": 30 * HOUR_S}
    lesson = ReservationSpec(name="lesson", project="course", at=cluster.time_in(600), **seats)
    cluster.client("teacher").reservations.add(lesson)
    own = cluster.run(by="ada").id
    ids = [cluster.submit(by=user, reservation="lesson").id for user in ("ada", "ada", "bo")]
    cluster.advance(700)
    assert [*map(cluster.state, (own, *ids))] == ["suspended", "running", "queued", "running"]
    assert "the cap of user ada" in cluster.client("ada").jobs.why(ids[1]).reason


def test_a_waiting_job_cannot_be_extended_past_its_projects_reserved_hours(cluster):
    cluster.add_project("lab", rights=tuple(Right), max_reserved_cpu_hours=2)
    job = cluster.submit(project="lab", preemptible=False, time_s=HOUR_S)
    with pytest.raises(Refused, match="project lab may have 2"):
        cluster.extend(job.id, 2 * HOUR_S)


def test_only_becoming_isolated_limits_reserved_time_unasked(cluster, command):
    def hours(**terms):
        return cluster.client().projects.change("lab", **terms).user_max_reserved_cpu_hours

    added = command("admin", "project add lab --user-max-cpus 2 --user-max-memory 4G --json")
    assert json.loads(added)["user_max_memory_mib"] == 4096
    assert hours(share=2) is None
    assert hours(isolated=True) == 24
    assert hours(user_max_reserved_cpu_hours=None) is None
    assert hours(isolated=True) is None
    added = command("admin", "project add b --isolated --user-max-reserved-cpu-hours none --json")
    assert json.loads(added)["user_max_reserved_cpu_hours"] is None
