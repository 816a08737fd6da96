"""The queries behind what a course uses, on each database."""

import httpx2
import pytest

from tests.lab import lessons
from tests.lab.served_cluster import ServedCluster
from tests.lab.ssh_keys import ADA_KEY
from vmq.client import Command
from vmq.control.core.access import authenticate
from vmq.control.sso import identities
from vmq.model.errors import Refused
from vmq.model.jobs import JobSpec
from vmq.model.tick import tick_image
from vmq.model.units import MIB
from vmq.model.views.accounts import MemberChange

SSO = {
    "issuer": "http://127.0.0.1:1",
    "public_url": "http://127.0.0.1:2",
    "client_id": "vmq",
    "email_domains": ["example.edu"],
    "groups": {"staff": {"course": "manager"}},
}
"""The claims are given directly, so neither URL is used."""


def test_a_project_is_limited_and_closed(tmp_path, database_url, monkeypatch):
    monkeypatch.setattr("vmq.client.accounts._CLOSING_POLL_S", 0)
    with ServedCluster(tmp_path, database_url=database_url) as cluster:
        cluster.add_project("course", max_storage_mib=1, user_max_jobs=1, rights=("no-preempt",))
        cluster.add_user("ada", "course")
        admin, ada = cluster.client(), cluster.client("ada")
        ada.images.upload("base", [tick_image()])
        with pytest.raises(Refused, match="storage quota"):
            ada.images.upload("more", [tick_image()])
        assert ada.projects.storage("course").used_bytes == MIB

        cluster.run(by="ada", preemptible=False, time_s=3600)
        cluster.submit(by="ada")
        used = admin.limits.change("course", "ada", max_cpus=1).used
        assert (used.jobs, used.reserved_cpu_hours) == (1, 1)

        admin.projects.close("course", on_progress=lambda _: cluster.deliver())
        assert [project.name for project in admin.projects.list()] == ["default"]
        cluster.assert_empty()


@pytest.fixture
def course(tmp_path, postgres, monkeypatch):
    """On PostgreSQL alone, since each of these features has its own tests on SQLite."""
    monkeypatch.setattr("vmq.client.accounts._CLOSING_POLL_S", 0)
    url = postgres.new_database()
    with ServedCluster(tmp_path, settings={"sso": SSO}, database_url=url) as cluster:
        cluster.add_project("course", isolated=True, rights=("at",), max_storage_mib=10_000)
        cluster.add_image("debian")
        yield cluster


def sign_in(cluster, name):
    claims = {"sub": name, "email": f"{name}@example.edu", "email_verified": True}
    with cluster.plane.write() as tx:
        cluster.tokens[name] = identities.sign_in(tx, claims | {"groups": ["staff"]}).token
        cluster.callers[name] = authenticate(tx, cluster.tokens[name])
    return cluster.client(name)


def test_a_course_is_run_and_closed(course):
    admin, grace = course.client(), sign_in(course, "grace")
    enrolled = grace.projects.enrol("course", [MemberChange(name="ada"), MemberChange(name="bo")])
    course.tokens |= {each.name: each.token for each in enrolled}
    ada = course.client("ada")
    ada.users.add_keys("ada", ADA_KEY)
    lesson = lessons.reserve(course, at=300, time_s=1800, by="grace")
    grace.reservations.skip("lab", lesson.starts[1])
    desk = JobSpec(image="debian", name="desk", reservation="lab", suspend_idle_s=200)
    assert len(grace.jobs.submit_for_each_member(desk).submitted) == 2
    grace.jobs.resize("bo~desk", disk_mib=200)
    course.advance(320, 40)

    for request in (ada.snapshots.add, ada.snapshots.restore):
        operation = request("desk", "first")
        course.deliver()
        assert course.operation(operation.id).state == "succeeded"
    grace.jobs.rebuild("ada~desk")
    course.advance(420, 60)
    assert ada.vms.wake("desk").is_waking
    grace.jobs.submit(JobSpec(image="debian", warm=True, command=Command(argv=("work",))))
    course.deliver()
    assert (len(grace.templates.list()), ada.templates.list()) == (1, [])
    kinds = ada.projects.storage("course").kinds
    assert min(kinds["snapshots"], kinds["templates"]) > 0
    assert ada.users.remove_key("ada", ada.users.keys("ada")[0].id).booted_vms == 1
    assert [each.jobs for each in ada.reservations.list()] == [2]

    edges = [("edge", course.time_in(span_s).isoformat()) for span_s in (-3600, 0)]
    pages = ("jobs?match=de%00&ended=1", "jobs/1", "jobs/1/extensions", "queue", "choices/course")
    for page in (*(f"overview/{page}" for page in pages), "timeline", "events", "stats"):
        get(course, "ada", page)
    assert [row["name"] for row in get(course, "ada", "overview/usage", edges)] == ["course"]

    grace.projects.remove_member("course", "bo")
    assert [each.user for each in admin.users.links()] == ["grace"]
    admin.projects.close("course", on_progress=lambda _: course.advance(1))
    assert [user.name for user in admin.users.list()] == ["admin", "bo"]
    course.advance(1)
    course.assert_empty()


def get(cluster, user, page, query=None):
    headers = {"Authorization": f"Bearer {cluster.tokens[user]}"}
    answer = httpx2.get(f"{cluster.url}/v1/{page}", params=query, headers=headers, trust_env=False)
    assert answer.status_code == 200, answer.text
    return answer.json()
