"""Usage, events and notifications."""

import json
import math
import sys

import pytest

from vmq.control.accounts import usage
from vmq.control.jobs.notifications import send_notifications
from vmq.model.units import DAY_S, HOUR_S


def totals(cluster, since=0.0, until=math.inf, by="admin"):
    with cluster.plane.read() as tx:
        rows = usage.usage(tx, cluster.callers[by], since, until, None)
    return {(row.project, row.user): (row.cpu_hours, row.memory_gib_hours) for row in rows}


def test_usage_counts_time_on_hosts_once_and_suspended_time_not_at_all(cluster):
    began = cluster.clock.now
    cluster.run("web", cpus=2, memory_mib=256)
    cluster.advance(HOUR_S)
    cluster.act("web", "suspend")
    cluster.deliver()
    cluster.advance(5 * HOUR_S)
    cluster.act("web", "resume")
    cluster.deliver()
    cluster.advance(HOUR_S)
    cluster.migrate("web")
    cluster.deliver()
    cluster.advance(HOUR_S)

    mine = ("default", "admin")
    assert totals(cluster)[mine] == pytest.approx((6, 0.75), abs=0.01)
    part = totals(cluster, began + HOUR_S / 2, began + 6.25 * HOUR_S)
    assert part[mine] == pytest.approx((1.5, 0.1875), abs=0.01)


def test_users_see_only_their_projects_usage(cluster):
    cluster.add_project("lab")
    cluster.add_user("ada", "lab")
    cluster.run()
    cluster.run(by="ada")
    cluster.advance(60)
    assert list(totals(cluster, by="ada")) == [("lab", "ada")]


def test_pruning_old_events_changes_no_total(cluster):
    cluster.run("web", time_s=HOUR_S)
    cluster.advance(2 * HOUR_S)
    before = totals(cluster)
    cluster.advance(200 * DAY_S)
    assert (cluster.events("web"), cluster.state("web")) == ([], "done")
    assert totals(cluster) == before != {}


def hook_writing_to(path):
    code = "import sys; print(sys.stdin.read(), file=open(sys.argv[1], 'a'))"
    return {"hooks": {"notify": [{"command": [sys.executable, "-S", "-c", code, str(path)]}]}}


def test_the_notification_hook_hears_what_owners_care_about(make_cluster, tmp_path):
    cluster = make_cluster(settings=hook_writing_to(tmp_path / "heard"))
    cluster.run("web", time_s=HOUR_S, user_data="secret")
    cluster.advance(HOUR_S - 300)
    for verb in ("pause", "unpause", "suspend", "resume"):
        cluster.act("web", verb)
        cluster.deliver()
    cluster.crash("web")
    cluster.deliver()
    send_notifications(cluster.plane)
    send_notifications(cluster.plane)

    text = (tmp_path / "heard").read_text()
    heard = [json.loads(line) for line in text.splitlines()]
    assert [each["event"] for each in heard] == [
        "started",
        "expiring",
        "suspended",
        "resumed",
        "failed",
    ]
    assert {(each["name"], each["user"]) for each in heard} == {("web", "admin")}
    assert "secret" not in text


def test_a_notification_that_could_not_be_sent_is_sent_later(make_cluster, tmp_path):
    cluster = make_cluster(settings=hook_writing_to(tmp_path / "later" / "heard"))
    cluster.run("web")
    send_notifications(cluster.plane)
    (tmp_path / "later").mkdir()
    cluster.advance(120)
    send_notifications(cluster.plane)
    assert json.loads((tmp_path / "later" / "heard").read_text())["event"] == "started"
