"""The control plane's own queries, on each database."""

import math
from contextlib import suppress

import pytest
from sqlalchemy import update

from tests.lab.memory_cluster import MemoryCluster
from tests.lab.transactions import without_cache
from vmq.control.accounts import usage
from vmq.control.jobs import verbs
from vmq.control.jobs.listing import Scope, list_jobs
from vmq.control.placement import explanations
from vmq.control.planner_input import booked, snapshots
from vmq.model.selectors import Selector
from vmq.store.tables import Job


@pytest.fixture
def cluster(database_url):
    with MemoryCluster(2, database_url=database_url, memory="256M") as cluster:
        yield cluster


def both_snapshots(cluster):
    """What a pass would see, and what it would if it remembered nothing."""
    with cluster.plane.read() as tx:
        return snapshots.build_snapshot(tx), snapshots.build_snapshot(without_cache(tx))


def test_a_change_that_is_rolled_back_is_not_remembered(cluster):
    job = cluster.run("web")
    with suppress(InterruptedError), cluster.plane.write() as tx:
        verbs.set_priority(tx, cluster.callers["admin"], tx.session.get(Job, job.id), 7)
        assert snapshots.build_snapshot(tx).active[0].job.priority == 7
        raise InterruptedError
    cluster.submit("other")

    remembered, fresh = both_snapshots(cluster)
    assert remembered == fresh


def test_a_transaction_that_changes_jobs_brings_the_cache_up_to_date_too(cluster, monkeypatch):
    """As every pass does while it lets an array's tasks into the queue."""
    jobs, read = [cluster.submit(f"job{n}") for n in range(5)], booked.read
    asked = []
    monkeypatch.setattr(booked, "read", lambda tx, ids: asked.append(ids) or read(tx, ids))
    for job in jobs:
        with cluster.plane.write() as tx:
            verbs.set_priority(tx, cluster.callers["admin"], tx.session.get(Job, job.id), 7)
            snapshots.build_snapshot(tx)

    assert asked[-1] == {jobs[-2].id, jobs[-1].id}


def test_nothing_is_remembered_from_before_a_restore(cluster):
    job = cluster.run("web")
    both_snapshots(cluster)
    with cluster.plane.write() as tx:  # the backup's rows have the same numbers, and other contents
        tx.session.execute(update(Job).filter_by(id=job.id).values(user="ada"))
        tx.cluster.epoch += 1

    assert both_snapshots(cluster)[0].active[0].job.user == "ada"


def test_a_reader_is_not_shown_what_was_remembered_after_it_began(cluster):
    with cluster.plane.read() as tx:
        assert tx.cluster.last_job == 0
        cluster.run("web")
        assert both_snapshots(cluster)[0].active
        assert not snapshots.build_snapshot(tx).active


def test_a_day_in_the_life_of_a_cluster(cluster):
    admin, began = cluster.callers["admin"], cluster.clock.now
    cluster.run("pair", count=2, apart=True, time_s=300)
    cluster.run("web", keep=True, time_s=3600)
    cluster.submit("large", memory_mib=256)
    with cluster.plane.read() as tx:
        assert [entry.name for entry in explanations.queue(tx, admin, 10)] == ["large"]
    cluster.act("large", "hold")

    for request in (
        lambda: cluster.act("web", "pause"),
        lambda: cluster.extend("web", 60),
        lambda: cluster.migrate("web"),
        lambda: cluster.act("web", "suspend"),
        lambda: cluster.migrate("web"),
        lambda: cluster.act("web", "resume"),
        lambda: cluster.act("large", "release"),
        lambda: cluster.advance(400, step_s=100),
    ):
        for step in (request, cluster.deliver):
            step()
            remembered, fresh = both_snapshots(cluster)
            assert remembered == fresh

    assert [cluster.state(job) for job in ("pair", "web", "large")] == [
        "done",
        "running",
        "running",
    ]
    with cluster.plane.read() as tx:
        assert [job.name for job in list_jobs(tx, admin, Selector(), Scope())] == [
            "web",
            "large",
        ]
        (total,) = usage.usage(tx, admin, 0, math.inf, None)
    # `web` ran throughout, and `large` took over from the pair for the last 100 s.
    whole_s = cluster.clock.now - began
    expected_s = whole_s + 2 * (whole_s - 100) + 100
    assert (total.jobs, total.cpu_hours * 3600) == (3, pytest.approx(expected_s, abs=0.01))

    for job in ("pair", "web", "large"):
        cluster.act(job, "destroy")
    cluster.deliver()
    cluster.assert_empty()
