"""The lifecycle layer is the only writer, and it hears of every change without being told."""

import ast
from dataclasses import replace
from pathlib import Path

import pytest

import vmq
from vmq.control.lifecycle import gates, job_state
from vmq.control.placement import explanations
from vmq.control.planner_input.snapshots import build_snapshot
from vmq.store.tables import Job

_SOURCE = Path(vmq.__file__).parent
_OWNED = {
    *("state", "desired_state", "target_state", "gate", "stop_reason", "wait_reason", "ended_at"),
    *("active", "saved_mib", "charged_since", "bookings"),
}


def writes_in(source):
    """The lines that set what the layer owns, on anything but an operation, or make a booking."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Attribute(value=ast.Name("operation" | "self")):
                pass
            case ast.Attribute(attr=name, ctx=ast.Store()) if name in _OWNED:
                yield node.lineno
            case ast.Call(ast.Name("Booking")) | ast.Call(
                ast.Attribute(attr="new_row"), [ast.Name("Booking")]
            ):
                yield node.lineno
            case ast.Call(ast.Attribute(ast.Attribute(attr="bookings"), "append" | "remove")):
                yield node.lineno


def test_no_other_package_writes_states_reasons_or_bookings():
    found = [
        f"{path.relative_to(_SOURCE)}:{line}"
        for package in ("control", "federation", "wiki", "api")
        for path in (_SOURCE / package).rglob("*.py")
        if path.parent.name != "lifecycle" and path.name != "detached.py"  # which loads rows
        for line in writes_in(path.read_text())
    ]
    assert found == []


@pytest.mark.parametrize(
    "line", ["vm.job.state = x", "a, job.stop_reason = x", "Booking()", "vm.bookings.remove(x)"]
)
def test_that_check_sees_a_write(line):
    assert list(writes_in(line)) == [1]


def snapshot(cluster):
    with cluster.plane.read() as tx:
        return build_snapshot(tx)


@pytest.mark.parametrize(
    "change",
    [
        lambda job: setattr(job, "spec", replace(job.spec, priority=-1)),
        lambda job: setattr(job.vms[0], "charged_since", 1.0),
        lambda job: setattr(job.vms[0].bookings[0], "saved_mib", 5),
        lambda job: job.vms[0].bookings.clear(),
    ],
    ids=["job", "vm", "booking", "no booking"],
)
def test_any_write_reaches_the_cached_snapshot_and_those_who_watch(cluster, change):
    job, before = cluster.run("web"), snapshot(cluster)
    with cluster.plane.write() as tx:
        change(tx.session.get(Job, job.id))
    assert snapshot(cluster) != before
    assert cluster.job("web").revision == job.revision + 1


def test_heartbeats_and_passes_that_bring_nothing_new_change_no_job(cluster):
    cluster.run("wide", count=4)
    cluster.submit("waiting")
    cluster.advance(3)
    before = [cluster.job(name).revision for name in ("wide", "waiting")]
    cluster.advance(30)
    assert [cluster.job(name).revision for name in ("wide", "waiting")] == before


def test_a_new_gate_is_one_function(cluster, monkeypatch):
    monkeypatch.setattr(gates, "_GATES", list(gates._GATES))

    @gates.gate
    def low_priority(tx, job):
        return "its priority is below 0" if job.spec.priority < 0 else None

    job = cluster.submit("low", priority=-1)
    cluster.run("other")
    with cluster.plane.read() as tx:
        (entry,) = explanations.queue(tx, cluster.callers["admin"], 10)
    assert (entry.name, entry.reason) == ("low", "its priority is below 0")
    assert cluster.job("low").wait_reason == entry.reason

    with cluster.plane.write() as tx:
        row = tx.session.get(Job, job.id)
        row.spec = replace(row.spec, priority=0)
    cluster.deliver()
    assert cluster.state("low") == "running"


def test_the_end_of_one_job_can_open_the_gate_of_another(cluster, monkeypatch):
    first, on_job_end = cluster.run("first"), job_state.on_job_end
    monkeypatch.setattr(gates, "_GATES", list(gates._GATES))

    @gates.gate
    def dependency(tx, job):
        return None if tx.session.get(Job, first.id).ended_at else "it waits for job first"

    def tell_the_next(tx, job):
        on_job_end(tx, job)
        tx.changed_jobs.add(tx.session.get(Job, job.id + 1))

    monkeypatch.setattr(job_state, "on_job_end", tell_the_next)
    cluster.submit("second")
    cluster.advance(5)
    assert cluster.job("second").reason == "it waits for job first"
    cluster.power_off("first")
    cluster.deliver()
    assert cluster.state("second") == "running"


def test_an_evacuation_that_finds_no_room_changes_no_job(cluster):
    job = cluster.run("wide", count=4)
    cluster.drain("a", evacuate=True)
    cluster.advance(30)
    assert cluster.job("wide").revision == job.revision


@pytest.mark.parametrize(
    ("end", "state"),
    [
        (lambda cluster: cluster.power_off("web"), "done"),
        (lambda cluster: cluster.crash("web"), "failed"),
        (lambda cluster: cluster.act("web", "destroy"), "cancelled"),
    ],
)
def test_every_end_passes_through_the_hook_once(cluster, monkeypatch, end, state):
    ended, on_job_end = [], job_state.on_job_end

    def spy(tx, job):
        ended.append(job.state)
        on_job_end(tx, job)

    monkeypatch.setattr(job_state, "on_job_end", spy)
    cluster.run("web")
    end(cluster)
    cluster.advance(60)
    assert ended == [state]
    assert cluster.job("web").ended_at is not None


def test_why_a_job_stopped_is_kept_beside_why_it_waits(make_cluster):
    cluster = make_cluster(memory="128M")
    cluster.run("long")
    urgent = cluster.run("urgent", now=True, time_s=600)
    cluster.advance(2)
    job = cluster.job("long")
    assert (job.state, job.stop_reason) == ("suspended", f"it made way for job {urgent.id}")
    assert job.reason == job.wait_reason
    assert "128 MiB" in job.wait_reason
    with cluster.plane.read() as tx:
        why = explanations.why(tx, cluster.callers["admin"], tx.session.get(Job, job.id))
    assert (why.stop_reason, why.reason) == (job.stop_reason, job.wait_reason)

    cluster.act("urgent", "destroy")
    cluster.deliver()
    job = cluster.job("long")
    assert (job.state, job.stop_reason, job.wait_reason) == ("running", None, None)


def test_why_a_start_failed_is_kept_while_the_job_waits_for_another_host(make_cluster):
    cluster = make_cluster(memory="128M")
    cluster.hosts["a"].fail("hypervisor.start")
    cluster.submit("unlucky")
    cluster.deliver(until=lambda _: cluster.state("unlucky") == "starting")
    cluster.run("first", priority=5)
    job = cluster.job("unlucky")
    assert job.stop_reason.startswith("could not start on a: ")
    assert "128 MiB" in job.wait_reason


def test_a_job_that_is_held_or_destroyed_drops_its_old_wait_reason(cluster):
    cluster.run("wide", count=4)
    cluster.submit("waiting")
    cluster.deliver()
    cluster.act("waiting", "hold")
    assert cluster.job("waiting").reason == "it was held by admin"
    cluster.act("waiting", "destroy")
    job = cluster.job("waiting")
    assert (job.reason, job.wait_reason) == ("it was destroyed by admin", None)
