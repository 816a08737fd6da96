"""A verb on more jobs than one transaction takes, on both databases."""

from collections import defaultdict
from dataclasses import replace

import pytest
from sqlalchemy import func, select

from tests.fakes.faults import Killed
from tests.lab.memory_cluster import ADMIN, MemoryCluster
from vmq.control.jobs import bulk_verbs, selection, selection_steps, verbs, views
from vmq.control.jobs.lookup import find_job
from vmq.control.placement import explanations
from vmq.control.runtime.task_monitor import TaskFailed
from vmq.model.commands import Command
from vmq.model.errors import Refused, Unreachable
from vmq.model.operations import Verb
from vmq.model.selectors import Selector
from vmq.model.states import State
from vmq.store.tables import Array, Booking, Charge, Dependency, Event, Job, Selection, Usage, Vm

SWEEP = Selector(name="sweep-*")
WORK = {
    "image": "debian",
    "command": Command(argv=("work",), env={"PASSWORD": "a secret"}),
    "user_data": "#cloud-config",
}
_COUNTERS = {"revision", "change", "changed_at"}


@pytest.fixture(autouse=True)
def short_steps(monkeypatch):
    monkeypatch.setattr(bulk_verbs, "MAX_COST", 4)


@pytest.fixture
def cluster():
    with MemoryCluster(cpus=2) as cluster:
        yield cluster


def submit_sweep(cluster, count=12, **fields):
    for number in range(count):
        cluster.submit(f"sweep-{number}", **fields)
    cluster.deliver()


def act(cluster, verb, selector=SWEEP, *, by=ADMIN, between=lambda: None):
    """`between` is called after each step's commit."""
    plane = replace(cluster.plane, announce=lambda _: between())
    return selection_steps.act(plane, cluster.callers[by], selector, Verb(verb))[0]


def die():
    raise Killed


def rows(cluster, query):
    with cluster.plane.read() as tx:
        return tx.query(query)


def states(cluster):
    return dict(rows(cluster, select(Job.state, func.count()).group_by(Job.state)))


def ever_started(cluster):
    started = select(Job.name).where(Job.first_started_at.is_not(None)).order_by(Job.id)
    return [name for (name,) in rows(cluster, started)]


def add_jobs_of_every_kind(cluster):
    cluster.add_image("debian")
    cluster.run("sweep-suspended")
    cluster.act("sweep-suspended", "suspend")
    cluster.run("sweep-running", time_s=600, **WORK)
    cluster.advance(60)
    cluster.submit("sweep-tasks", array="1-5", time_s=600, **WORK)
    cluster.deliver()
    for number in range(6):
        cluster.submit(f"sweep-{number}", time_s=60 + number, **(WORK if number % 2 else {}))
    cluster.submit("sweep-gang", count=2)
    cluster.submit("sweep-booked", at=cluster.time_in(7200), time_s=60)
    cluster.submit("sweep-firm", preemptible=False, time_s=60)
    cluster.submit("sweep-held")
    cluster.act("sweep-held", "hold")
    cluster.submit("sweep-after", after_any=("sweep-1",), **WORK)
    cluster.submit("sweep-each", array="1-5", after_each=("sweep-tasks",), **WORK)
    cluster.submit("sweep-last")
    cluster.submit("needs-success", after=("sweep-3",))
    cluster.submit("needs-an-end", after_any=("sweep-after",))
    cluster.deliver()


def everything(cluster):
    """All that is stored of the jobs. Only the events of one job have an order."""
    found = {}
    for table in (Job, Vm, Booking, Array, Dependency, Usage):
        columns = [each for each in table.__table__.columns if each.key not in _COUNTERS]
        found[table] = rows(cluster, select(*columns).order_by(*table.__table__.primary_key))
    for table in (Event, Charge):
        found[table] = defaultdict(list)
        columns = [each for each in table.__table__.columns if each.key != "id"]
        for row in rows(cluster, select(*columns).order_by(table.id)):
            found[table][row.job_id].append(row)
    return found


@pytest.mark.parametrize("asked", [("destroy",), ("hold", "release")])
def test_all_comes_out_as_for_one_job_at_a_time(database_url, asked):
    settings = {"hooks": {"notify": [{"command": ["true"]}]}}
    with (
        MemoryCluster(cpus=2, settings=settings, database_url=database_url) as together,
        MemoryCluster(cpus=2, settings=settings) as singly,
    ):
        for cluster in (together, singly):
            add_jobs_of_every_kind(cluster)
        for verb in asked:
            answer, done, refused = act(together, verb), [], []
            selected = select(Job.id).where(Job.name.like("sweep-%"), Job.was_submitted)
            for (job,) in rows(singly, selected.order_by(Job.id)):
                try:
                    singly.act(job, verb)
                    done.append(job)
                except Refused as error:
                    refused.append(str(error))
            assert [ticket.job.id for ticket in answer.tickets] == done
            assert [refusal.error for refusal in answer.refusals] == refused
            assert [ticket.job.state for ticket in answer.tickets] == [*map(singly.state, done)]
            assert everything(together) == everything(singly)
        for cluster in (together, singly):
            cluster.deliver()
        assert everything(together) == everything(singly)
        assert rows(together, select(Selection.id)) == []


