"""The life of a job that was handed to a zone."""

import pytest

from tests.lab.ssh_keys import ADA_KEY, BO_KEY
from vmq.client import Command, JobSpec, Verb
from vmq.client.jobs import Jobs
from vmq.federation import handover
from vmq.model.commands import STDOUT
from vmq.model.errors import Forbidden, NotFound, Refused, Unreachable
from vmq.store.tables import Event, Job


@pytest.fixture
def lose_replies(monkeypatch):
    """Until it is undone, a zone takes each job, but its parent never hears so."""
    submit = Jobs.submit

    def submit_and_lose_reply(self, spec, **options):
        job = submit(self, spec, **options)
        if spec.via:
            raise Unreachable("the reply was lost")
        return job

    monkeypatch.setattr(Jobs, "submit", submit_and_lose_reply)
    return monkeypatch


def only_job(cluster):
    (job,) = cluster.admin.jobs.list(ended=True)
    return job


def test_a_delegated_job_is_shown_and_acted_on_as_if_it_were_here(east, parent):
    east.add_host("b")
    job = parent.send("web", count=2, host="a", time_s=600)
    parent.sync(east)
    shown, theirs = only_job(parent), only_job(east)
    assert (shown.state, shown.zone, parent.host("a").booked.cpus) == ("running", "east", 0)
    assert [(vm.name, vm.host) for vm in shown.vms] == [("web-0", "east/a"), ("web-1", "east/a")]
    east.print_to_console(theirs.vms[1].id, b"hello")
    assert b"".join(parent.admin.vms.logs("web-1")) == b"hello"
    assert parent.admin.jobs.extend("web", 60).time_s == only_job(east).time_s == 660
    assert parent.admin.jobs.set_priority("web", -3).priority == -3

    migration = parent.admin.vms.migrate("web-0", to="east/b")
    east.deliver()
    done = parent.admin.operations.wait(migration.id)
    assert (done.job, done.vm, done.target) == (job.id, "web-0", "east/b")
    for verb, state in (("suspend", "suspended"), ("destroy", "cancelled")):
        ticket = parent.admin.jobs.act("web", Verb(verb))
        east.deliver()
        parent.admin.operations.wait(ticket.operations[0].id)
        assert only_job(parent).state == state
    east.assert_empty()


def test_the_zone_says_why_a_job_waits_or_is_refused(east, parent):
    east.run(cpus=2)
    parent.send("web")
    assert parent.admin.jobs.why("web").reason.startswith("in zone east, it needs 1 vCPU")
    assert parent.admin.jobs.get("web").estimated_start is not None
    with pytest.raises(Refused, match="zone east: cannot pause job web: it is queued"):
        parent.admin.jobs.act("web", Verb.PAUSE)
    with pytest.raises(Refused, match=r"zone east: .* the largest host has 2"):
        parent.send(cpus=3)


def test_projects_and_rights_are_those_of_the_parent(east, parent):
    parent.add_project("other")
    parent.add_user("eve", "other")
    parent.send("web")
    east.deliver()
    (operation,) = parent.admin.jobs.act("web", Verb.PAUSE).operations
    eve = parent.client("eve")
    for attempt in (
        lambda: eve.jobs.act("web", Verb.DESTROY),
        lambda: eve.vms.read("web"),
        lambda: eve.operations.get(operation.id),
    ):
        with pytest.raises(NotFound):
            attempt()
    east.admin.projects.change("default", rights=["now"])
    with pytest.raises(Refused, match="project other has no right to --now"):
        parent.send(by="eve", now=True)
    with pytest.raises(Forbidden):
        eve.jobs.set_priority(parent.send(by="eve").id, 5)


def test_a_lost_reply_makes_no_second_job(east, parent, lose_replies):
    spec = JobSpec(image="tick", zone="east")
    job = parent.admin.jobs.submit(spec, idempotency_key="once")
    assert "being handed" in job.reason
    assert parent.admin.jobs.submit(spec, idempotency_key="once").id == job.id
    parent.sync(east, polls=2)
    lose_replies.undo()
    parent.sync(east)
    assert only_job(parent).state == only_job(east).state == "running"


@pytest.mark.parametrize(("ttl_s", "state"), [(86400, "running"), (60, "failed")])
def test_a_hand_over_that_a_crash_cut_short_is_retried(east, parent, monkeypatch, ttl_s, state):
    with monkeypatch.context() as crash:
        crash.setattr(handover, "run", lambda *_: None)
        parent.send("web")
    east.admin.projects.change("default", ttl_s=ttl_s)
    parent.clock.now += 20
    parent.sync(east)
    job = only_job(parent)
    assert job.state == state
    assert state == "running" or "zone east: a shared job" in job.reason


