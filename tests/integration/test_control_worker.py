"""Failures in the control worker, as Celery, the log, Flower and `vmq doctor` get them."""

import base64
import json
import sqlite3
from contextlib import closing, contextmanager

import pytest
import redis
from sqlalchemy import make_url

from tests.lab.cluster import local_cluster
from tests.lab.memory_cluster import MemoryCluster
from tests.lab.waiting import wait_for
from vmq.control.runtime.control_worker import ControlWorker
from vmq.control.runtime.periodic_tasks import PERIODIC_TASKS
from vmq.control.runtime.tasks import register_tasks
from vmq.messaging.celery_app import make_celery
from vmq.messaging.queues import PLACE_TASK, REPORTS_TASK, TICK_TASK
from vmq.settings.loading import read_table

_RECORDING_A_TICK = "UPDATE OF ticked_at ON cluster"


@contextmanager
def refusing(path, statement):
    """Have SQLite fail every statement of one kind, such as `UPDATE ON hosts`."""
    with closing(sqlite3.connect(path, timeout=30)) as database:
        database.execute(f"CREATE TRIGGER no BEFORE {statement} BEGIN SELECT RAISE(ABORT, ''); END")
        try:
            yield
        finally:
            database.execute("DROP TRIGGER no")


@pytest.mark.parametrize(
    ("task", "statement", "name"),
    [
        (TICK_TASK, _RECORDING_A_TICK, "record_tick"),
        (PLACE_TASK, "UPDATE OF wants_pass ON cluster", "place"),
        (REPORTS_TASK, "UPDATE ON pulses", "apply_reports"),
    ],
)
def test_a_celery_task_fails_if_its_work_does(tmp_path, task, statement, name):
    with MemoryCluster(database_url=f"sqlite:///{tmp_path}/vmq.db") as cluster:
        app = make_celery("memory://")
        register_tasks(app, ControlWorker(cluster.plane, PERIODIC_TASKS))
        cluster.submit()
        cluster.hosts["a"].beat()
        arguments = [cluster.broker.messages[-1].sealed] if task == REPORTS_TASK else []

        with refusing(tmp_path / "vmq.db", statement):
            result = app.tasks[task].apply(arguments)
        assert result.state == "FAILURE"
        assert str(result.result) == f"task {name} failed: a fault in vmq (IntegrityError)"
        assert app.tasks[task].apply(arguments).state == "SUCCESS"


def test_a_running_cluster_shows_a_failing_task_until_it_works_again(tmp_path):
    def failing():
        findings = cluster.client.monitoring.checkup()
        return [each.text for each in findings if each.check == "tasks" and each.level != "ok"]

    def failure_events():
        messages = iter(events.get_message, None)
        bodies = [json.loads(message["data"])["body"] for message in messages]
        return [json.loads(base64.b64decode(body))["name"] for body in bodies]

    with local_cluster(tmp_path, driver="test") as cluster:
        settings = read_table(cluster.home / "generated/control.toml")
        database = make_url(settings["database_url"]).database
        with redis.Redis.from_url(settings["broker_url"]) as broker, broker.pubsub() as events:
            events.psubscribe("*.celeryev/task.failed")
            wait_for(events.get_message, "the subscription")
            with refusing(database, _RECORDING_A_TICK):
                (text,) = wait_for(failing)
                assert text.startswith("task record_tick has been failing")
                assert wait_for(failure_events) == ["vmq.record_tick"]

        wait_for(lambda: not failing())
        log = (cluster.home / "logs/control.log").read_text()
        assert log.count("task record_tick failed: a fault in vmq (IntegrityError)") == 1
        assert "raised" not in log, "Celery logs each failure too"
