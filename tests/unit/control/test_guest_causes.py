"""What a host does to a guest by itself reaches its owner and `vmq doctor`, with its cause."""

import pytest
from msgspec.structs import replace
from sqlalchemy import select

from vmq.control.jobs import commands, vms
from vmq.control.jobs.lookup import find_job, find_vm
from vmq.control.monitoring.checkup import checkup
from vmq.control.placement import explanations
from vmq.messaging.reports import Cause
from vmq.model.commands import Command
from vmq.model.units import HOUR_S
from vmq.store.tables import Event
from vmq_workers.reporting.observer import DomainObserver
from vmq_workers.reporting.outbox import Outbox
from vmq_workers.virt.hypervisor import DomainState


@pytest.fixture
def cluster(make_cluster):
    return make_cluster(1)


@pytest.fixture
def hypervisor(cluster):
    return cluster.hosts["a"].hypervisor


@pytest.fixture
def released_worker(monkeypatch):
    """It gives no causes."""
    state_of = DomainObserver._state_of
    monkeypatch.setattr(
        DomainObserver, "_state_of", lambda *args: replace(state_of(*args), cause=None)
    )


def told(cluster):
    with cluster.plane.read() as tx:
        events = select(Event).where(Event.notification.is_not(None)).order_by(Event.id)
        return [(event.notification, event.message) for event in tx.session.scalars(events)]


def why(cluster, job):
    with cluster.plane.read() as tx:
        caller = cluster.callers["admin"]
        return explanations.why(tx, caller, find_job(tx, caller, job))


def doctor(cluster):
    findings = [each for each in checkup(cluster.plane) if each.check == "guests"]
    return " ".join(each.text for each in findings if each.level != "ok")


def stall(cluster, vm, host="a"):
    cluster.hosts[host].volume.size_bytes = 0
    cluster.hosts[host].hypervisor.write(cluster.vm_id(vm), b"more")
    cluster.deliver()


def outcome_of(cluster, job, verb):
    (operation,) = cluster.act(job, verb)
    cluster.deliver()
    return cluster.operation(operation)


def test_a_full_disk_stops_the_jobs_clock_until_there_is_room(cluster):
    started_at = cluster.run("web", time_s=HOUR_S).started_at
    cluster.advance(600)
    stall(cluster, "web")
    job = cluster.job("web")
    assert (job.state, job.reason) == ("paused", job.pause_reason)
    assert "the disk of a is full" in job.reason
    assert job.reason == why(cluster, "web").reason
    assert job.reason in doctor(cluster)
    assert "is full" in outcome_of(cluster, "web", "unpause").error

    cluster.advance(2 * HOUR_S)
    assert (cluster.state("web"), cluster.job("web").time_used_s) == ("paused", pytest.approx(600))
    cluster.hosts["a"].volume.size_bytes = 2**30
    cluster.advance(1)
    job = cluster.job("web")
    assert (job.state, job.reason, job.started_at) == ("running", None, started_at)
    assert cluster.hosts["a"].disk_of(job.vms[0].id).endswith(b"more")
    assert [name for name, _ in told(cluster)] == ["started", "paused", "unpaused"]
    assert doctor(cluster) == ""
    cluster.advance(2990)
    assert cluster.state("web") == "running"
    cluster.advance(20)
    assert cluster.state("web") == "done"


def test_tries_that_meet_the_same_io_error_are_not_news(cluster, hypervisor):
    cluster.run("web")
    hypervisor.has_io_errors = True
    hypervisor.write(cluster.vm_id("web"), b"more")
    cluster.hosts["a"].clock.on_sleep = cluster.deliver
    cluster.advance(200, step_s=10)
    assert 3 < cluster.hosts["a"].faults.calls.count("hypervisor.unpause") < 10
    assert "I/O error" in cluster.job("web").reason
    cluster.hosts["a"].clock.on_sleep = lambda: None
    assert "I/O errors" in outcome_of(cluster, "web", "unpause").error
    hypervisor.has_io_errors = False
    cluster.advance(40, step_s=10)
    assert [name for name, _ in told(cluster)] == ["started", "paused", "unpaused"]