def test_a_job_follows_a_zone_that_was_restored_from_a_backup(east, parent):
    parent.send("web")
    parent.sync(east)
    east.act(only_job(east).id, "pause")
    east.deliver()
    with east.plane.write() as tx:
        tx.session.query(Job).one().revision = 0
    parent.sync()
    assert parent.state("web") == "paused"


def test_a_job_destroyed_before_the_zone_answers_leaves_nothing(east, parent, lose_replies):
    parent.send("web")
    with pytest.raises(Refused, match="destroyed once it does"):
        parent.admin.jobs.act("web", Verb.DESTROY)
    lose_replies.undo()
    parent.sync(east, polls=2)
    assert only_job(parent).state == only_job(east).state == "cancelled"


@pytest.mark.parametrize("outcome", ["running", "cancelled"])
def test_a_job_is_unknown_while_the_zone_is_offline(east, parent, outcome):
    parent.send("web")
    parent.sync(east)
    east.stop_api()
    parent.sync(polls=3)
    job = parent.admin.jobs.get("web")
    assert (job.state, job.vms[0].state) == ("unknown", "unknown")
    assert parent.admin.jobs.why("web").reason == "zone east is offline"
    with pytest.raises(Refused, match="zone east"):
        parent.admin.jobs.act("web", Verb.DESTROY if outcome == "cancelled" else Verb.PAUSE)
    east.start_api()
    parent.sync(east, polls=2)
    assert only_job(parent).state == only_job(east).state == outcome


def test_a_cap_counts_jobs_here_and_in_zones_together(east, parent):
    parent.add_project("small", max_cpus=1)
    with pytest.raises(Refused, match="cap of project small is 1"):
        parent.send(project="small", cpus=2)
    parent.send("first", project="small")
    parent.send("second", project="small")
    parent.submit("local", project="small")
    parent.sync(east, polls=2)
    assert only_job(east).state == "running"
    for name in ("second", "local"):
        assert "cap of project small is 1, with 1 in use" in parent.admin.jobs.why(name).reason
    parent.admin.jobs.act("local", Verb.DESTROY)

    parent.admin.jobs.act("first", Verb.SUSPEND)
    parent.sync(east, polls=2)
    assert (parent.state("first"), parent.state("second")) == ("suspended", "running")
    with pytest.raises(Refused, match="cap of project small"):
        parent.admin.jobs.act("first", Verb.RESUME)
    parent.admin.jobs.act("second", Verb.DESTROY)
    parent.sync(east)
    parent.admin.jobs.act("first", Verb.RESUME)
    parent.sync(east)
    assert parent.state("first") == "running"


def test_a_users_caps_count_jobs_in_zones_and_hold_up_no_other_user(east, parent):
    parent.add_project("course", user_max_jobs=1, user_max_cpus=1)
    for user in ("ada", "bo"):
        parent.add_user(user, "course")
    with pytest.raises(Refused, match="cap of user ada in project course is 1"):
        parent.send(by="ada", cpus=2)
    for name, user in (("first", "ada"), ("second", "ada"), ("other", "bo")):
        parent.send(name, by=user)
    parent.submit("local", by="ada")
    parent.sync(east, polls=2)
    assert (parent.state("first"), parent.state("other")) == ("running", "running")
    for name in ("second", "local"):
        assert "cap of user ada in project course is 1" in parent.admin.jobs.why(name).reason
    assert [row.used.jobs for row in parent.admin.limits.list("course")] == [1, 1]


def test_closing_a_project_destroys_its_jobs_in_zones_once_they_answer(east, parent):
    def close():
        parent.admin.projects.close("course", on_progress=lambda _: parent.sync(east))

    parent.add_project("course")
    east.add_image("theirs")
    parent.sync(east)
    parent.send(project="course", image="theirs")
    parent.sync(east, polls=2)
    assert parent.admin.projects.storage("course").used_bytes == 0
    east.stop_api()
    parent.sync(polls=3)
    with pytest.raises(Refused, match="zone east has some of its jobs"):
        close()
    east.start_api()
    parent.sync(east)
    close()
    assert only_job(east).state == "cancelled"


@pytest.mark.parametrize("is_seen_running", [True, False])
def test_a_jobs_time_is_charged_here_even_if_no_poll_saw_it_run(east, parent, is_seen_running):
    parent.send("web", cpus=2)
    east.deliver()
    if is_seen_running:
        parent.sync()
    east.advance(1800, step_s=900)
    parent.advance(1800, step_s=900)
    if is_seen_running:
        assert parent.admin.reports.usage()[0].cpu_hours == pytest.approx(1, rel=0.01)
        assert parent.admin.reports.shares()[0].cpu_hours == pytest.approx(1, rel=0.01)
    east.power_off(only_job(east).id)
    east.advance(1)
    parent.sync(polls=2)
    parent.advance(1800, step_s=900)
    assert parent.state("web") == "done"
    assert parent.admin.reports.usage()[0].cpu_hours == pytest.approx(1, rel=0.01)
    assert parent.admin.reports.shares()[0].cpu_hours == pytest.approx(1, rel=0.01)


