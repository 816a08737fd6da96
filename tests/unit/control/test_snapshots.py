"""Snapshots, from the request to the files on the hosts."""

from dataclasses import replace

import pytest

from tests.fakes.faults import Killed, Moment
from tests.lab import disk_requests as ask
from tests.lab.memory_broker import Step
from vmq.control.jobs import vms
from vmq.control.jobs.lookup import find_vm
from vmq.model.commands import Command
from vmq.model.errors import Invalid, NotFound, Refused
from vmq.model.hosts import Feature
from vmq.model.snapshots import MAX_SNAPSHOTS
from vmq.model.units import MIB
from vmq_workers.reporting.heartbeats import HeartbeatCollector

WITH_STATE = {"secure_boot": True, "tpm": True, "data_disks_mib": (1,), "keep": True}
ERRORS = (
    pytest.param(Killed(), id="killed"),
    pytest.param(OSError("I/O error"), id="failing", marks=pytest.mark.slow),
)


def host_of(cluster, vm="web"):
    return cluster.hosts[cluster.job(vm).vms[0].host]


def write(cluster, data):
    host_of(cluster).hypervisor.write(cluster.vm_id("web"), data)


def disk(cluster):
    """Without the dot that each run of the guest adds."""
    return host_of(cluster).disk_of(cluster.vm_id("web")).replace(b".", b"")


def files(cluster):
    return host_of(cluster).files_of(cluster.vm_id("web"))


def error_of(cluster, operation):
    cluster.deliver()
    for _ in range(10):
        if (view := cluster.operation(operation)).state != "pending":
            return view.error
        cluster.advance(15, step_s=15)
    raise AssertionError(f"the {view.kind} never ends")


def act(cluster, *verbs):
    for verb in verbs:
        cluster.act("web", verb)
        cluster.deliver()


def run_with_snapshot(cluster, **fields):
    cluster.run("web", **WITH_STATE | fields)
    write(cluster, b"old")
    assert error_of(cluster, ask.add(cluster, "web", "first")) is None
    write(cluster, b"new")


def assert_boots_as_it_was(cluster):
    assert (cluster.state("web"), disk(cluster)) == ("running", b"disk:old")
    for host in cluster.hosts.values():
        assert host.hypervisor.lost_states + host.hypervisor.corruptions == []


@pytest.mark.parametrize(
    ("verbs", "state", "is_clean"),
    [
        ((), "running", False),
        (("pause",), "paused", False),
        (("suspend",), "suspended", False),
        (("shutdown",), "stopped", True),
    ],
)
def test_a_snapshot_leaves_its_vm_as_it_is(cluster, verbs, state, is_clean):
    cluster.run("web", **WITH_STATE)
    act(cluster, *verbs)
    operation = ask.add(cluster, "web", "first")
    assert [each.state for each in ask.listed(cluster, "web")] == ["taking"]
    assert error_of(cluster, operation) is None
    (taken,) = ask.listed(cluster, "web")
    assert (taken.state, taken.is_clean, cluster.state("web")) == ("ready", is_clean, state)
    copied = {name.partition(".")[2] for name in files(cluster) if name.startswith("snapshot-")}
    assert copied == {"disk0.qcow2", "disk1.qcow2", "uefi-variables", "tpm2-00.permall"}
    act(cluster, "destroy")
    cluster.assert_empty()


def test_a_running_vm_goes_back_without_giving_up_its_room(make_cluster):
    cluster = make_cluster(1, memory="128M")
    run_with_snapshot(cluster)
    cluster.submit("next")
    cluster.advance(100)
    for _ in range(2):
        assert error_of(cluster, ask.restore(cluster, "web", "first")) is None
        assert_boots_as_it_was(cluster)
        write(cluster, b"newer")
    assert (cluster.state("next"), cluster.job("web").time_used_s) == ("queued", 100)


@pytest.mark.parametrize("verb", ["suspend", "shutdown"])
def test_a_vm_that_is_not_running_ends_up_stopped_without_its_memory(cluster, verb):
    run_with_snapshot(cluster)
    booked_mib = cluster.host("a").booked.disk_mib
    act(cluster, verb)
    assert error_of(cluster, ask.restore(cluster, "web", "first")) is None
    assert (cluster.state("web"), cluster.host("a").booked.disk_mib) == ("stopped", booked_mib)
    assert "memory" not in files(cluster)
    assert "may hold a damaged file system" in cluster.job("web").vms[0].disk_warning
    act(cluster, "start")
    assert_boots_as_it_was(cluster)


