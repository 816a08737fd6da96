"""Jobs that await others, alone and as the steps of a workflow."""

import pytest
from sqlalchemy import event

from vmq.control.jobs import submit, workflows
from vmq.model.commands import Command
from vmq.model.errors import Invalid, NotFound, Refused, TooLarge
from vmq.model.jobs import JobSpec
from vmq.model.workflows import Workflow
from vmq.store.tables import Job

WORK = {"image": "linux", "command": Command(argv=("work",)), "time_s": 600}


@pytest.fixture
def cluster(make_cluster):
    cluster = make_cluster(2)
    cluster.add_image("linux")
    return cluster


def submit_steps(cluster, key=None, **steps):
    specs = tuple(JobSpec(name=name, **WORK | fields) for name, fields in steps.items())
    with cluster.plane.write() as tx:
        jobs = workflows.submit_workflow(tx, cluster.callers["admin"], Workflow(specs), key)
        ids = [job.id for job in jobs]
    cluster.deliver()
    return ids


@pytest.mark.parametrize("is_over_already", [False, True])
@pytest.mark.parametrize(
    ("option", "status", "state"),
    [
        ("after", 0, "running"),
        ("after", 3, "queued"),
        ("after_any", 0, "running"),
        ("after_any", 3, "running"),
        ("after_failure", 0, "queued"),
        ("after_failure", 3, "running"),
    ],
)
def test_a_job_starts_only_if_its_condition_is_met(cluster, option, status, state, is_over_already):
    cluster.run("first", **WORK)
    if is_over_already:
        cluster.finish("first", status)
    cluster.submit("second", **{option: ("first",)})
    cluster.deliver()
    if not is_over_already:
        assert cluster.job("second").reason.startswith("it waits for job first to ")
        cluster.finish("first", status)
    second = cluster.job("second")
    assert (second.state, second.awaits[0].is_met) == (state, state == "running")


def test_a_failed_dependency_is_named_and_a_retry_releases_it(cluster):
    submit_steps(cluster, a={}, b={}, last={"after": ("a", "b")})
    assert cluster.job("last").reason == "it waits for job a to succeed, and for 1 more"
    cluster.finish("b", 3)
    assert "job b to succeed, but that failed; `vmq retry b`" in cluster.job("last").reason
    cluster.finish("a")
    cluster.act("b", "retry")
    cluster.deliver()
    assert cluster.job("last").reason == "it waits for job b to succeed"
    cluster.finish("b")
    assert cluster.state("last") == "running"


def test_an_attempt_that_is_retried_by_itself_is_no_failure(cluster):
    submit_steps(cluster, work={"retries": 1}, alarm={"after_failure": ("work",)})
    cluster.finish("work", 3)
    assert cluster.state("alarm") == "queued"
    cluster.finish("work", 3)
    assert cluster.state("alarm") == "running"


def test_tasks_follow_their_counterparts_and_a_last_step_awaits_all(cluster):
    submit_steps(
        cluster,
        gather={"after": ("second",)},
        second={"array": "0-2", "after_each": ("first",)},
        peek={"after": ("first.2",)},
        first={"array": "0,1,2"},
    )
    assert cluster.job("second").waits_for_dependency
    cluster.finish("first.2")
    assert [cluster.state(f"second.{n}") for n in range(3)] == ["queued", "queued", "running"]
    assert (cluster.state("peek"), cluster.job("second").waits_for_dependency) == ("running", False)
    for task, status in (("first.0", 0), ("first.1", 3), ("second.0", 0), ("second.2", 0)):
        cluster.finish(task, status)
    second = cluster.job("second")
    assert "for 1 of its tasks, the counterpart in first did not succeed" in second.reason
    assert second.waits_for_dependency
    cluster.act("first", "retry")
    cluster.deliver()
    for task in ("first.1", "second.1"):
        assert cluster.state("gather") == "queued"
        cluster.finish(task)
    assert cluster.state("gather") == "running"


def test_a_name_means_the_job_that_had_it_at_submission(cluster):
    submit_steps(cluster, first={}, second={"after": ("first",)})
    cluster.finish("first", 3)
    cluster.run("first", **WORK)
    cluster.finish("first")
    assert cluster.state("second") == "queued"


def test_nobody_awaits_a_job_that_they_cannot_see(cluster):
    cluster.add_project("other")
    cluster.add_user("eve", "other")
    job = cluster.submit("secret", array="0-1", **WORK)
    for ref in ("secret", "default:secret", "secret.1", str(job.id), str(job.id + 1)):
        with pytest.raises(NotFound):
            cluster.submit(by="eve", after=(ref,))


def test_a_dry_run_names_the_dependency_and_no_start(cluster):
    cluster.run("first")
    with cluster.plane.read() as tx:
        spec = JobSpec(image="tick", after=("first",))
        answer = submit.dry_run(tx, cluster.callers["admin"], spec)
    assert (answer.reason, answer.estimated_start) == ("it waits for job first to succeed", None)


@pytest.mark.parametrize(
    ("step", "limit"),
    [
        ({"count": 50, "command": None}, "5,000 VMs, not 5,050"),
        ({"after": tuple(f"s{n}" for n in range(50))}, "5,000 dependencies and inputs"),
        ({"array": "1-100000"}, "10,100,000 tasks in arrays that have not ended"),
        ({"now": True}, "100 steps that book room"),
        ({"preemptible": False}, "100 steps that book room"),
    ],
)
def test_a_workflow_that_would_keep_others_from_writing_is_refused(cluster, step, limit):
    with pytest.raises(TooLarge, match=limit):
        submit_steps(cluster, **{f"s{n}": step for n in range(101)})


def test_a_workflow_that_is_sent_twice_is_submitted_once(cluster):
    steps = {"last": {"after": ("first",)}, "first": {"array": "0-1"}}
    assert submit_steps(cluster, "key", **steps) == submit_steps(cluster, "key", **steps) == [4, 1]


@pytest.mark.parametrize(
    ("last", "error", "cause"),
    [
        ({"after": ("b",)}, Invalid, "a cycle: (b awaits c awaits b|c awaits b awaits c)"),
        ({"after": ("c",)}, Invalid, "a cycle: c awaits c"),
        (
            {"after": ("nobody",)},
            NotFound,
            "step c: there is no job 'nobody'.*no step was submitted",
        ),
        ({"cpus": 64}, Refused, "step c: job c is refused"),
        ({"after_each": ("a",)}, Invalid, "--after-each is for arrays"),
        ({"array": "0-5", "after_each": ("a",)}, Refused, "the indices that a has, which are 0-1"),
        ({"zone": "far"}, Refused, "leave out --zone"),
    ],
)
def test_one_wrong_step_leaves_nothing_submitted(cluster, last, error, cause):
    with pytest.raises(error, match=cause):
        submit_steps(cluster, a={"array": "0-1"}, b={"after": ("c",)}, c=last)
    with cluster.plane.read() as tx:
        assert tx.session.query(Job).count() == 0


def test_reconciling_an_array_reads_its_dependencies_once(cluster):
    _, second = submit_steps(
        cluster, first={"array": "0-2"}, second={"array": "0-2", "after_each": ("first",)}
    )
    statements = []
    with cluster.plane.write() as tx:
        event.listen(
            tx.session.connection(),
            "before_cursor_execute",
            lambda *call: statements.append(call[2]),
        )
        tx.changed_jobs.add(tx.session.get_one(Job, second))
    assert sum("FROM dependencies" in each for each in statements) == 1
