"""What Prometheus and load balancers are told."""

import re

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import event

from tests.lab import web
from vmq.control.monitoring.metrics import RECENT_S, exposition


def scrape(cluster):
    families = text_string_to_metric_families(cluster.client().monitoring.metrics())
    return {
        (sample.name.removeprefix("vmq_"), *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }


def test_the_figures_follow_a_job_through_the_queue(cluster):
    cluster.run("first", cpus=4, count=2)
    cluster.submit("second")
    cluster.advance(100, step_s=50)
    figures = scrape(cluster)
    assert figures["queue_depth", "default"] == 1
    assert figures["queue_wait_seconds", "1"] == pytest.approx(100)
    assert figures["jobs", "running"] == 1
    assert (figures["hosts", "up"], figures["hosts", "down"]) == (2, 0)
    assert figures["booked_cpus",] == figures["bookable_cpus",] == 8
    assert figures["jobs_submitted_total",] == 2

    cluster.act("first", "destroy")
    cluster.clock.now += 7
    figures = scrape(cluster)
    assert figures["operations_pending", "destroy"] == 2
    assert figures["oldest_operation_seconds", "destroy"] == pytest.approx(7)
    assert figures["tick_age_seconds",] == pytest.approx(7)

    cluster.deliver()
    figures = scrape(cluster)
    assert figures["queue_depth", "default"] == 0
    assert figures["recent_wait_seconds", "1"] == pytest.approx(107, abs=1)
    assert figures["recent_operations", "start", "succeeded"] == 3
    assert figures["recent_operation_seconds", "destroy", "0.5"] == pytest.approx(7, abs=1)

    cluster.clock.now += RECENT_S + 1
    assert not any(name.startswith("recent_") for name, *_ in scrape(cluster))


def test_no_query_walks_a_table_that_grows_with_history(cluster):
    cluster.run("web")
    queries = []

    def note(_connection, _cursor, statement, parameters, *_):
        queries.append((statement, parameters))

    with cluster.plane.read() as tx:
        connection = tx.session.connection()
        event.listen(connection, "before_cursor_execute", note)
        exposition(tx)
        event.remove(connection, "before_cursor_execute", note)
        steps = [
            step.detail
            for statement, parameters in queries
            for step in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", parameters)
        ]
    assert any(step.startswith("SEARCH operations") for step in steps)
    assert [s for s in steps if re.match("SCAN (jobs|vms|operations|events|charges)", s)] == []


def test_metrics_need_a_token(cluster):
    assert web.get(f"{cluster.url}/metrics").status_code == 401


def test_readiness_needs_the_broker_and_a_recent_tick(cluster):
    def ask():
        answer = web.get(f"{cluster.url}/readyz")
        return answer.status_code, answer.json()

    ready = {"database": True, "broker": True, "scheduler": True, "store": True}
    assert ask() == (200, ready)
    cluster.clock.now += 60
    assert ask() == (503, ready | {"scheduler": False})
    cluster.tick()
    cluster.broker.is_up = False
    assert ask() == (503, ready | {"broker": False})