def test_a_suspended_vm_that_waits_for_room_goes_on_waiting_and_then_boots(make_cluster):
    cluster = make_cluster(1, memory="128M")
    run_with_snapshot(cluster)
    act(cluster, "suspend")
    cluster.run("other")
    act(cluster, "resume")
    assert error_of(cluster, ask.restore(cluster, "web", "first")) is None
    assert cluster.state("web") == "queued"
    cluster.act("other", "destroy")
    cluster.deliver()
    assert_boots_as_it_was(cluster)


def test_a_vm_that_was_suspended_as_idle_boots_again(cluster):
    run_with_snapshot(cluster, suspend_idle_s=60)
    cluster.advance(150, step_s=15)
    assert cluster.job("web").wakes_on_use
    assert error_of(cluster, ask.restore(cluster, "web", "first")) is None
    assert_boots_as_it_was(cluster)


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("verbs", [(), ("suspend",), ("shutdown",)])
def test_snapshots_go_wherever_the_vm_goes(make_cluster, shared, verbs):
    cluster = make_cluster(2, shared=shared)
    run_with_snapshot(cluster)
    booked_mib = cluster.host("a").booked.disk_mib
    act(cluster, *verbs)
    assert error_of(cluster, cluster.migrate("web", "b")) is None
    assert error_of(cluster, ask.restore(cluster, "web", "first")) is None
    act(cluster, *["start"] * len(verbs))
    assert_boots_as_it_was(cluster)
    assert [cluster.host(name).booked.disk_mib for name in "ab"] == [0, booked_mib]


def test_a_migration_whose_snapshots_cannot_follow_leaves_the_guest_where_it_is(cluster):
    run_with_snapshot(cluster)
    cluster.hosts["b"].fail("api.get_file", error=Refused("no such file"))
    assert "could not be sent" in error_of(cluster, cluster.migrate("web", "b"))
    operation = cluster.migrate("web", "b")
    cluster.deliver(until=lambda step: isinstance(step, Step) and "export_read" in step.call.task)
    cluster.cancel_migration("web")
    assert error_of(cluster, operation) == "it was cancelled"
    assert (cluster.running_on("web"), cluster.hosts["b"].leftovers()) == (["a"], [])


def test_a_vm_goes_to_no_host_that_lacks_room_for_its_snapshots(make_cluster):
    cluster = make_cluster(1)
    cluster.add_host("b", disk="102M")
    cluster.run("web", disk_mib=100, keep=True, host="a")
    write(cluster, bytes(2 * MIB))
    assert error_of(cluster, ask.add(cluster, "web", "large")) is None
    act(cluster, "shutdown")
    with pytest.raises(Refused, match="disk"):
        cluster.migrate("web", "b")
    assert error_of(cluster, ask.remove(cluster, "web", "large")) is None
    assert (ask.listed(cluster, "web"), list(files(cluster))) == ([], ["disk0.qcow2"])
    assert error_of(cluster, cluster.migrate("web", "b")) is None


def test_a_start_waits_for_a_host_with_room_for_the_snapshots(make_cluster):
    cluster = make_cluster(1)
    cluster.run("web", disk_mib=100, keep=True)
    cluster.add_host("b", disk="100M")
    assert error_of(cluster, ask.add(cluster, "web", "first")) is None
    act(cluster, "shutdown")
    cluster.drain("a")
    act(cluster, "start")
    assert cluster.state("web") == "queued"
    assert error_of(cluster, ask.remove(cluster, "web", "first")) is None
    assert cluster.running_on("web") == ["b"]


