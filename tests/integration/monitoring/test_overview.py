"""The timeline, and the pages of hosts and jobs."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.lab import web
from tests.lab.postgres import postgres_server
from tests.lab.served_cluster import ServedCluster
from vmq.control.monitoring import overview
from vmq.control.monitoring.timeline import MAX_BARS
from vmq.control.placement import shared_plan
from vmq.model.errors import Invalid
from vmq.model.units import HOUR_S


def get(cluster, path, **query):
    headers = {"Authorization": f"Bearer {cluster.tokens['admin']}"}
    return web.get(cluster.url + path, params=query, headers=headers)


def test_the_timeline_has_what_runs_and_what_is_planned(cluster):
    cluster.run("long", cpus=4, host="a", time_s=5 * HOUR_S)
    cluster.run("pair", cpus=2, count=2, host="b", time_s=HOUR_S)
    cluster.submit("exam", cpus=4, host="a", time_s=HOUR_S, at=cluster.time_in(2 * HOUR_S))
    cluster.submit("next", cpus=2, host="b", time_s=HOUR_S)
    cluster.book_maintenance("b", 4 * HOUR_S, HOUR_S, "new disks")

    a, b = cluster.client().monitoring.timeline().lanes
    (long, exam), (pair, following, maintenance) = a.bars, b.bars
    assert [bar.kind for bar in a.bars] == ["running", "reservation"]
    assert [bar.kind for bar in b.bars] == ["running", "booking", "maintenance"]
    assert long.start < long.suspend_at <= exam.start < exam.end < long.end
    assert (pair.vms, pair.cpus, pair.suspend_at) == (2, 4, None)
    assert following.start >= pair.end
    assert maintenance.name == "new disks"

    soon = cluster.client().monitoring.timeline(span_s=HOUR_S / 2)
    assert [bar.name for lane in soon.lanes for bar in lane.bars] == ["long", "pair"]


def test_the_timeline_masks_the_names_of_other_projects_jobs(cluster):
    cluster.add_project("other")
    cluster.add_user("ada", "other")
    cluster.run("theirs", host="a")
    cluster.run("hers", host="a", by="ada")
    bars = cluster.client("ada").monitoring.timeline().lanes[0].bars
    assert [(bar.project, bar.name) for bar in bars] == [("default", None), ("other", "hers")]


def test_a_crowded_lane_is_cut_but_keeps_its_maintenance(cluster):
    cluster.add_host("vast", cpus=64, memory="64G")
    for _ in range(MAX_BARS + 2):
        cluster.submit(host="vast", time_s=60)
    cluster.book_maintenance("vast", HOUR_S, HOUR_S)
    (lane,) = cluster.client().monitoring.timeline(match="VAS").lanes
    assert (len(lane.bars), lane.omitted, lane.bars[-1].kind) == (MAX_BARS, 3, "maintenance")
    with pytest.raises(Invalid, match="limit"):
        cluster.client().monitoring.timeline(limit=1000)


def test_jobs_are_paged_newest_first_and_filtered(cluster):
    for name, host in (("one", "a"), ("two", "b"), ("t_o", "b"), ("gone", "a")):
        cluster.run(name, host=host)
    cluster.power_off("gone")
    cluster.advance(1)

    def names(**query):
        return [job["name"] for job in get(cluster, "/v1/overview/jobs", **query).json()]

    assert names() == ["t_o", "two", "one"]
    assert names(ended=True, limit=2) == ["gone", "t_o"]
    assert names(ended=True, before=3) == ["two", "one"]
    assert names(match="T_O") == ["t_o"]
    assert names(host="a") == names(match="a") == ["one"]
    assert names(host="a", ended=True) == ["gone", "one"]
    assert names(match=" Running") == names(state="running", user="admin") == names()
    assert names(match="succeeded") == names(state="done") == ["gone"]


def test_a_page_of_jobs_reaches_past_the_newest_and_totals_are_shared(cluster, monkeypatch):
    monkeypatch.setattr(overview, "_NEWEST_IDS", 1)
    monkeypatch.setattr(overview, "_MANY", 1)
    for name in ("old", "next", "newer", "newest"):
        cluster.submit(name)
    for limit in (2, 4):
        page = get(cluster, "/v1/overview/jobs", limit=limit).json()
        assert [job["id"] for job in page] == [4, 3, 2, 1][:limit]

    totals = cluster.client().monitoring.overview
    assert totals().waiting == 4
    cluster.submit("late")
    assert totals().waiting == 4
    cluster.clock.now += shared_plan.MAX_AGE_S
    assert totals().waiting == 5


def test_the_queue_is_paged_in_the_order_of_its_starts(cluster):
    cluster.run("full", cpus=4, count=2, time_s=HOUR_S)
    cluster.submit("exam", time_s=HOUR_S, at=cluster.time_in(5 * HOUR_S))
    for name in ("first", "second"):
        cluster.submit(name, cpus=4, count=2, time_s=HOUR_S)

    def page(**query):
        answer = get(cluster, "/v1/overview/queue", **query).json()
        return answer["offset"], [entry["name"] for entry in answer["entries"]]

    assert page() == (0, ["first", "second", "exam"])
    assert page(offset=50, limit=2) == (2, ["exam"])


@pytest.fixture
def conservative(tmp_path):
    with ServedCluster(tmp_path, 2, settings={"scheduler": {"policy": "conservative"}}) as made:
        yield made


def test_readers_that_come_together_share_one_plan(conservative, monkeypatch):
    cluster = conservative
    cluster.run("full", cpus=4, count=2, time_s=HOUR_S)
    cluster.submit("next", cpus=4)
    cluster.deliver()
    plans, make = [], shared_plan.make
    monkeypatch.setattr(shared_plan, "make", lambda *given: plans.append(1) or make(*given))
    pages = ("overview", "timeline", "overview/queue", "overview/jobs/next", "queue")
    paths = [f"/v1/{page}" for page in pages] * 5
    with ThreadPoolExecutor(len(paths)) as tabs:
        assert {each.status_code for each in tabs.map(partial(get, cluster), paths)} == {200}
    assert len(plans) == 1

    cluster.submit("last", cpus=4)
    assert get(cluster, "/v1/overview/queue").json()["total"] == 2


def test_the_plan_of_a_large_cluster_lags_but_shows_no_job_that_has_gone(cluster, monkeypatch):
    monkeypatch.setattr(shared_plan, "SMALL_QUEUE", 0)
    cluster.run("full", cpus=4, count=2, time_s=HOUR_S)
    cluster.submit("gone", cpus=4)

    def queued():
        return [each["name"] for each in get(cluster, "/v1/overview/queue").json()["entries"]]

    assert queued() == ["gone"]
    cluster.act("gone", "destroy")
    cluster.submit("new", cpus=4)
    assert queued() == []
    assert "gone" not in get(cluster, "/v1/timeline").text
    cluster.clock.now += shared_plan.MAX_AGE_S
    assert queued() == ["new"]


def test_use_over_time_adds_up_to_the_usage(cluster):
    edges = [cluster.time_in(hours * HOUR_S).isoformat() for hours in (-1, 0.5, 1, 2, 3)]
    cluster.run("web", cpus=2, time_s=5 * HOUR_S)
    cluster.advance(1.5 * HOUR_S, step_s=1.5 * HOUR_S)
    (series,) = get(cluster, "/v1/overview/usage", edge=edges).json()
    assert (series["name"], series["cpu_hours"]) == ("default", pytest.approx([1, 1, 1, 0]))
    assert cluster.client().reports.usage()[0].cpu_hours == pytest.approx(3)
    (series,) = get(cluster, "/v1/overview/usage", edge=edges, project="default").json()
    assert series["name"] == "admin"
    assert get(cluster, "/v1/overview/usage", edge=edges[::-1]).status_code == 422


def test_a_refusal_names_the_field_that_caused_it(cluster):
    headers = {"Authorization": f"Bearer {cluster.tokens['admin']}"}
    refused = {
        "name": "my vm",
        "image": "missing",
        "cpus": 5,
        "count": 0,
        "memory_mib": 4096,
        "time_s": 48 * HOUR_S,
        "after": ["missing"],
        "at": "2001-01-01T00:00Z",
    }
    for field, value in refused.items():
        spec = {"image": "tick", field: value}
        answer = web.post(f"{cluster.url}/v1/dry-run", json=spec, headers=headers)
        assert answer.json()["field"] == field


def test_the_dashboard_serves_only_its_own_files_under_a_strict_policy(cluster):
    policy = get(cluster, "/").headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in policy
    tag = get(cluster, "/dashboard/pages/job.js").headers["ETag"]
    again = web.get(f"{cluster.url}/dashboard/pages/job.js", headers={"If-None-Match": tag})
    assert again.status_code == 304
    assert get(cluster, "/dashboard/..%2Fapp.py").status_code == 404


def test_every_query_also_runs_on_postgresql(tmp_path):
    with (
        postgres_server() as server,
        ServedCluster(tmp_path, 2, database_url=server.new_database()) as cluster,
    ):
        cluster.run("web", host="a")
        cluster.drain("a")
        monitoring = cluster.client().monitoring
        assert monitoring.overview().hosts == {"up": 1, "draining": 1}
        assert monitoring.timeline(state="draining").lanes[0].bars[0].name == "web"
        assert 'vmq_jobs{state="running"} 1' in monitoring.metrics()
        amiss = {finding.check for finding in monitoring.checkup() if finding.level != "ok"}
        assert amiss == {"durability"}, "the lab's server does not sync"
        assert get(cluster, "/v1/overview/jobs", match="web", host="a").json()[0]["id"] == 1
        assert get(cluster, "/v1/overview/hosts", state="up").json()["total"] == 1

        server.stop()
        assert not monitoring.readiness().database
        assert get(cluster, "/healthz").status_code == 200
