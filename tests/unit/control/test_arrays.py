"""Arrays, on two hosts with room for four tasks in all."""

import pytest

from vmq.control.jobs.lookup import find_job
from vmq.control.placement import explanations, forecasts
from vmq.model.commands import Command
from vmq.model.errors import Invalid, NotFound, Refused, TooLarge
from vmq.store.tables import Event, Job

WORK = {"image": "linux", "command": Command(argv=("work",), env={"KEY": "secret"}), "time_s": 600}


@pytest.fixture
def cluster(cluster):
    cluster.add_image("linux")
    return cluster


def start(cluster, name="sweep", **fields):
    cluster.submit(name, **WORK | fields)
    cluster.deliver()
    return cluster.job(name)


def tasks(cluster, name="sweep"):
    return cluster.job(name).tasks


def guests(cluster):
    hypervisors = (host.hypervisor for host in cluster.hosts.values())
    return [guest.vm for each in hypervisors for guest in each.guests.values()]


def rows(cluster):
    with cluster.plane.read() as tx:
        return tx.session.query(Job).count()


def why(cluster, job):
    with cluster.plane.read() as tx:
        admin = cluster.callers["admin"]
        return explanations.why(tx, admin, find_job(tx, admin, job))


def test_each_task_has_its_index_name_and_result(cluster):
    array = start(cluster, array="1-5:2,10")
    assert (array.state, array.tasks, array.vms) == ("running", {"running": 4}, ())
    given = sorted(
        (vm.command.env for vm in guests(cluster)), key=lambda env: int(env["VMQ_INDEX"])
    )
    assert given == [{"KEY": "secret", "VMQ_INDEX": index} for index in ("1", "3", "5", "10")]
    for index, status in ((1, 0), (3, 7), (5, 0), (10, 0)):
        cluster.finish(f"sweep.{index}", status)
    array, task = cluster.job("sweep"), cluster.job("sweep.3")
    assert (array.state, array.result, array.tasks) == (
        "done",
        "failed",
        {"succeeded": 3, "failed": 1},
    )
    assert (task.array, task.index, task.result, task.exit_status) == (array.id, 3, "failed", 7)
    with cluster.plane.read() as tx:
        told = tx.session.query(Event).filter(Event.notification.is_not(None)).order_by(Event.id)
        assert [(each.job_id, each.notification) for each in told] == [(1, "started"), (1, "ended")]
    with pytest.raises(NotFound):
        cluster.job("sweep.2")
    cluster.assert_empty()


def test_each_line_goes_to_its_task_as_it_is(cluster):
    entries = tuple(f" $(line) '{n}'" for n in range(2500))
    start(cluster, entries=entries, throttle=1)
    assert [vm.command.env["VMQ_ENTRY"] for vm in guests(cluster)] == [entries[0]]
    assert [cluster.job(f"sweep.{n}").entry for n in (999, 1000, 2499)] == [
        entries[n] for n in (999, 1000, 2499)
    ]


def test_a_million_tasks_take_few_rows_and_hide_no_other_job(cluster):
    cluster.add_project("other")
    cluster.add_user("bo", "other")
    array = start(cluster, array="1-1000000")
    cluster.advance(60)
    assert (tasks(cluster), rows(cluster) < 30) == ({"running": 4, "queued": 999_996}, True)
    late = cluster.submit("late", by="bo")
    assert late.id == array.id + 1_000_001
    assert cluster.job(late.id - 1).name == "sweep.1000000"
    cluster.finish("sweep.1")
    assert cluster.state("late") == "running"

    cluster.act("sweep", "destroy")
    cluster.deliver()
    assert tasks(cluster) == {"succeeded": 1, "cancelled": 999_999}
    assert (cluster.state("sweep"), cluster.state("sweep.500000")) == ("cancelled", "cancelled")
    assert rows(cluster) < 30


def test_a_throttle_limits_the_tasks_under_way(cluster):
    start(cluster, array="0-4", throttle=2)
    assert tasks(cluster) == {"running": 2, "queued": 3}
    assert "its throttle lets 2" in why(cluster, "sweep").reason
    assert "its turn in array sweep" in why(cluster, "sweep.4").reason
    cluster.finish("sweep.0")
    assert tasks(cluster) == {"succeeded": 1, "running": 2, "queued": 2}


def test_a_waiting_array_is_explained_by_its_first_task(cluster):
    cluster.run("big", count=4, time_s=100)
    start(cluster, array="0-99")
    later = cluster.submit("later").id
    answer = why(cluster, "sweep")
    assert (answer.name, answer.position, answer.cause) == ("sweep", 1, "memory")
    assert answer.estimated_start == why(cluster, "sweep.0").estimated_start is not None
    with cluster.plane.read() as tx:  # most of the tasks before it are unknown to the planner
        assert forecasts.forecast(tx).estimate_of(later).start is None


def test_an_array_is_held_and_released_as_one(cluster):
    start(cluster, array="0-39", retries=1)
    cluster.act("sweep", "hold")
    for index in range(4):
        cluster.finish(f"sweep.{index}", index % 2)
    assert (cluster.state("sweep"), tasks(cluster)) == ("held", {"succeeded": 2, "held": 38})
    with pytest.raises(Refused, match="held with its array"):
        cluster.act("sweep.30", "release")
    cluster.act("sweep", "release")
    cluster.deliver()
    assert tasks(cluster) == {"succeeded": 2, "running": 4, "queued": 34}


