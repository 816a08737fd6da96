"""New jobs are stored in bulk, and the transaction finds them as it would any other."""

from dataclasses import replace

import pytest
from sqlalchemy import event, func, select

from tests.lab.memory_cluster import MemoryCluster
from vmq.control.jobs import submit, workflows
from vmq.model.commands import Command
from vmq.model.jobs import JobSpec
from vmq.model.workflows import Workflow
from vmq.store.tables import Job, Vm

TICK = JobSpec(image="tick")


@pytest.fixture
def cluster():
    with MemoryCluster(1) as cluster:
        yield cluster


def statements_of(cluster, work):
    statements = []

    def note(connection, cursor, statement, *_):
        statements.append(statement)

    event.listen(cluster.plane.database.engine, "before_cursor_execute", note)
    work()
    event.remove(cluster.plane.database.engine, "before_cursor_execute", note)
    return statements


def test_a_query_finds_a_job_of_its_own_transaction_whole(cluster):
    with cluster.plane.write() as tx:
        added = submit.submit(tx, cluster.callers["admin"], JobSpec(image="tick", count=2))
        row = tx.session.get_one(Job, added.id)
        assert (row.revision, row.is_array, row.change) == (1, False, tx.last_change + 1)
        assert [vm.id for vm in row.vms] == [vm.id for vm in added.vms]


def test_a_change_that_would_be_lost_is_refused(cluster):
    with cluster.plane.write() as tx:
        added = submit.submit(tx, cluster.callers["admin"], TICK)
        for row in (added, *added.vms):
            with pytest.raises(AttributeError, match="would not be stored"):
                row.state = "held"


def test_a_savepoint_that_fails_drops_only_its_own_jobs(cluster):
    def submit_and_fail():
        with tx.savepoint():
            submit.submit(tx, cluster.callers["admin"], TICK)
            raise KeyError

    with cluster.plane.write() as tx:
        kept = submit.submit(tx, cluster.callers["admin"], TICK)
        with pytest.raises(KeyError):
            submit_and_fail()
    with cluster.plane.read() as tx:
        assert tx.session.scalars(select(Job.id)).all() == [kept.id]
        assert tx.session.scalar(select(func.count(Vm.id))) == 1


def test_a_workflow_is_answered_with_the_slots_that_its_later_steps_have_moved(cluster):
    whole_host = JobSpec(image="tick", cpus=4, time_s=3600)
    movable = replace(whole_host, deadline=cluster.time_in(36_000))
    alone = cluster.submit_together(movable)[0].result()
    cluster.act(alone.id, "destroy")

    workflow = Workflow(jobs=(movable, replace(whole_host, at=alone.estimated_start)))
    with cluster.plane.write() as tx:
        moved, fixed = workflows.submit_workflow(tx, cluster.callers["admin"], workflow, None)
        assert abs(moved.estimated_start - fixed.estimated_start) >= 3600


def test_a_group_of_submissions_is_one_insert_for_each_table(cluster):
    statements = statements_of(cluster, lambda: cluster.submit_together(*[TICK] * 10))
    tables = [each.split()[2] for each in statements if each.startswith("INSERT")]
    assert sorted(tables) == ["events", "jobs", "vms"]


def test_the_tasks_that_a_pass_lets_in_are_one_insert(cluster):
    cluster.add_image("linux")
    cluster.submit(image="linux", array="1-100", command=Command(argv=("true",)))
    statements = statements_of(cluster, cluster.control.place)
    assert sum(each.startswith("INSERT INTO jobs") for each in statements) == 1
