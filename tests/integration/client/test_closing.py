"""Closing a project, through the real API."""

import io

import httpx2
import pytest
from sqlalchemy import select

from tests.integration.client.guests import end_command
from tests.lab import disk_requests
from tests.lab.served_cluster import ServedCluster
from vmq.cli.main import run as vmq
from vmq.client import Command, Selector
from vmq.control.closing import jobs as closing_jobs
from vmq.control.lifecycle.results import LATE_STATUS_S
from vmq.model.errors import NotFound, Refused, Unauthenticated
from vmq.model.operations import Verb
from vmq.model.reservations import ReservationSpec
from vmq.model.tick import tick_image
from vmq.model.views.cluster import HostChange, NetworkView
from vmq.model.vms import NetworkKind
from vmq.store.columns import Table
from vmq.store.tables import Cache, Job, Token

COMMAND = Command(argv=("work",), env={"KEY": "a secret"})


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    monkeypatch.setattr("vmq.client.accounts._CLOSING_POLL_S", 0)
    with ServedCluster(tmp_path, 2) as cluster:
        cluster.add_image("debian")
        for project in ("course", "lab"):
            cluster.add_project(project)
        cluster.add_user("ada", "course")
        cluster.add_user("bo", "course", "lab")
        monkeypatch.setenv("VMQ_URL", cluster.url)
        monkeypatch.setenv("VMQ_TOKEN", cluster.tokens["admin"])
        yield cluster


def close(cluster, **options):
    cluster.client().projects.close("course", on_progress=lambda _: cluster.advance(1), **options)
    cluster.advance(1)


def fill(cluster, folder):
    """Give the project one of everything."""
    admin, ada, own = cluster.client(), cluster.client("ada"), {"by": "ada", "image": "debian"}
    cluster.run("failed", command=COMMAND, **own)
    cluster.advance(1)
    end_command(cluster, "failed", 1)
    for name, verb in (("stopped", "shutdown"), ("suspended", "suspend")):
        cluster.run(name, keep=True, **own)
        cluster.act(name, verb)
        cluster.deliver()
    disk_requests.add(cluster, "stopped", "clean")
    cluster.run("gang", count=2, **own)
    cluster.submit("array", array="0-99", command=COMMAND, **own)
    cluster.submit("after", after_any=("gang",), **own)
    cluster.deliver()
    seat = {"count": 1, "cpus": 1, "memory_mib": 128, "time_s": 3600}
    admin.reservations.add(
        ReservationSpec(name="lesson", project="course", at=cluster.time_in(86_400), **seat)
    )
    cluster.submit("member", by="ada", reservation="lesson")
    for name in ("private", "shared"):
        ada.images.upload(name, [tick_image()])
    ada.images.share("shared")
    folder.mkdir()
    (folder / "file").write_text("text")
    ada.datasets.add("set", folder)
    ada.commands.send_folder(folder)
    for name, projects in (("a", ("course",)), ("b", ("course", "lab"))):
        admin.networks.add(NetworkView(name=name, kind=NetworkKind.USER, projects=projects))
        admin.hosts.change(name, HostChange(projects=projects))
    with cluster.plane.write() as tx:
        ref, times = cluster.api_storage.add_image(b"cache"), {"saved_at": 0, "used_at": tx.now}
        tx.session.add(Cache(project="course", key="deps", ref=ref, job_id=1, **times))


def tables_that_name(cluster, project):
    with cluster.plane.read() as tx:
        return {
            table.name
            for table in Table.metadata.tables.values()
            for column in table.columns
            if column.name in ("project", "projects", "confined_to", "roles", "grants")
            for (value,) in tx.query(select(column))
            if project in ([value] if isinstance(value, str) else value or ())
        }


def test_all_goes_but_what_others_use_and_the_record_of_usage(cluster, tmp_path):
    admin, others = cluster.client(), cluster.run("others", by="bo", project="lab")
    fill(cluster, tmp_path / "folder")
    planned = {item.kind: item.names for item in admin.projects.preview_closing("course").items}
    assert {"stopped", "suspended", "gang", "array"} < set(planned.pop("jobs"))
    assert planned == {
        "snapshots": ("clean",),
        "standing reservations": ("lesson",),
        "images": ("private",),
        "shared images": ("shared",),
        "datasets": ("set",),
        "caches": ("deps",),
        "folders": ("of ada",),
        "networks": ("a",),
        "shared networks": ("b",),
        "hosts": ("a",),
        "shared hosts": ("b",),
        "users": ("ada",),
        "members": ("bo",),
    }

    close(cluster)
    assert tables_that_name(cluster, "course") == {"charges"}
    assert [job.id for job in admin.jobs.list()] == [others.id]
    assert cluster.job("after").started_at is None
    assert {user.name: user.projects for user in admin.users.list()} == {
        "admin": ("default",),
        "bo": ("lab",),
    }
    assert {image.name for image in admin.images.list()} == {"debian", "shared", "tick"}
    assert [host.projects for host in admin.hosts.list()] == [(), ("lab",)]
    assert [row.user for row in admin.reports.usage(project="course")] == ["ada"]
    with pytest.raises(Unauthenticated):
        cluster.client("ada").jobs.list()
    with cluster.plane.read() as tx:
        assert "a secret" not in str(tx.query(select(Job.spec)))
    cluster.act("others", "destroy")
    cluster.deliver()
    cluster.assert_empty()