def test_a_stalled_guest_goes_on_after_a_restart_of_its_worker(cluster):
    cluster.run("web")
    stall(cluster, "web")
    cluster.hosts["a"].restart_worker(lose_ledger=True)
    cluster.hosts["a"].volume.size_bytes = 2**30
    cluster.advance(2)
    assert cluster.state("web") == "running"


def test_a_stalled_guest_goes_on_at_the_target_of_a_migration(cluster):
    cluster.run("web")
    cluster.add_host("b")
    stall(cluster, "web")
    cluster.migrate("web")
    cluster.deliver()
    job = cluster.job("web")
    assert (job.state, job.reason, job.vms[0].host) == ("running", None, "b")


def test_one_stalled_guest_stops_the_clock_of_its_job(cluster):
    cluster.run("pair", count=2)
    stall(cluster, "pair-1")
    cluster.advance(100)
    job = cluster.job("pair")
    assert (job.state, job.time_used_s) == ("running", 0)
    assert told(cluster)[-1] == ("paused", f"job pair is running: {job.reason}")
    assert job.reason.startswith("pair-1 was paused")


@pytest.mark.parametrize(
    ("cause", "words"),
    [(None, "not at vmq's request"), (Cause.WATCHDOG, "watchdog"), (Cause.QEMU_ERROR, "by QEMU")],
)
def test_any_other_pause_waits_for_the_owner(cluster, hypervisor, cause, words):
    cluster.run("web")
    hypervisor.pause_guest(cluster.vm_id("web"), cause)
    cluster.deliver()
    assert words in cluster.job("web").reason
    cluster.advance(100)
    assert (cluster.state("web"), cluster.job("web").time_used_s) == ("paused", 0)
    assert words in told(cluster)[-1][1]
    assert outcome_of(cluster, "web", "unpause").error is None
    cluster.advance(100)
    assert (cluster.job("web").reason, cluster.job("web").time_used_s) == (None, 100)


def test_the_owners_own_pause_has_no_cause_and_counts(cluster):
    cluster.run("web")
    outcome_of(cluster, "web", "pause")
    cluster.advance(100)
    job = cluster.job("web")
    assert (job.state, job.reason, job.time_used_s) == ("paused", None, 100)


def test_a_worker_that_gives_no_cause_still_stops_the_clock(cluster, released_worker):
    cluster.run("web")
    stall(cluster, "web")
    cluster.advance(100)
    assert (cluster.state("web"), cluster.job("web").time_used_s) == ("paused", 0)
    assert "paused the guest again" in outcome_of(cluster, "web", "unpause").error


@pytest.mark.parametrize("shape", [{}, {"keep": True}, {"count": 3, "keep": True}])
@pytest.mark.parametrize(
    ("state", "cause", "words"),
    [
        (DomainState.CRASHED, Cause.PANIC, "its kernel panicked"),
        (DomainState.CRASHED, Cause.QEMU_DIED, "its QEMU failed or was killed"),
        (DomainState.STOPPED, Cause.DESTROYED, "virsh destroy"),
        (DomainState.STOPPED, None, "went down with its host"),
    ],
)
def test_the_owner_is_told_once_of_a_crash(cluster, hypervisor, shape, state, cause, words):
    for vm in cluster.run("web", **shape).vms:
        hypervisor.end_guest(vm.id, state, cause)
    cluster.deliver()
    (_, (name, message)) = told(cluster)
    assert name == "failed"
    for text in (message, cluster.job("web").reason, why(cluster, "web").reason, doctor(cluster)):
        assert words in text
    assert cluster.job("web").vms[0].disk_warning


def test_the_cause_of_a_crash_outlasts_libvirts_memory(cluster, hypervisor):
    vm = cluster.run("web").vms[0]
    cluster.hosts["a"].cut_off()
    hypervisor.end_guest(vm.id, DomainState.CRASHED, Cause.PANIC)
    cluster.deliver()
    hypervisor.restart_daemon()
    cluster.hosts["a"].restart_worker()
    cluster.hosts["a"].reconnect()
    cluster.advance(1)
    assert "panicked" in cluster.job("web").reason


