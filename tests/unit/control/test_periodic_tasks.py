"""The runner of periodic tasks, and how a background task's failure is shown."""

import threading

import pytest
from sqlalchemy import event

from tests.lab.memory_cluster import run_now
from tests.lab.waiting import wait_for
from vmq.control.monitoring.checkup import checkup
from vmq.control.monitoring.metrics import exposition
from vmq.control.runtime import periodic_runner
from vmq.control.runtime.periodic_runner import PeriodicRunner, PeriodicTask
from vmq.control.runtime.periodic_tasks import PERIODIC_TASKS
from vmq.control.runtime.task_monitor import Service, TaskMonitor
from vmq.federation.periodic_tasks import ZONE_TASKS
from vmq.model.errors import Refused
from vmq.model.units import DAY_S
from vmq.store.database import DatabaseAway


class Work:
    """A task's function, which counts its runs and raises `error` if it has one."""

    def __init__(self, error=None):
        self.error, self.runs = error, 0

    def __call__(self, _plane):
        self.runs += 1
        if self.error:
            raise self.error


def runner_of(cluster, *tasks, service=Service.CONTROL, announce=lambda _: None):
    monitor = TaskMonitor(cluster.plane, service, announce)
    return PeriodicRunner(cluster.plane, tasks, monitor, run_now)


def tick_for(cluster, runner, span_s):
    for _ in range(span_s):
        runner.tick()
        cluster.clock.now += 1


def problems(cluster):
    findings = [each for each in checkup(cluster.plane) if each.check == "tasks"]
    return [f"{each.text}; {each.remedy}" for each in findings if each.level == "problem"]


def metrics(cluster):
    with cluster.plane.read() as tx:
        return exposition(tx).decode().splitlines()


def test_each_task_has_a_name_of_its_own():
    names = ["place", "apply_reports", *(task.name for task in (*PERIODIC_TASKS, *ZONE_TASKS))]
    assert len(set(names)) == len(names)


def test_a_service_runs_its_own_tasks_at_their_intervals(cluster):
    always, seldom, late, elsewhere = Work(), Work(), Work(), Work()
    runner = runner_of(
        cluster,
        PeriodicTask("always", always),
        PeriodicTask("seldom", seldom, interval_s=5),
        PeriodicTask("late", late, start_delay_s=10),
        PeriodicTask("elsewhere", elsewhere, service=Service.API),
    )
    tick_for(cluster, runner, 12)
    assert (always.runs, seldom.runs, late.runs, elsewhere.runs) == (12, 3, 2, 0)

    cluster.clock.now -= DAY_S
    runner.tick()
    assert (always.runs, seldom.runs, late.runs) == (13, 4, 3)


@pytest.mark.parametrize(("error", "runs"), [(KeyError(), 1), (DatabaseAway("it is away"), 0)])
def test_only_an_outage_stops_the_tasks_after_a_failure(cluster, error, runs):
    second = Work()
    runner = runner_of(cluster, PeriodicTask("first", Work(error)), PeriodicTask("second", second))
    assert [failure.__cause__ for failure in runner.tick()] == [error]
    assert second.runs == runs


def test_a_slow_task_holds_up_no_other_thread_and_a_later_tick_has_its_failure(
    make_cluster, tmp_path, monkeypatch
):
    monkeypatch.setattr(periodic_runner, "_MAX_WAIT_S", 0.01)
    cluster = make_cluster(0, database_url=f"sqlite:///{tmp_path}/vmq.db")
    may_end, hook_runs, quick = threading.Event(), [], Work()

    def hook(_plane):
        hook_runs.append(1)
        may_end.wait()
        raise Refused("the hook failed")

    tasks = [PeriodicTask("hook", hook, "hook", interval_s=60), PeriodicTask("quick", quick)]
    runner = PeriodicRunner(cluster.plane, tasks, TaskMonitor(cluster.plane, Service.CONTROL))
    wait_for(lambda: runner.tick() == [] and quick.runs >= 3 and hook_runs)
    assert hook_runs == [1]
    may_end.set()
    assert list(map(str, wait_for(runner.tick))) == ["task hook failed: the hook failed"]


def test_a_failure_is_shown_until_the_task_succeeds(cluster):
    work = Work(PermissionError(13, "Permission denied", "/data"))
    runner = runner_of(
        cluster, PeriodicTask("sweep", work, service=Service.API), service=Service.API
    )
    tick_for(cluster, runner, 30)
    assert problems(cluster) == [
        "task sweep has been failing for 30s: [Errno 13] Permission denied: '/data'; "
        "see the log of `vmq api`"
    ]
    shown = {"vmq_failing_tasks 1.0", 'vmq_task_failing_seconds{task="sweep"} 30.0'}
    assert shown <= set(metrics(cluster))

    work.error = None
    assert runner.tick() == []
    assert problems(cluster) == []
    assert "vmq_failing_tasks 0.0" in metrics(cluster)


def test_the_message_of_an_unexpected_error_is_only_in_the_log(cluster, caplog):
    runner_of(cluster, PeriodicTask("leaky", Work(KeyError("from a job")))).tick()
    (problem,) = problems(cluster)
    assert "a fault in vmq (KeyError)" in problem
    assert "from a job" not in problem
    assert "KeyError: 'from a job'" in caplog.text


def test_another_process_clears_a_failure_only_once_it_no_longer_recurs(cluster):
    broken, sound = (runner_of(cluster, PeriodicTask("t", Work(e))) for e in (KeyError(), None))
    for _ in range(60):
        broken.tick()
        tick_for(cluster, sound, 1)
        assert problems(cluster) != []
    tick_for(cluster, sound, 30)
    assert problems(cluster) == []


def test_the_failure_of_a_task_that_no_longer_exists_is_forgotten(cluster):
    runner_of(cluster, PeriodicTask("removed", Work(KeyError()))).tick()
    cluster.clock.now += DAY_S
    assert problems(cluster) == []


def test_a_lasting_failure_floods_neither_the_log_nor_flower_nor_the_database(cluster, caplog):
    announced, commits = [], []
    task = PeriodicTask("lasting", Work(Refused("no")))
    runner = runner_of(cluster, task, announce=announced.append)
    event.listen(cluster.plane.database.engine, "commit", count := commits.append)
    tick_for(cluster, runner, 60)
    event.remove(cluster.plane.database.engine, "commit", count)
    assert caplog.messages.count("task lasting failed: no") == 1
    assert (announced, len(commits)) == (["lasting"], 6)