def test_a_later_project_of_the_same_name_inherits_nothing(cluster):
    job = cluster.run(by="ada", image="debian", command=COMMAND).id
    end_command(cluster, str(job), 1)
    with cluster.plane.write() as tx:
        tx.session.scalars(select(Token).filter_by(user="bo")).one().confined_to = ("course",)
    close(cluster, keep_users=True)
    assert cluster.client("ada").projects.list() == []
    with pytest.raises(Unauthenticated):
        cluster.client("bo").projects.list()

    cluster.add_project("course")
    cluster.add_user("cy", "course")
    with pytest.raises(NotFound):
        cluster.client("cy").jobs.get(job)
    assert cluster.client().jobs.get(job).project.startswith("course@")
    with pytest.raises(Refused):
        cluster.act(job, "retry")


def test_an_admin_can_open_the_page_of_one_of_its_jobs(cluster):
    job = cluster.run(by="ada").id
    close(cluster)
    headers = {"Authorization": f"Bearer {cluster.tokens['admin']}"}
    for page in (f"jobs/{job}", f"jobs/{job}/extensions"):
        answer = httpx2.get(f"{cluster.url}/v1/overview/{page}", headers=headers, trust_env=False)
        assert answer.status_code == 200, answer.text


def test_it_goes_on_after_an_interruption_and_takes_what_came_meanwhile(cluster, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(closing_jobs, "_MAX_JOBS", 2)
    for _ in range(5):
        cluster.run(by="ada")
    with pytest.raises(KeyboardInterrupt):
        cluster.client().projects.close("course", on_progress=interrupt)
    cluster.run(project="course")
    close(cluster)
    cluster.assert_empty()
    assert tables_that_name(cluster, "course") == {"charges"}


def test_it_names_a_host_that_is_down_and_ends_once_that_is_fenced(cluster):
    for host in "ab":
        cluster.run(host, by="ada", host=host, keep=True)
    cluster.hosts["b"].cut_power()
    cluster.advance(120, 20)
    with pytest.raises(Refused, match="host b has some of its VMs, and is down"):
        close(cluster)
    assert cluster.state("a") == "cancelled"
    cluster.fence("b")
    close(cluster)
    assert "course" not in [project.name for project in cluster.client().projects.list()]


def test_the_command_says_what_will_go_and_does_nothing_unasked(cluster, monkeypatch, capsys):
    def answer(text):
        monkeypatch.setattr("sys.stdin", typed := io.StringIO(text))
        typed.isatty = lambda: bool(text)
        return vmq(["project", "close", "course"])

    cluster.submit("web", by="ada")
    assert vmq(["project", "close", "course", "--dry-run"]) == 0
    header, jobs, *_ = (" ".join(line.split()) for line in capsys.readouterr().out.splitlines())
    assert (header, jobs) == ("KIND COUNT WILL BE NAMES", "jobs 1 destroyed, with their disks web")
    assert (answer(""), answer("n\n"), cluster.state("web")) == (1, 1, "queued")
    assert "give --yes" in capsys.readouterr().err
    assert (answer("y\n"), cluster.state("web")) == (0, "cancelled")
    assert "closed project course" in capsys.readouterr().out


@pytest.mark.parametrize(
    "destroy",
    [
        lambda cluster: cluster.client().jobs.act("course:work", Verb.DESTROY),
        lambda cluster: cluster.client().jobs.act_on(Selector(project="course"), Verb.DESTROY),
        lambda cluster: cluster.client()._api.post(dict, "/v1/projects/course/closing", {}),
    ],
    ids=["by name", "selected", "closed"],
)
def test_a_job_that_is_destroyed_while_its_status_is_awaited_is_not_retried(cluster, destroy):
    job = cluster.run("work", command=COMMAND, retries=1, by="ada", image="debian")
    cluster.power_off("work")
    cluster.deliver()
    assert (cluster.job(job.id).state, cluster.job(job.id).result) == ("done", None)
    destroy(cluster)
    cluster.advance(LATE_STATUS_S)
    cluster.give_up_on_statuses()
    assert (cluster.job(job.id).attempt, cluster.job(job.id).result) == (1, "failed")
