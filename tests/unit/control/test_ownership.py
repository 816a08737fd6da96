"""Whose jobs are in an isolated project, what they are called, and submitting for others."""

from pathlib import Path

import pytest
from sqlalchemy import event

from tests.lab.memory_cluster import MemoryCluster
from vmq.control.accounts import projects
from vmq.control.core.access import authenticate, find_project
from vmq.control.jobs import activity, listing, member_jobs, submit, workflows
from vmq.control.jobs.lookup import find_vm
from vmq.control.placement import explanations
from vmq.model.errors import Forbidden, Invalid, NotFound, Refused
from vmq.model.jobs import JobSpec
from vmq.model.roles import RULES, Permission
from vmq.model.selectors import Selector
from vmq.model.workflows import Workflow

ROLES = {"ann": "member", "bo": "member", "mae": "manager", "vi": "viewer"}


@pytest.fixture
def cluster():
    with MemoryCluster(settings={"limits": {"queued_per_user": 3}}) as cluster:
        cluster.add_project("course", isolated=True)
        for user, role in ROLES.items():
            cluster.add_user(user, "course", role=role)
        yield cluster


def open_up(cluster):
    with cluster.plane.write() as tx:
        project = find_project(tx, cluster.callers["admin"], "course")
        projects.change(tx, project, {"isolated": False})
        cluster.callers |= {user: authenticate(tx, cluster.tokens[user]) for user in ROLES}


def for_each(cluster, name="lab", key=None, **fields):
    spec = JobSpec(**{"image": "tick", "name": name} | fields)
    return member_jobs.submit_for_each(cluster.plane, cluster.callers["mae"], spec, key)


def owners(jobs):
    return [job.user for job in jobs]


def test_others_can_write_between_the_jobs_of_many_members(cluster, monkeypatch):
    monkeypatch.setattr(member_jobs, "_VMS_AT_ONCE", 3)
    commits = []
    event.listen(cluster.plane.database.engine, "commit", commits.append)
    assert len(for_each(cluster, count=2).submitted) == len(commits) > 1


def test_the_manual_has_the_table_of_roles():
    manual = (Path(__file__).parents[3] / "docs" / "projects.md").read_text()
    heading = "| may | viewer | member, if isolated | member | manager |"
    lines = manual[manual.index(heading) :].partition("\n\n")[0].splitlines()[2:]
    assert [line.lower().strip("| ").split(" | ") for line in lines] == [
        [rule.words.lower(), *(reach.replace("none", "no") for reach in rule[:4]), f"`{name}`"]
        for name, rule in ((each, RULES[each]) for each in Permission)
    ]


def test_a_name_is_each_users_own_even_in_one_commit(cluster):
    first, second = (cluster.submit("web", by=user) for user in ("ann", "bo"))
    assert [cluster.job("web", by=user).id for user in ("ann", "bo")] == [first.id, second.id]
    with pytest.raises(Refused, match="user ann already has a job web"):
        cluster.submit("web", by="ann")
    specs = [JobSpec(image="tick", name="db", user=user) for user in ("ann", "bo")]
    assert owners(job.result() for job in cluster.submit_together(*specs, by="mae")) == [
        "ann",
        "bo",
    ]


@pytest.mark.parametrize("caller", ["mae", "vi", "admin"])
def test_a_members_job_needs_their_name_once_two_have_had_one_like_it(cluster, caller):
    job = cluster.submit("web", by="ann", count=2)
    assert (cluster.job("web", by=caller).id, cluster.vm_id("web-1")) == (job.id, job.vms[1].id)
    cluster.act(cluster.submit("web", by="bo").id, "destroy")
    with pytest.raises(Refused, match="say course:ann~web or course:bo~web"):
        cluster.job("web", by=caller)
    for ref in ("ann~web", "course:ann~web"):
        assert cluster.job(ref, by=caller).id == job.id
    assert cluster.vm_id("ann~web-1") == job.vms[1].id


def test_no_member_can_shadow_a_managers_job_or_vm_or_supply_what_they_await(cluster):
    own = cluster.submit("web", by="mae", count=2)
    cluster.act(own.id, "destroy")
    for name in ("web", "web-1", "data"):
        cluster.submit(name, by="ann")
    assert cluster.job("web", by="mae").id == own.id
    with cluster.plane.read() as tx:
        assert find_vm(tx, cluster.callers["mae"], "web-1").id == own.vms[1].id
    with pytest.raises(NotFound, match="say ann~data"):
        cluster.submit(by="mae", after=("data",))


