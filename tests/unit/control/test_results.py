"""A job's result beside its state, and running it again."""

import pytest

from vmq.control.lifecycle.results import LATE_STATUS_S
from vmq.model.commands import Command
from vmq.model.errors import Invalid, Refused
from vmq.model.units import WEEK_S
from vmq.store.tables import Event, Job

WORK = {"image": "linux", "command": Command(argv=("work",), env={"KEY": "secret"}), "time_s": 600}


@pytest.fixture
def cluster(cluster):
    cluster.add_image("linux")
    return cluster


def outcome(cluster, job="job"):
    view = cluster.job(job)
    return view.state, view.result, view.exit_status


def variables(cluster, job):
    with cluster.plane.read() as tx:
        return tx.session.get(Job, job).spec.command.env


@pytest.mark.parametrize(
    ("end", "with_command", "without"),
    [
        (lambda c: c.act("job", "destroy"), ("cancelled", "cancelled"), ("cancelled", "cancelled")),
        (lambda c: c.act("job", "shutdown"), ("done", "cancelled"), ("done", "succeeded")),
        (lambda c: c.advance(700), ("done", "timed_out"), ("done", "timed_out")),
        (lambda c: c.crash("job"), ("failed", "lost"), ("failed", "lost")),
    ],
)
@pytest.mark.parametrize("has_command", [True, False])
def test_each_end_has_its_result(cluster, end, with_command, without, has_command):
    job = cluster.run("job", **(WORK if has_command else {"time_s": 600}))
    assert (job.result, job.first_started_at) == (None, job.started_at)
    end(cluster)
    cluster.deliver()
    assert outcome(cluster)[:2] == (with_command if has_command else without)


@pytest.mark.parametrize(("status", "result"), [(0, "succeeded"), (3, "failed")])
def test_a_command_decides_the_result_and_the_owner_is_told(cluster, status, result):
    cluster.run("job", **WORK)
    cluster.finish("job", status)
    assert outcome(cluster) == ("done", result, status)
    with cluster.plane.read() as tx:
        (told,) = tx.session.query(Event).filter_by(notification="ended")
        assert told.message == ("job job failed with status 3" if status else "job job succeeded")


def test_a_command_that_exits_well_on_being_stopped_has_still_timed_out(cluster):
    job = cluster.run("job", **WORK)
    cluster.clock.now += 601
    for host in cluster.hosts.values():
        host.beat()
    cluster.deliver()
    cluster.tick()
    cluster.report_status(job.vms[0].id, 0)
    cluster.advance(5)
    assert outcome(cluster) == ("done", "timed_out", 0)


def test_a_status_may_come_late_or_never(cluster):
    vm = cluster.run("job", **WORK).vms[0].id
    cluster.power_off("job")
    cluster.deliver()
    assert outcome(cluster) == ("done", None, None)
    cluster.advance(LATE_STATUS_S)
    cluster.give_up_on_statuses()
    assert outcome(cluster) == ("done", "failed", None)
    cluster.report_status(vm, 0)
    assert outcome(cluster) == ("done", "succeeded", 0)


def test_the_first_start_outlasts_a_suspension(cluster):
    first = cluster.run("job").started_at
    for verb in ("suspend", "resume"):
        cluster.act("job", verb)
        cluster.advance(10)
    assert cluster.job("job").started_at > cluster.job("job").first_started_at == first


def test_retries_run_a_job_again_until_they_are_used_up(cluster):
    job = cluster.run("job", retries=2, **WORK)
    for attempt in (2, 3):
        cluster.finish("job", 3)
        now = cluster.job("job")
        assert (now.id, now.state, now.result, now.attempt) == (job.id, "running", None, attempt)
    cluster.finish("job", 4)
    assert outcome(cluster) == ("done", "failed", 4)
    first, second = (cluster.job(each) for each in cluster.job("job").earlier_attempts)
    assert (first.vms[0].id, first.result, first.attempt) == (job.vms[0].id, "failed", 1)
    assert (second.attempt, variables(cluster, second.id)) == (2, {})
    cluster.assert_empty()


def test_a_job_that_is_destroyed_is_not_retried_by_itself(cluster):
    cluster.run("job", retries=2, **WORK)
    cluster.act("job", "destroy")
    cluster.deliver()
    assert outcome(cluster) == ("cancelled", "cancelled", None)


def test_retry_works_with_the_secrets_for_a_week(cluster):
    job = cluster.run("job", **WORK)
    cluster.finish("job", 3)
    cluster.advance(WEEK_S - 60)
    cluster.act("job", "retry")
    cluster.deliver()
    assert (cluster.state("job"), variables(cluster, job.id)) == ("running", {"KEY": "secret"})
    cluster.finish("job", 3)
    cluster.advance(WEEK_S + 1)
    assert variables(cluster, job.id) == {}
    with pytest.raises(Refused, match="can be retried only for 7d"):
        cluster.act("job", "retry")


def test_retry_frees_the_disk_of_the_attempt_that_timed_out(cluster):
    old = cluster.run("job", **WORK).vms[0].id
    cluster.advance(700)
    assert cluster.disks_on(old)
    cluster.act("job", "retry")
    cluster.advance(5)
    assert (cluster.state("job"), cluster.disks_on(old)) == ("running", [])


def test_retry_says_why_it_refuses(cluster):
    def refusal(job, verb="retry"):
        with pytest.raises(Refused) as refused:
            cluster.act(job, verb)
        return str(refused.value)

    first = cluster.run("job", **WORK).id
    assert "it is running" in refusal("job")
    cluster.finish("job", 1)
    cluster.run("job", **WORK)
    assert "already has a job job" in refusal(first)
    cluster.finish("job", 0)
    assert "it succeeded" in refusal("job")
    cluster.act(first, "retry")
    assert "an earlier attempt" in refusal(cluster.job(first).earlier_attempts[0])
    cluster.run("kept", keep=True, **WORK)
    cluster.finish("kept", 1)
    assert "its disk is kept" in refusal("kept")


def test_retries_cannot_keep_a_disk_or_a_booking(cluster):
    with pytest.raises(Invalid, match="cannot --keep"):
        cluster.submit(retries=1, keep=True)
    with pytest.raises(Refused, match="--now books room in advance"):
        cluster.submit(retries=1, now=True)
