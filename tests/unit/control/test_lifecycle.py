"""How jobs start, end and keep their disks."""

import pytest

from vmq.model.errors import Refused
from vmq.model.units import DAY_S


def states_in_events(cluster, job):
    prefix = f"job {job} is "
    told = [each.removeprefix(prefix) for each in cluster.events(job) if each.startswith(prefix)]
    return [each.partition(":")[0] for each in told]


def test_each_change_of_state_is_an_event(cluster):
    cluster.run("web")
    for verb in ("pause", "unpause", "suspend", "resume", "shutdown"):
        cluster.act("web", verb)
        cluster.deliver()
    assert states_in_events(cluster, "web") == [
        *("queued", "starting", "running", "paused", "running", "suspending", "suspended"),
        *("resuming", "running", "stopping", "done"),
    ]
    cluster.assert_empty()


@pytest.mark.parametrize(
    ("verb", "message"),
    [
        ("unpause", "it is running, not paused"),
        ("resume", "it is running, not suspended"),
        ("start", "it is running, not stopped"),
        ("hold", "it is running, not queued"),
        ("release", "it is running, not held"),
    ],
)
def test_a_verb_that_the_state_forbids_is_refused(cluster, verb, message):
    cluster.run("web")
    with pytest.raises(Refused, match=f"cannot {verb} job web: {message}"):
        cluster.act("web", verb)


def test_one_operation_at_a_time_except_for_destroy(cluster):
    cluster.run("web")
    (pause,) = cluster.act("web", "pause")
    with pytest.raises(Refused, match="until the pause of web is over"):
        cluster.act("web", "reboot")
    cluster.act("web", "destroy")
    cluster.deliver()
    assert (cluster.operation(pause).state, cluster.state("web")) == ("superseded", "cancelled")


@pytest.mark.parametrize(
    ("keep", "ending", "state", "has_disk"),
    [
        (False, "power_off", "done", False),
        (False, "crash", "failed", True),
        (False, "time", "done", True),
        (True, "power_off", "stopped", True),
        (True, "crash", "stopped", True),
        (True, "time", "stopped", True),
    ],
)
def test_the_rules_for_disks(cluster, keep, ending, state, has_disk):
    cluster.run("web", keep=keep, time_s=100)
    if ending == "time":
        cluster.advance(101)
    else:
        getattr(cluster, ending)("web")
    cluster.deliver()
    assert (cluster.state("web"), bool(cluster.disks_on("web"))) == (state, has_disk)
    assert cluster.running_on("web") == []
    cluster.advance(DAY_S + 10_000)
    assert bool(cluster.disks_on("web")) == keep


def test_a_crashed_job_starts_again_on_its_disk_only_within_the_grace_period(cluster):
    home = cluster.run("web").vms[0].host
    cluster.crash("web")
    cluster.deliver()
    assert cluster.host(home).booked.disk_mib == 1
    cluster.act("web", "start")
    cluster.deliver()
    assert cluster.running_on("web") == [home]
    cluster.crash("web")
    cluster.advance(2 * DAY_S)
    with pytest.raises(Refused, match="its disk is gone"):
        cluster.act("web", "start")
    cluster.assert_empty()


def test_time_counts_only_on_a_host_and_the_owner_is_warned(cluster):
    cluster.run("web", time_s=3600)
    cluster.advance(1000)
    cluster.act("web", "suspend")
    cluster.deliver()
    cluster.advance(50_000)
    cluster.act("web", "resume")
    cluster.deliver()
    cluster.advance(2500)
    assert cluster.state("web") == "running"
    assert sum("will run out of time" in message for message in cluster.events("web")) == 1
    cluster.advance(101)
    assert (cluster.state("web"), cluster.job("web").reason) == (
        "done",
        "its time limit of 1h ran out",
    )


def test_a_failed_start_is_tried_on_another_host(cluster):
    cluster.submit("web")
    first = cluster.deliver(until=lambda message: hasattr(message, "order")).order.host
    cluster.hosts[first].fail("hypervisor.start")
    cluster.deliver()
    assert cluster.state("web") == "running"
    assert cluster.disks_on("web") == cluster.running_on("web") != [first]


def test_three_failed_starts_fail_the_job_with_the_cause(make_cluster):
    cluster = make_cluster(4)
    for host in cluster.hosts.values():
        host.fail("hypervisor.start")
    cluster.submit("web")
    cluster.deliver()
    assert cluster.state("web") == "failed"
    assert cluster.job("web").reason.startswith("could not start on ")
    assert states_in_events(cluster, "web").count("starting") == 3
    cluster.assert_empty()


def test_a_group_starts_whole_or_not_at_all(cluster):
    cluster.run("one")
    cluster.submit("group", count=4)
    cluster.advance(10)
    assert [vm.state for vm in cluster.job("group").vms] == ["queued"] * 4

    cluster.hosts["b"].fail("hypervisor.start")
    cluster.act("one", "destroy")
    cluster.deliver()
    assert states_in_events(cluster, "group") == [
        *("queued", "starting", "stopping", "queued", "starting", "running")
    ]


def test_a_vm_of_a_group_frees_its_own_room(cluster):
    cluster.run("pair", count=2, memory_mib=256)
    cluster.power_off("pair-0")
    cluster.run("next", memory_mib=256)
    assert cluster.state("pair") == "running"
    cluster.power_off("pair-1")
    cluster.deliver()
    assert cluster.state("pair") == "done"


def test_a_failed_save_leaves_the_whole_group_running(cluster):
    cluster.run("pair", count=2, apart=True)
    cluster.hosts["b"].fail("hypervisor.save")
    operations = cluster.act("pair", "suspend")
    cluster.deliver()
    assert sorted(cluster.operation(each).state for each in operations) == ["failed", "succeeded"]
    assert [vm.state for vm in cluster.job("pair").vms] == ["running", "running"]
    assert cluster.job("pair").reason.startswith("could not suspend on b")


def test_a_suspended_job_holds_disk_for_its_memory_and_resumes_at_home(cluster):
    cluster.run("web", host="b")
    cluster.run("other", host="b")
    cluster.act("web", "suspend")
    cluster.deliver()
    booked = cluster.host("b").booked
    assert (booked.memory_mib, booked.disk_mib) == (128, 2 + 128)
    cluster.act("web", "resume")
    cluster.deliver()
    assert (cluster.running_on("web"), cluster.host("b").booked.disk_mib) == (["b"], 2)


def test_a_suspension_that_would_overbook_the_disk_is_refused(make_cluster):
    cluster = make_cluster(1, disk="100M")
    cluster.run("web")
    with pytest.raises(Refused, match="too little disk for its memory"):
        cluster.act("web", "suspend")