@pytest.mark.parametrize("gives_causes", [True, False])
def test_a_forced_stop_is_said_and_saving_its_disk_warns(
    cluster, hypervisor, gives_causes, request
):
    if not gives_causes:
        request.getfixturevalue("released_worker")
    cluster.run("web", keep=True)
    hypervisor.obeys_power_button = False
    cluster.act("web", "shutdown")
    cluster.advance(70)
    assert cluster.job("web").reason == (
        "it was shut down by admin; the guest was forced off, since it did not obey the power "
        "button within 1m"
    )
    with cluster.plane.write() as tx:
        vms.save_image(tx, find_vm(tx, cluster.callers["admin"], "web"), "copy")
    assert cluster.events("web")[-1].startswith("image copy: web was forced off or crashed")
    cluster.deliver()

    hypervisor.obeys_power_button = True
    for verb in ("start", "shutdown"):
        cluster.act("web", verb)
        cluster.advance(2)
    job = cluster.job("web")
    assert (job.reason, job.vms[0].disk_warning) == ("it was shut down by admin", None)


def test_a_guest_that_obeyed_is_not_called_forced_because_its_report_is_late(cluster, hypervisor):
    cluster.run("web", keep=True)
    hypervisor.obeys_power_button = False
    cluster.act("web", "shutdown")
    cluster.deliver()
    cluster.hosts["a"].cut_off()
    cluster.power_off("web")
    cluster.advance(90)
    cluster.hosts["a"].reconnect()
    cluster.advance(5)
    assert (cluster.state("web"), cluster.job("web").vms[0].disk_warning) == ("stopped", None)


def test_a_mute_guest_gets_a_hint_until_it_prints(cluster, hypervisor):
    hypervisor.boots_guests = False
    vm = cluster.run("web", keep=True).vms[0]
    cluster.advance(10)
    assert cluster.job("web").hint is None
    cluster.advance(20)
    assert "may not have booted" in cluster.job("web").hint
    assert why(cluster, "web").hint == cluster.job("web").hint
    hypervisor.print(vm.id, b"hello")
    cluster.advance(1)
    assert cluster.job("web").hint is None
    assert sum("may not have booted" in event for event in cluster.events("web")) == 1

    for verb in ("shutdown", "start"):
        cluster.act("web", verb)
        cluster.advance(30)
    assert cluster.job("web").hint, "what an earlier boot printed does not count"


def test_a_silent_guest_that_reads_its_disk_gets_no_hint(cluster):
    cluster.run("web")
    cluster.advance(100)
    assert cluster.job("web").hint is None


@pytest.mark.parametrize(
    ("boots", "user_data", "words"),
    [
        (True, None, "it needs cloud-init"),
        (True, "#cloud-config\npackages: [gcc]", "that its user data installs count"),
        (False, "#cloud-config\npackages: [gcc]", "may not have booted"),
    ],
)
def test_the_boot_timeout_names_the_likely_cause(cluster, hypervisor, boots, user_data, words):
    hypervisor.boots_guests = boots
    cluster.add_image("cloud")
    cluster.run("build", image="cloud", user_data=user_data, command=Command(argv=("make",)))
    cluster.advance(301)
    with cluster.plane.write() as tx:
        commands.fail_unanswered(tx)
    assert words in cluster.job("build").reason


def test_a_migration_is_at_100_percent_only_when_it_is_over(cluster, monkeypatch):
    """The released worker says so as soon as the disk is through."""
    send_progress = Outbox.send_progress
    cluster.run("web")
    cluster.add_host("b")
    monkeypatch.setattr(Outbox, "send_progress", lambda *args: send_progress(*args[:2], 1.0))
    operation, seen = cluster.migrate("web"), set()

    def note(_):
        view = cluster.operation(operation)
        seen.add((view.state, f"{view.progress or 0:.0%}"))

    cluster.deliver(until=note)
    note(None)
    assert {("pending", "99%"), ("succeeded", "100%")} <= seen
    assert ("pending", "100%") not in seen