@pytest.mark.parametrize(
    ("disk_size", "terms", "message"),
    [
        ("105M", {}, "snapshot second needs 3 MiB of disk, and a has 2 MiB"),
        ("1G", {"max_storage_mib": 5}, "needs 3 MiB; project lab has 2 MiB left of its storage"),
    ],
)
def test_a_snapshot_is_refused_before_it_is_written(make_cluster, disk_size, terms, message):
    cluster = make_cluster(1, disk=disk_size)
    cluster.add_project("lab", **terms)
    cluster.run("web", project="lab", disk_mib=100)
    write(cluster, bytes(2 * MIB))
    assert error_of(cluster, ask.add(cluster, "web", "first")) is None
    cluster.hosts["a"].faults.calls.clear()
    assert message in error_of(cluster, ask.add(cluster, "web", "second"))
    assert "hypervisor.begin_copy" not in cluster.hosts["a"].faults.calls
    assert [each.name for each in ask.listed(cluster, "web")] == ["first"]


def calls_of(make_cluster, prepare, request):
    """Each call that the host makes for the request, as its name and which of that name it is."""
    prepare(cluster := make_cluster(1))
    (calls := cluster.hosts["a"].faults.calls).clear()
    error_of(cluster, request(cluster))
    changing = ("write", "rename", "remove", "copy", "pause", "destroy", "undefine")
    return [(c, calls[:n].count(c)) for n, c in enumerate(calls) if c.endswith(changing)]


def break_at(host, call, earlier, error):
    def watch(name, moment):
        if name == call and moment.name == "AFTER" and host.faults.calls.count(call) > earlier:
            host.faults.watcher = None
            raise error

    host.faults.calls.clear()
    host.faults.watcher = watch


@pytest.mark.parametrize("error", ERRORS)
def test_a_restore_that_is_cut_short_anywhere_is_whole_or_changes_nothing(make_cluster, error):
    def restore(cluster):
        return ask.restore(cluster, "web", "first")

    run_with_snapshot(cluster := make_cluster(1))
    for call, earlier in calls_of(make_cluster, run_with_snapshot, restore):
        break_at(cluster.hosts["a"], call, earlier, error)
        if error_of(cluster, restore(cluster)):
            assert not isinstance(error, Killed)
            assert (cluster.state("web"), disk(cluster)) == ("running", b"disk:oldnew")
            continue
        assert_boots_as_it_was(cluster)
        assert not any(name.startswith("staged") for name in files(cluster))
        write(cluster, b"new")


@pytest.mark.parametrize("error", ERRORS)
def test_a_snapshot_that_is_cut_short_anywhere_leaves_the_guest_running(make_cluster, error):
    def run(cluster):
        cluster.run("web", **WITH_STATE, time_s=10_000)

    def add(cluster):
        return ask.add(cluster, "web", "first")

    run(cluster := make_cluster(1))
    before, host = set(files(cluster)), cluster.hosts["a"]
    for call, earlier in calls_of(make_cluster, run, add):
        break_at(host, call, earlier, error)
        assert (error_of(cluster, add(cluster)) is None) == isinstance(error, Killed)
        (guest,) = host.hypervisor.guests.values()
        assert (cluster.state("web"), guest.state.name, guest.copies) == ("running", "RUNNING", {})
        if isinstance(error, Killed):
            assert len(files(cluster).keys() - before) == 4
            assert error_of(cluster, ask.remove(cluster, "web", "first")) is None
        assert (ask.listed(cluster, "web"), set(files(cluster))) == ([], before)


def test_a_restore_that_a_power_cut_ends_halfway_is_finished_by_the_next_start(cluster):
    run_with_snapshot(cluster)
    host = cluster.hosts["a"]

    def cut_power():
        host.cut_power()
        raise Killed

    host.faults.once("files.rename", Moment.AFTER, cut_power)
    operation = ask.restore(cluster, "web", "first")
    cluster.advance(120, step_s=10)
    cluster.fence("a")
    assert "fenced" in error_of(cluster, operation)
    host.power_on()
    cluster.advance(60, step_s=10)
    act(cluster, "start")
    assert_boots_as_it_was(cluster)


def test_a_snapshot_that_gives_way_to_a_time_limit_is_shown_as_incomplete(cluster):
    cluster.run("web", keep=True, time_s=20)
    cluster.hosts["a"].ignores_queue = True
    ask.add(cluster, "web", "first")
    cluster.advance(25)
    cluster.hosts["a"].ignores_queue = False
    cluster.advance(10)
    assert [each.state for each in ask.listed(cluster, "web")] == ["incomplete"]
    with pytest.raises(Refused, match="is incomplete"):
        ask.restore(cluster, "web", "first")
    assert error_of(cluster, ask.add(cluster, "web", "first")) is None
    assert [each.state for each in ask.listed(cluster, "web")] == ["ready"]