def test_a_task_without_a_row_takes_verbs_too(cluster):
    start(cluster, array="0-3", throttle=1)
    revision = cluster.job("sweep.1").revision
    cluster.act("sweep.1", "hold")
    cluster.act("sweep.2", "destroy")
    assert cluster.job("sweep.1").revision > revision
    cluster.finish("sweep.0")
    assert tasks(cluster) == {"succeeded": 1, "held": 1, "cancelled": 1, "running": 1}
    cluster.act("sweep.1", "release")
    cluster.act("sweep.2", "retry")
    for index in (3, 1, 2):
        cluster.finish(f"sweep.{index}")
    assert cluster.job("sweep").result == "succeeded"


def test_retry_runs_only_the_tasks_that_did_not_succeed(cluster):
    start(cluster, array="0-3", retries=1)
    for index, status in ((0, 0), (1, 3), (1, 0), (2, 3), (2, 3)):
        cluster.finish(f"sweep.{index}", status)
    cluster.act("sweep.3", "destroy")
    cluster.advance(60)
    assert (cluster.state("sweep"), tasks(cluster)) == (
        "done",
        {"succeeded": 2, "failed": 1, "cancelled": 1},
    )
    cluster.extend("sweep", 600)
    cluster.act("sweep", "retry")
    assert (cluster.job("sweep").result, cluster.state("sweep.2")) == (None, "queued")
    cluster.deliver()
    assert sorted(vm.command.env["VMQ_INDEX"] for vm in guests(cluster)) == ["2", "3"]
    assert all(vm.command.env["KEY"] == "secret" for vm in guests(cluster))
    assert (cluster.job("sweep.2").attempt, cluster.job("sweep.2").time_s) == (3, 1200)
    for index in (2, 3):
        cluster.finish(f"sweep.{index}")
    assert (cluster.job("sweep").result, tasks(cluster)) == ("succeeded", {"succeeded": 4})
    with pytest.raises(Refused, match="none of its tasks has failed"):
        cluster.act("sweep", "retry")


def test_a_job_keeps_its_name_from_a_task(cluster):
    own = cluster.submit("sweep.1").id
    array = start(cluster, array="0-1")
    assert (cluster.job("sweep.1").id, cluster.job(array.id + 2).index) == (own, 1)
    assert cluster.submit("sweep.0").id == cluster.job("sweep.0").id


def test_an_array_counts_as_one_waiting_job(make_cluster):
    cluster = make_cluster(1, memory="128M", settings={"limits": {"queued_per_user": 2}})
    cluster.add_image("linux")
    cluster.run("full")
    start(cluster, array="0-999")
    cluster.submit("second")
    with pytest.raises(TooLarge, match="already has 2 jobs"):
        cluster.submit("third")


def test_what_is_for_one_vm_names_a_task_instead(cluster):
    start(cluster, array="3-99")
    with pytest.raises(Refused, match="vmq suspend --array sweep --state running"):
        cluster.act("sweep", "suspend")
    with pytest.raises(Refused, match=r"name one of its tasks, like sweep\.3"):
        cluster.vm_id("sweep")
    with pytest.raises(Refused, match=r"task sweep\.99 has no VM: it waits for its turn"):
        cluster.vm_id("sweep.99")


@pytest.mark.parametrize(
    ("fields", "error", "cause"),
    [
        ({"array": "0-1000000"}, TooLarge, "at most 1,000,000 tasks"),
        ({"array": "5-1"}, Invalid, "must rise"),
        ({"array": "0-9%2"}, Invalid, "--throttle"),
        ({"array": "0-9,4"}, Invalid, "index 4 more than once"),
        ({"array": ""}, Invalid, "not a range"),
        ({"array": "1", "entries": ("a",)}, Invalid, "not both"),
        ({"array": "1", "command": None}, Invalid, "needs a command"),
        ({"array": "1", "keep": True}, Invalid, "cannot --keep"),
        ({"array": "1", "now": True}, Refused, "books room in advance"),
        ({"array": "1", "cpus": 64}, Refused, "is refused"),
        ({"entries": ("a", "b\0")}, Invalid, "task 1 holds a null"),
        ({"entries": ("a" * 20_000,)}, TooLarge, "over 16,000 characters"),
        ({"throttle": 2}, Invalid, "is for arrays"),
    ],
)
def test_a_wrong_array_is_refused(cluster, fields, error, cause):
    with pytest.raises(error, match=cause):
        cluster.submit(**WORK | fields)
    assert rows(cluster) == 0


def test_a_user_has_only_so_many_arrays_and_tasks_at_once(make_cluster):
    cluster = make_cluster(settings={"limits": {"arrays_per_user": 2, "tasks_per_user": 10}})
    cluster.add_image("linux")
    start(cluster, "first", array="1-6")
    with pytest.raises(TooLarge, match="would have 11 tasks in arrays"):
        start(cluster, "second", entries=tuple("abcde"))
    start(cluster, "second", array="1-3")
    with pytest.raises(TooLarge, match="would have 3 arrays"):
        start(cluster, "third", array="1")

    cluster.act("first", "destroy")
    cluster.deliver()
    start(cluster, "third", array="1")
    with pytest.raises(TooLarge, match="would have 3 arrays"):
        cluster.act("first", "retry")
