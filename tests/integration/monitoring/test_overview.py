"""The timeline, and the pages of hosts and jobs."""

import pytest

from tests.lab import web
from tests.lab.postgres import postgres_server
from tests.lab.served_cluster import ServedCluster
from vmq.control.monitoring.timeline import MAX_BARS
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
    assert names(host="a") == ["one"]


def test_the_dashboard_serves_only_its_own_files_under_a_strict_policy(cluster):
    policy = get(cluster, "/").headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in policy
    assert get(cluster, "/dashboard/pages/job.js").status_code == 200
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
        assert {finding.level for finding in monitoring.checkup()} == {"ok"}
        assert get(cluster, "/v1/overview/jobs", match="web", host="a").json()[0]["id"] == 1
        assert get(cluster, "/v1/overview/hosts", state="up").json()["total"] == 1

        server.stop()
        assert not monitoring.readiness().database
        assert get(cluster, "/healthz").status_code == 200
