"""Groups of reports and submissions, and the admission of hosts, in the in-memory cluster."""

import pytest

from tests.lab import memory_database
from tests.lab.memory_broker import Reports
from vmq.control.hosts import admin, reports
from vmq.control.monitoring.failing_tasks import failing_tasks
from vmq.control.runtime import inbox
from vmq.control.runtime.task_monitor import TaskFailed
from vmq.model.errors import Refused
from vmq.model.jobs import JobSpec
from vmq.store.database import DatabaseAway


@pytest.fixture
def groups(cluster, monkeypatch):
    """The size of each group of report messages that is tried from now on."""
    sizes = []

    def count(tx, *messages):
        sizes.append(len(messages))
        reports.apply_reports(tx, *messages)

    monkeypatch.setattr(inbox, "apply_reports", count)
    return sizes


def beat(cluster):
    cluster.clock.now += 10
    for host in cluster.hosts.values():
        host.beat()


def heard_from(cluster):
    seen_at = {name: cluster.host(name).seen_at.timestamp() for name in cluster.hosts}
    return [name for name, at in seen_at.items() if at == cluster.clock.now]


def failing(cluster):
    with cluster.plane.read() as tx:
        return [failure.task for failure in failing_tasks(tx)]


def test_waiting_reports_share_commits_of_a_bounded_size(cluster, groups, monkeypatch):
    monkeypatch.setattr(inbox, "MAX_GROUP", 4)
    for _ in range(3):
        beat(cluster)
    cluster.deliver()
    assert (groups, heard_from(cluster)) == ([4, 2], ["a", "b"])


def test_outcomes_that_an_outage_of_the_database_loses_are_asked_for_at_once(cluster, monkeypatch):
    def away():
        raise DatabaseAway("it is failing over")

    job = cluster.submit()
    with monkeypatch.context() as outage:
        cluster.deliver(until=lambda message: isinstance(message, Reports))
        outage.setattr(cluster.plane.database, "writing", lambda *_: away())
        with pytest.raises(TaskFailed):
            cluster.deliver()
    cluster.advance(cluster.plane.settings.timing.resend_s / 5)
    assert cluster.state(job.id) == "running"


def test_a_report_that_fails_spares_its_group_and_stays_visible(cluster, groups, monkeypatch):
    apply_heartbeat = reports.apply_heartbeat

    def fail_for_a(tx, host, *rest):
        apply_heartbeat(tx, host, *rest)
        if host.name == "a":
            raise KeyError

    with monkeypatch.context() as bug:
        bug.setattr(reports, "apply_heartbeat", fail_for_a)
        beat(cluster)
        with pytest.raises(TaskFailed, match="task apply_reports failed"):
            cluster.deliver()
    assert (groups, heard_from(cluster)) == ([2, 1, 1], ["b"])

    cluster.advance(60, step_s=10)
    assert failing(cluster) == ["apply_reports"]
    cluster.advance(60, step_s=10)
    assert failing(cluster) == []


def test_a_pass_that_fails_for_one_job_stays_visible_through_its_next_success(cluster):
    sql = memory_database.raw(cluster.plane.database).execute
    sql("CREATE TRIGGER no BEFORE INSERT ON bookings BEGIN SELECT RAISE(ABORT, ''); END")
    cluster.submit("web")
    with pytest.raises(TaskFailed, match=r"task place failed: a fault in vmq \(IntegrityError\)"):
        cluster.deliver()
    sql("DROP TRIGGER no")

    cluster.advance(90, step_s=30)
    assert (cluster.state("web"), failing(cluster)) == ("running", ["place"])
    cluster.advance(30, step_s=30)
    assert failing(cluster) == []


def test_a_refused_submission_spares_its_group(cluster):
    specs = [JobSpec(image="tick", name=name) for name in ("web", "web", "db")]
    first, second, third = cluster.submit_together(*specs)
    assert isinstance(second.exception(), Refused)
    assert [job.result().state for job in (first, third)] == ["queued", "queued"]


def test_a_wiped_broker_refuses_the_hosts_until_the_next_tick(cluster):
    cluster.broker.wipe()
    cluster.submit("web")
    beat(cluster)
    cluster.deliver()
    assert (heard_from(cluster), cluster.state("web")) == ([], "starting")
    cluster.tick()
    cluster.deliver()
    assert cluster.state("web") == "running"


def test_a_worker_with_revoked_credentials_cannot_reach_the_broker(cluster):
    admin.renew(cluster.plane, None, "a")
    beat(cluster)
    assert [message.host for message in cluster.broker.messages] == ["b"]
