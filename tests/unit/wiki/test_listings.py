"""What the bridge tells Maui of hosts and jobs, on the real control plane."""

import time

import pytest

from tests.lab.maui import label
from vmq.wiki import listings


def states(records):
    return {name: record["STATE"] for name, record in records.items()}


def test_hosts_are_usable_draining_or_down(cluster, maui, run):
    job = run("web", "b")
    assert maui.nodes()["a"] == {"STATE": "Unknown", "CPROC": "2", "CMEMORY": "1024"}
    cluster.drain("a")
    cluster.hosts["b"].cut_off()
    cluster.advance(120)
    assert states(maui.nodes()) == {"a": "Draining", "b": "Down"}
    assert (cluster.state("web"), maui.state(job)) == ("unknown", "Running")


def test_a_waiting_job_has_what_maui_needs_and_nothing_that_misleads_it(cluster, maui):
    job = cluster.submit("web", count=2, time_s=90)
    assert maui.record(job) == {
        "STATE": "Idle",
        "UNAME": "admin",
        "GNAME": "default",
        "QUEUETIME": str(int(cluster.clock.now)),
        "WCLIMIT": "90",
        "TASKS": "2",
        "DPROCS": "1",
        "DMEM": "128",
    }
    cluster.act("web", "hold")
    assert maui.state(job) == "Hold"


def test_the_start_time_leaves_out_time_spent_suspended(cluster, maui, run):
    job = run("web", "a", time_s=1000)
    cluster.advance(100)
    maui.suspend(job)
    cluster.deliver()
    cluster.advance(500)
    maui.resume(job)
    cluster.deliver()
    assert int(maui.record(job)["STARTTIME"]) == pytest.approx(cluster.clock.now - 100, abs=2)


def test_a_paused_job_still_holds_its_room(cluster, maui, run):
    job = run("web", "a")
    cluster.act("web", "pause")
    cluster.deliver()
    assert (cluster.state("web"), maui.state(job)) == ("paused", "Running")


def test_a_vm_that_ends_leaves_the_task_list_and_the_job_is_shown_a_while_after(cluster, maui, run):
    job = run("web", "a", "b")
    cluster.power_off("web-0")
    cluster.advance(2)
    assert {"STATE": "Running", "TASKS": "1", "TASKLIST": "b"}.items() <= maui.record(job).items()
    cluster.power_off("web-1")
    cluster.advance(2)
    record = maui.record(job)
    assert record["STATE"] == "Completed"
    assert int(record["STARTTIME"]) < int(record["COMPLETETIME"])
    cluster.advance(301)
    assert maui.jobs() == {}


def test_a_failed_start_is_idle_only_once_it_can_be_started_again_elsewhere(cluster, maui):
    job, seen = cluster.submit("web"), []
    cluster.hosts["a"].fail("hypervisor.start")
    maui.start(job, "a")
    cluster.deliver(until=lambda _: seen.append((cluster.state("web"), maui.state(job))))
    assert ("stopping", "Starting") in seen
    assert all((ours == "queued") == (shown == "Idle") for ours, shown in seen)
    assert (maui.state(job), maui.record(job)["HOSTLIST"]) == ("Idle", "b")


def test_only_as_many_jobs_are_idle_as_the_cap_allows(cluster, maui):
    cluster.add_project("small", max_cpus=2)
    jobs = [cluster.submit(project="small") for _ in range(3)]
    assert [maui.state(job) for job in jobs] == ["Idle", "Idle", "Hold"]
    maui.start(jobs[0], "a")
    assert [maui.state(job) for job in jobs] == ["Starting", "Idle", "Hold"]
    maui.cancel(jobs[0])
    assert [maui.state(job) for job in jobs] == ["Removed", "Idle", "Idle"]


def test_a_users_cap_holds_only_their_own_jobs_and_refuses_their_start(cluster, maui):
    cluster.add_project("course", user_max_jobs=1, rights=("at",))
    for user in ("ada", "bo"):
        cluster.add_user(user, "course")
    cluster.submit(by="ada", at=cluster.time_in(86_400), time_s=60)
    jobs = [cluster.submit(by=user, time_s=60, count=2) for user in ("ada", "ada", "bo")]
    assert [maui.state(job) for job in jobs] == ["Idle", "Hold", "Idle"]
    maui.start(jobs[0], "a", "a")
    assert "user ada may run 1 job at once" in maui.start(jobs[1], "b", "b")
    assert maui.start(jobs[2], "b", "b") == "SC=0 RESPONSE=ok"


def test_a_job_that_only_some_hosts_suit_is_pinned_or_held(cluster, maui):
    job = cluster.submit(count=2, where="name == b")
    assert maui.record(job)["HOSTLIST"] == "b:b"
    cluster.drain("b")
    assert maui.state(job) == "Hold"


def test_a_job_whose_vms_must_be_apart_asks_for_a_node_each(cluster, maui):
    job = cluster.submit("web", count=2, apart=True)
    assert {"TASKS": "2", "NODES": "2", "TASKPERNODE": "1"}.items() <= maui.record(job).items()
    maui.start(job, "a", "b")
    cluster.deliver()
    cluster.power_off("web-0")
    cluster.advance(2)
    assert {"TASKS": "1", "NODES": "1"}.items() <= maui.record(job).items()


def test_queries_select_by_name_and_by_time_of_change(cluster, maui):
    old, new = cluster.submit("old"), cluster.submit("new")
    cluster.advance(10)
    since = int(cluster.clock.now)
    assert maui.jobs(f"{since}:ALL") == {}
    maui.start(new, "a")
    assert list(maui.jobs(f"{since}:ALL")) == [label(new)]
    assert list(maui.jobs(f"0:{label(old)}:nonsense:other.{new.id}")) == [label(old)]
    assert list(maui.nodes("0:b:nowhere")) == ["b"]
    assert list(maui.nodes(f"{int(time.time()) - 600}:ALL")) == ["a", "b"]
    assert maui.nodes(f"{int(time.time()) + 600}:ALL") == {}


@pytest.mark.parametrize("wiki_settings", [{"most_jobs": 3}])
def test_a_reply_that_is_cut_short_keeps_the_jobs_that_run(cluster, maui, run, monkeypatch):
    waiting = [cluster.submit() for _ in range(5)]
    running = run("web", "a")
    assert list(maui.jobs()) == [label(job) for job in (running, *waiting[:2])]
    monkeypatch.setattr(listings, "_MAX_RECORDS_BYTES", 200)
    assert list(maui.jobs()) == [label(running)]


@pytest.mark.parametrize("wiki_settings", [{"preemptible_qos": "lo", "other_qos": "hi"}])
def test_a_site_can_have_jobs_marked_for_preemption(cluster, maui):
    jobs = cluster.submit(), cluster.submit(preemptible=False)
    assert [maui.record(job)["QOS"] for job in jobs] == ["lo", "hi"]