def test_namesakes_are_told_apart_once_the_project_is_open(cluster):
    for user in ("ann", "bo"):
        cluster.submit("web", by=user)
    open_up(cluster)
    assert owners(cluster.job(ref, by="ann") for ref in ("web", "bo~web")) == ["ann", "bo"]
    with pytest.raises(Refused, match="say course:ann~web or course:bo~web"):
        cluster.job("web", by="mae")


def test_each_users_latest_job_of_a_name_counts_as_the_latest(cluster):
    for user in ("ann", "ann", "bo"):
        cluster.act(cluster.submit("test", by=user).id, "destroy")
    scope = listing.Scope(ended=True, latest=True)
    with cluster.plane.read() as tx:
        found = listing.list_jobs(tx, cluster.callers["mae"], Selector(name="test"), scope)
        assert [job.id for job in found] == [2, 3]


def test_why_gives_a_classmates_job_only_by_its_id_and_size(cluster):
    cluster.run("secret-runs", by="ann", cpus=3)
    cluster.submit("secret-waits", by="ann", cpus=4)
    mine = cluster.submit(by="bo", cpus=4)
    cluster.advance(1)
    with cluster.plane.read() as tx:
        job = next(listing.list_jobs(tx, bo := cluster.callers["bo"], Selector(), listing.Scope()))
        why = explanations.why(tx, bo, job)
    assert why.job == mine.id
    assert "secret" not in repr(why)
    assert all(each.user == "-" for each in why.ahead)


def test_a_job_for_a_member_is_theirs_and_the_event_says_who_asked(cluster):
    job = cluster.submit("web", by="mae", user="ann")
    with cluster.plane.read() as tx:
        first, *_ = activity.list_events(tx, cluster.callers["ann"], None, None, 10)
    assert (job.user, first.user) == ("ann", "mae")
    cluster.act("web", "destroy", by="ann")


@pytest.mark.parametrize(
    ("by", "user", "error"),
    [
        ("ann", "bo", Forbidden),
        ("ann", "nobody", Forbidden),
        ("vi", None, Forbidden),
        ("mae", "vi", NotFound),
        ("mae", "admin", NotFound),
    ],
)
def test_only_a_manager_submits_for_another_and_only_for_a_member(cluster, by, user, error):
    with pytest.raises(error):
        cluster.submit(by=by, user=user)


def test_a_managers_key_does_not_clash_with_the_members(cluster):
    spec = JobSpec(image="tick", user="ann")
    with cluster.plane.write() as tx:
        ids = [submit.submit(tx, cluster.callers[by], spec, "key").id for by in ("ann", "mae") * 2]
    assert ids == [1, 2, 1, 2]


def test_a_step_awaits_its_owners_namesake_and_learns_no_other_name(cluster):
    steps = [
        JobSpec(image="tick", name="test", user="ann", after=("build", "notes")),
        *(JobSpec(image="tick", name="build", user=user) for user in ("bo", "ann")),
        JobSpec(image="tick", name="notes"),
    ]
    with cluster.plane.write() as tx:
        made = workflows.submit_workflow(tx, cluster.callers["mae"], Workflow(tuple(steps)), None)
        _, _, build, notes = (job.id for job in made)
    awaited = [(each.job, each.name) for each in cluster.job("test", by="ann").awaits]
    assert awaited == [(build, "build"), (notes, str(notes))]


def test_each_member_gets_the_job_once_and_a_late_joiner_later(cluster):
    assert owners(for_each(cluster, key="first").submitted) == ["ann", "bo"]
    assert [job.id for job in for_each(cluster, key="first").submitted] == [1, 2]
    cluster.add_user("cy", "course")
    again = for_each(cluster)
    assert (owners(again.submitted), owners(again.existing)) == (["cy"], ["ann", "bo"])
    cluster.deliver()
    assert cluster.job("lab", by="cy").state == "running"


def test_in_an_open_project_each_members_job_has_their_name(cluster):
    open_up(cluster)
    assert [job.name for job in for_each(cluster).submitted] == ["lab-ann", "lab-bo"]
    assert owners(for_each(cluster).existing) == ["ann", "bo"]
    with pytest.raises(Invalid, match="for user ann"):
        for_each(cluster, "x" * 46)


def test_a_member_at_their_limit_holds_up_nobody_else(cluster):
    for _ in range(3):
        cluster.submit(by="ann")
    made = for_each(cluster)
    assert (owners(made.submitted), list(made.refused)) == (["bo"], ["ann"])


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"name": None}, Invalid),
        ({"user": "ann"}, Invalid),
        ({"zone": "far"}, Refused),
        ({"cpus": 100}, Refused),
        ({"image": "typo"}, NotFound),
    ],
)
def test_a_job_that_no_member_can_have_is_one_error(cluster, fields, error):
    with pytest.raises(error):
        for_each(cluster, **fields)