def test_a_job_that_timed_out_can_be_started_again(east, parent):
    parent.send("web", time_s=60)
    east.deliver()
    east.advance(200)
    parent.sync()
    assert parent.job("web").disk_expires_at is not None
    parent.admin.jobs.act("web", Verb.START)
    parent.sync(east)
    assert (parent.state("web"), parent.job("web").ended_at) == ("running", None)


def test_a_command_is_followed_while_its_zone_is_offline(east, parent):
    def play_zone(job):
        states.append(job.state)
        if states == ["running"]:
            east.stop_api()
            parent.sync(polls=3)
        elif job.state == "unknown":
            east.start_api()
            east.print_to_console(only_job(east).id, b"built", STDOUT)
            east.finish(only_job(east).id)
            parent.sync(east, polls=2)

    east.add_image("debian")
    parent.send("build", image="debian", command=Command(argv=("make",)))
    east.advance(2)
    parent.sync(east)
    states, output = [], []
    parent.admin.commands.follow("build", lambda _, data: output.append(data), play_zone)
    assert (states, output) == (["running", "unknown", "done"], [b"built"])


def test_secrets_go_here_when_the_job_ends_and_in_the_zone_with_its_disk(east, parent):
    def has_secret(site):
        with site.plane.read() as tx:
            return "a secret" in str(list(tx.session.connection().connection.iterdump()))

    east.add_image("debian")
    parent.send("build", image="debian", command=Command(argv=("make",), env={"A": "a secret"}))
    parent.sync(east)
    east.crash(only_job(east).id)
    parent.sync(east)
    assert (parent.state("build"), has_secret(parent), has_secret(east)) == ("failed", False, True)

    parent.admin.jobs.act("build", Verb.START)
    parent.sync(east)
    assert east.broker.sent[-1].vm.command.env == {"A": "a secret"}
    parent.admin.jobs.act("build", Verb.DESTROY)
    parent.sync(east)
    assert not has_secret(east)


def test_the_owner_is_told_here_that_a_host_of_the_zone_has_paused_the_guest(east, parent):
    parent.send("web")
    parent.sync(east)
    host = east.hosts["a"]
    host.volume.size_bytes = 0
    host.hypervisor.write(only_job(east).vms[0].id, b"more")
    parent.sync(east)
    assert "is full" in only_job(parent).reason
    host.volume.size_bytes = 2**30
    host.beat()
    parent.sync(east)
    assert (only_job(parent).state, only_job(parent).reason) == ("running", None)
    with parent.plane.read() as tx:
        told = [event.notification for event in tx.session.query(Event).order_by(Event.id)]
    assert list(filter(None, told)) == ["started", "paused", "unpaused"]


def test_a_job_takes_the_keys_that_its_owner_had_when_it_was_first_sent(east, parent, lose_replies):
    east.add_image("debian")
    parent.admin.users.add_keys("admin", ADA_KEY)
    parent.send("web", image="debian")
    lose_replies.undo()
    assert parent.admin.users.add_keys("admin", BO_KEY).booted_vms == 1
    parent.sync(east, polls=3)
    assert only_job(parent).state == "running"
    with east.plane.read() as tx:
        assert tx.session.get(Job, only_job(east).id).spec.ssh_keys == (ADA_KEY,)


def test_jobs_in_a_zone_are_each_members_own(east, parent):
    parent.add_project("course", isolated=True)
    for user, role in (("ann", "member"), ("bo", "member"), ("mae", "manager"), ("vi", "viewer")):
        parent.add_user(user, "course", role=role)
    east.run(cpus=2)
    first = parent.send("secret", by="mae", user="ann")
    second = parent.send("secret", by="bo")
    parent.sync(east)
    bo = parent.client("bo").jobs
    assert (first.user, [job.id for job in bo.list()]) == ("ann", [second.id])
    assert "secret" not in repr(bo.why("secret").ahead)
    with pytest.raises(NotFound):
        bo.act(first.id, Verb.DESTROY)
    with pytest.raises(Forbidden):
        parent.client("vi").jobs.act(first.id, Verb.DESTROY)
    assert [job.state for job in east.admin.jobs.list()] == ["running", "queued", "queued"]
