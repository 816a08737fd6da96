"""What the bridge does with Maui's decisions, on the real control plane."""

import pytest

from tests.lab.maui import label
from vmq.model.jobs import Quota

OK = "SC=0 RESPONSE=ok"


def is_refused(reply, text):
    return reply.startswith("SC=-1 ") and text in reply


def test_nothing_starts_until_maui_says_so_and_then_on_its_whole_task_list(cluster, maui):
    job = cluster.submit("web", count=3)
    cluster.advance(30)
    assert (cluster.state("web"), maui.state(job)) == ("queued", "Idle")

    assert maui.start(job, "b", "a", "a") == OK
    assert (maui.state(job), maui.record(job)["TASKLIST"]) == ("Starting", "b:a:a")
    cluster.deliver()
    assert maui.state(job) == "Running"
    assert [cluster.running_on(f"web-{n}") for n in range(3)] == [["b"], ["a"], ["a"]]


@pytest.mark.parametrize(
    ("hosts", "fields", "text"),
    [
        (["a"], {"cpus": 2}, "needs 2 vCPUs"),
        (["a", "a"], {"count": 2}, "room for 1"),
        (["a"], {"count": 2}, "2 VMs, but 1 hosts"),
        (["b", "b"], {}, "1 VMs, but 2 hosts"),
        (["nowhere"], {}, "does not exist"),
        (["a"], {"host": "b"}, "does not suit"),
        (["b", "b"], {"count": 2, "apart": True}, "different hosts"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(cluster, maui, run, hosts, fields, text):
    run("first", "a")
    job = cluster.submit("second", **fields)
    assert is_refused(maui.start(job, *hosts), text)
    assert cluster.state("second") == "queued"


def test_a_start_past_a_cap_is_refused(cluster, maui, run):
    cluster.add_project("small", max_cpus=1)
    run("first", "a", project="small")
    assert is_refused(maui.start(cluster.submit(project="small"), "b"), "cap of project small")


def test_a_job_is_known_by_its_name_and_id_together(cluster, maui):
    job = cluster.submit("web")
    assert is_refused(maui.ask(f"CMD=CANCELJOB ARG=other.{job.id}"), "there is no job")
    assert maui.ask(f"CMD=REQUEUEJOB ARG={label(job)}").startswith("SC=-810 ")


def test_a_reservation_is_not_started_before_its_time(cluster, maui):
    job = cluster.submit("later", at=cluster.time_in(600), time_s=60)
    assert maui.record(job)["STARTDATE"] == str(int(cluster.clock.now + 600))
    assert is_refused(maui.start(job, "a"), "may not start before")
    cluster.advance(600)
    assert maui.start(job, "a") == OK


@pytest.mark.parametrize("leave", ["suspend", "cancel"])
def test_a_start_into_room_that_is_being_freed_waits_for_it(cluster, maui, run, leave):
    low = run("low", "a", cpus=2)
    high, third = cluster.submit("high", cpus=2), cluster.submit("third")
    assert getattr(maui, leave)(low) == OK
    assert maui.start(high, "a") == OK
    assert is_refused(maui.start(third, "a"), "vCPU")
    assert maui.state(low) == {"suspend": "Suspended", "cancel": "Removed"}[leave]
    assert (maui.state(high), maui.record(high)["TASKLIST"]) == ("Starting", "a")
    assert cluster.state("high") == "queued"

    def is_overbooked(_):
        return cluster.host("a").booked.cpus > 2 or len(cluster.hosts["a"].in_memory()) > 1

    assert cluster.deliver(until=is_overbooked) is None
    assert cluster.running_on("high") == ["a"]


def test_a_start_lapses_if_the_job_that_was_to_be_preempted_stays(cluster, maui, run):
    low, high = run("low", "a", cpus=2), cluster.submit("high", cpus=2)
    cluster.hosts["a"].fail("hypervisor.save")
    assert (maui.suspend(low), maui.start(high, "a")) == (OK, OK)
    cluster.deliver()
    assert (maui.state(low), maui.state(high)) == ("Running", "Idle")
    assert "is back in the queue" in cluster.events("high")[-1]


@pytest.mark.parametrize("ending", ["cancel", "hold"])
def test_a_start_that_waits_can_still_be_cancelled(cluster, maui, run, ending):
    low, high = run("low", "a", cpus=2), cluster.submit("high", cpus=2)
    assert (maui.suspend(low), maui.start(high, "a")) == (OK, OK)
    maui.cancel(high) if ending == "cancel" else cluster.act("high", "hold")
    cluster.advance(5)
    assert maui.state(high) == {"cancel": "Removed", "hold": "Hold"}[ending]
    assert cluster.running_on("high") == []


@pytest.mark.parametrize("save_has_ended", [True, False])
def test_a_suspended_job_resumes_where_it_was_only_when_told(cluster, maui, run, save_has_ended):
    job = run("web", "b", "a")
    assert maui.suspend(job) == OK
    if save_has_ended:
        cluster.advance(30)
    assert (maui.state(job), maui.record(job)["TASKLIST"]) == ("Suspended", "b:a")
    assert maui.resume(job) == OK
    assert maui.state(job) == "Running"
    cluster.deliver()
    assert cluster.state("web") == "running"
    assert cluster.running_on("web-0") == ["b"]


def test_a_job_that_its_owner_suspended_comes_back_only_by_its_owner(cluster, maui, run):
    job = run("web", "a", "b")
    cluster.act("web", "suspend")
    assert maui.state(job) == "Hold"
    cluster.deliver()
    assert is_refused(maui.resume(job), "it is Hold")
    assert is_refused(maui.start(job, "a", "b"), "it is Hold")

    cluster.act("web", "resume")
    assert maui.state(job) == "Idle"
    assert maui.start(job, "b", "a") == OK
    cluster.deliver()
    assert cluster.state("web") == "running"
    assert cluster.running_on("web-0") == ["a"], "each VM stays with its saved memory"


def test_a_job_that_may_not_be_preempted_is_not_suspended(cluster, maui, run):
    assert is_refused(maui.suspend(run("firm", "a", preemptible=False)), "promised")


@pytest.mark.parametrize(
    ("keep", "cause", "state", "disks"),
    [
        (False, "ADMIN", "cancelled", []),
        (False, "WALLCLOCK", "done", ["a"]),
        (True, "ADMIN", "stopped", ["a"]),
        (True, "WALLCLOCK", "stopped", ["a"]),
    ],
)
@pytest.mark.parametrize("before", ["running", "paused", "suspended", "suspending"])
def test_a_cancel_follows_the_rules_on_disks(cluster, maui, run, keep, cause, state, disks, before):
    job = run("web", "a", keep=keep)
    if before != "running":
        cluster.act("web", "pause") if before == "paused" else maui.suspend(job)
    if before != "suspending":
        cluster.deliver()
    assert maui.cancel(job, cause) == OK
    assert maui.state(job) in ("Completed", "Removed")
    cluster.advance(100)
    assert maui.cancel(job, "ADMIN") == OK
    cluster.deliver()
    assert (cluster.state(job.id), cluster.disks_on(job.id)) == (state, disks)
    assert cluster.host("a").booked.cpus == 0
    if disks:
        cluster.act(job.id, "start")
        assert maui.start(job, "a") == OK
        cluster.deliver()
        assert cluster.state("web") == "running"


def test_cancelling_a_kept_job_that_a_restore_adopted_spares_its_disk(cluster, maui):
    job = cluster.submit("web", keep=True)
    backup = cluster.backup()
    assert maui.start(job, "a") == OK
    cluster.deliver()
    cluster.restore(backup)
    cluster.advance(4)
    assert (cluster.state("web"), maui.cancel(job)) == ("running", OK)
    cluster.advance(4)
    assert (cluster.state("web"), cluster.disks_on("web")) == ("stopped", ["a"])


def test_cancelling_a_kept_job_that_waits_to_run_again_spares_its_disk(cluster, maui, run):
    cluster.add_project("own", private_cpus=1, private_memory_mib=128)
    job = run("web", "a", project="own", quota=Quota.PRIVATE)
    cluster.power_off("web")
    cluster.advance(5)
    cluster.act("web", "start")
    assert maui.cancel(job) == OK
    cluster.deliver()
    assert (cluster.state("web"), cluster.disks_on("web")) == ("stopped", ["a"])