@pytest.mark.parametrize(("verb", "state"), [("destroy", "cancelled"), ("hold", "held")])
def test_between_the_steps_others_go_on_and_none_of_the_selected_starts(cluster, verb, state):
    cluster.add_image("debian")
    for name in ("first", "second"):
        cluster.run(name)
    submit_sweep(cluster)
    cluster.submit("sweep-tasks", array="1-5", **WORK)
    seen = []

    def between():
        if not seen:
            for name in ("first", "second"):
                cluster.act(name, "destroy")
            cluster.submit("other")
        cluster.deliver()
        seen.append(cluster.state("other"))

    act(cluster, verb, between=between)
    cluster.advance(5)
    assert seen == ["running"] * 4
    assert ever_started(cluster) == ["first", "second", "other"]
    assert {cluster.state(f"sweep-{each}") for each in (*range(12), "tasks")} == {state}


def test_the_cluster_finishes_a_request_whose_process_died(database_url):
    with MemoryCluster(cpus=2, database_url=database_url) as cluster:
        cluster.add_project("lab", isolated=True)
        cluster.add_user("ada", "lab", role="manager")
        submit_sweep(cluster, by="ada")
        with pytest.raises(Killed):
            act(cluster, "destroy", by="ada", between=die)
        cluster.advance(selection_steps.ABANDONED_S - 2)
        assert states(cluster) == {"cancelled": 1, "running": 1, "queued": 10}
        with cluster.plane.read() as tx:
            ada = cluster.callers["ada"]
            job, queue = find_job(tx, ada, "sweep-5"), explanations.queue(tx, ada, 100)
            assert [row.name for row in queue] == [f"sweep-{n}" for n in range(2, 12)]
            for shown in (*queue, explanations.why(tx, ada, job), views.current_view(tx, job)):
                assert ("being destroyed" in shown.reason, shown.estimated_start) == (True, None)
        cluster.advance(3)
        assert (states(cluster), ever_started(cluster)) == (
            {"cancelled": 12},
            ["sweep-0", "sweep-1"],
        )
        assert cluster.job(job.id).reason == "it was destroyed by ada"
        assert rows(cluster, select(Selection.id)) == []


def test_a_request_that_was_taken_for_dead_does_nothing_twice(cluster):
    submit_sweep(cluster)
    with pytest.raises(Unreachable, match="carries it out by itself"):
        act(cluster, "destroy", between=lambda: cluster.advance(selection_steps.ABANDONED_S))
    assert states(cluster) == {"cancelled": 12}


def test_a_request_that_keeps_failing_is_given_up_and_its_jobs_may_start(cluster, monkeypatch):
    submit_sweep(cluster)
    with pytest.raises(Killed):
        act(cluster, "destroy", between=die)
    with monkeypatch.context() as patch:
        patch.setattr(verbs, "act", lambda *_: 1 / 0)
        with pytest.raises(TaskFailed):
            cluster.advance(selection_steps.ABANDONED_S)
    cluster.advance(2)
    assert cluster.state("sweep-2") == "running"
    assert any("failed midway" in message for message in cluster.events())


def test_a_job_that_will_refuse_is_not_kept_from_starting(cluster):
    cluster.add_user("eve", "default", role="viewer")
    cluster.run("first", cpus=2)
    submit_sweep(cluster)
    cluster.submit("sweep-booked", at=cluster.time_in(5), time_s=60)
    with pytest.raises(Killed):
        act(cluster, "hold", between=die)
    cluster.advance(6)
    assert cluster.state("sweep-booked") == "running"

    cluster.advance(selection_steps.ABANDONED_S)
    with cluster.plane.read() as tx:
        eve = cluster.callers["eve"]
        found = selection.find(tx, eve, SWEEP, Verb.DESTROY)
        assert list(selection.not_to_start(tx, eve, found, Verb.DESTROY)) == []
    assert len(act(cluster, "destroy", by="eve").refusals) == 13


def test_a_job_that_has_left_the_selected_state_by_its_turn_is_spared(cluster):
    submit_sweep(cluster)
    late = iter([lambda: cluster.act("sweep-11", "hold")])
    queued = replace(SWEEP, state=State.QUEUED)
    answer = act(cluster, "destroy", queued, between=lambda: next(late, int)())
    assert [each.error for each in answer.refusals] == [
        "job sweep-11 has changed since it was selected, and is held"
    ]
    assert states(cluster) == {"running": 2, "cancelled": 9, "held": 1}


def test_ids_names_and_tasks_are_answered_in_the_order_given(cluster):
    cluster.add_image("debian")
    submit_sweep(cluster, 6)
    array = cluster.submit("tasks", array="1-500", **WORK).id
    named = ("6", "tasks.400", "sweep-0", "9999", "3", str(array + 450), "sweep-5", "4")
    answer = act(cluster, "destroy", Selector(jobs=named))
    names = ["sweep-5", "tasks.400", "sweep-0", "sweep-2", "tasks.450", "sweep-3"]
    assert [ticket.job.name for ticket in answer.tickets] == names
    assert [refusal.job for refusal in answer.refusals] == ["9999"]
    assert cluster.job("tasks").tasks["cancelled"] == 2