@pytest.mark.parametrize("verbs", [(), ("suspend",), ("shutdown",)])
def test_a_rebuilt_vm_is_new_but_keeps_its_addresses_and_snapshots(cluster, verbs):
    run_with_snapshot(cluster)
    macs = cluster.job("web").vms[0].macs
    act(cluster, *verbs)
    assert error_of(cluster, *ask.rebuild(cluster, "web")) is None
    if verbs:
        assert error_of(cluster, cluster.migrate("web")) is None
        act(cluster, "start")
    assert (cluster.state("web"), cluster.job("web").vms[0].macs) == ("running", macs)
    assert files(cluster)["disk0.qcow2"] == b"disk:."
    assert error_of(cluster, ask.restore(cluster, "web", "first")) is None
    assert_boots_as_it_was(cluster)


def test_one_vm_of_a_group_goes_back_while_the_others_run(cluster):
    cluster.run("pair", count=2)
    assert error_of(cluster, ask.add(cluster, "pair-0", "first")) is None
    operation = ask.restore(cluster, "pair-0", "first")
    with pytest.raises(Refused, match="while a VM of its job is given other disks"):
        cluster.migrate("pair-1")
    assert error_of(cluster, operation) is None
    assert [vm.state for vm in cluster.job("pair").vms] == ["running"] * 2
    cluster.act("pair", "suspend")
    cluster.deliver()
    with pytest.raises(Refused, match="its VMs resume together"):
        ask.restore(cluster, "pair-0", "first")
    assert [error_of(cluster, each) for each in ask.rebuild(cluster, "pair")] == [None] * 2
    assert cluster.state("pair") == "stopped"


def test_refusals(cluster):
    cluster.add_image("base")
    cluster.run("web")
    cluster.run("work", image="base", command=Command(argv=("true",)))
    cluster.submit("later", memory_mib=256)
    for number in range(MAX_SNAPSHOTS):
        assert error_of(cluster, ask.add(cluster, "web", f"s{number}")) is None
    cluster.run("filler")
    for request, arguments, error, message in [
        (ask.add, ("web", "s0"), Refused, "has a snapshot s0 already"),
        (ask.add, ("web", "more"), Refused, "16 snapshots, the most allowed"),
        (ask.add, ("web", "../x"), Invalid, "not a valid snapshot name"),
        (ask.restore, ("web", "other"), NotFound, "web has no snapshot 'other'"),
        (ask.add, ("work", "first"), Refused, "during its command"),
        (ask.rebuild, ("work",), Refused, "which has a command"),
        (ask.add, ("later", "first"), Refused, "it has never run"),
        (ask.rebuild, ("later",), Refused, "it has never run"),
    ]:
        with pytest.raises(error, match=message):
            request(cluster, *arguments)


def test_an_older_worker_is_asked_for_nothing_and_sent_no_snapshots(cluster, monkeypatch):
    present = HeartbeatCollector._capabilities
    new = {Feature.SNAPSHOTS, Feature.CLEAN_IMAGES}

    def capabilities(collector, node):
        offered = present(collector, node)
        is_old = collector._settings.name == "b"
        return replace(offered, features=tuple(set(offered.features) - (new if is_old else set())))

    monkeypatch.setattr(HeartbeatCollector, "_capabilities", capabilities)
    cluster.advance(30)
    run_with_snapshot(cluster, host="a")
    with pytest.raises(Refused, match="support for snapshots"):
        cluster.migrate("web", "b")

    cluster.run("old", host="b", keep=True)
    cluster.act("old", "shutdown")
    cluster.deliver()
    for request in (
        lambda: ask.add(cluster, "old", "first"),
        lambda: ask.rebuild(cluster, "old"),
        lambda: ask.resize(cluster, "old", disk_mib=500),
    ):
        with pytest.raises(Refused, match="upgrade the worker of b"):
            request()
    with cluster.plane.write() as tx:
        saving = vms.save_image(tx, find_vm(tx, cluster.callers["admin"], "old"), "saved").id
    assert error_of(cluster, saving) is None
    assert "too old to clean images" in cluster.operation(saving).result
