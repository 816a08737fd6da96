"""`--suspend-idle`: what counts as use, the warning, the suspension, and waking."""

from datetime import UTC, datetime

import pytest
from sqlalchemy import select

from tests.lab import lessons
from tests.lab.memory_broker import Step
from tests.lab.memory_cluster import ADMIN
from vmq.control.jobs import vms, waking
from vmq.control.jobs.lookup import find_vm
from vmq.model.errors import Invalid
from vmq.model.jobs import JobSpec
from vmq.model.vms import GuestPort
from vmq.store.tables import Event

SPAN_S = 200
STEP_S = 20


@pytest.fixture
def cluster(make_cluster):
    return make_cluster(1)


def wait(cluster, span_s, each_step=lambda: None):
    for _ in range(span_s // STEP_S):
        each_step()
        cluster.advance(STEP_S, STEP_S)


def outlast_the_span(cluster):
    cluster.advance(SPAN_S + 160, 60)


def use(cluster, vm, **amounts):
    (host,) = cluster.running_on(vm)
    cluster.hosts[host].hypervisor.use(cluster.vm_id(vm), **amounts)


def wake(cluster, vm):
    caller = cluster.callers[ADMIN]
    with cluster.plane.write(ADMIN) as tx:
        waking.wake(tx, caller, find_vm(tx, caller, vm))
    with cluster.plane.read() as tx:
        return waking.describe(tx, find_vm(tx, caller, vm))


def open_session(cluster, vm):
    caller = cluster.callers[ADMIN]
    with cluster.plane.write(ADMIN) as tx:
        number = vms.open_tunnel(tx, caller, find_vm(tx, caller, vm), GuestPort.CONSOLE).id
    cluster.deliver()
    return cluster.api_storage.streams[number]


def run_warned(cluster, **fields):
    cluster.run("desk", suspend_idle_s=SPAN_S, **fields)
    wait(cluster, STEP_S)
    cluster.advance(120, 60)
    assert cluster.job("desk").idle_suspension


def run_suspended(cluster, **fields):
    run_warned(cluster, **fields)
    cluster.advance(100, 50)
    assert cluster.job("desk").wakes_on_use


def hold_back_the_order(cluster):
    """Let time pass until the order to suspend is in its host's queue."""
    for _ in range(SPAN_S // STEP_S):
        cluster.clock.now += STEP_S
        for host in cluster.hosts.values():
            host.beat()
        cluster.deliver()
        cluster.tick()
        if cluster.deliver(until=lambda message: isinstance(message, Step)):
            return
    raise AssertionError("no order was given")


def test_an_idle_job_is_suspended_after_a_warning_and_no_other_is(cluster):
    cluster.run("plain")
    run_warned(cluster)
    due = cluster.job("desk").idle_suspension.timestamp()
    while cluster.state("desk") == "running":
        assert cluster.clock.now <= due + 2 * STEP_S
        wait(cluster, STEP_S)

    job = cluster.job("desk")
    assert cluster.clock.now >= due
    assert (job.state, job.in_queue, job.wakes_on_use) == ("suspended", False, True)
    assert (job.reason, job.idle_suspension) == ("it was idle for 3m20s", None)
    assert cluster.state("plain") == "running"
    with cluster.plane.read() as tx:
        told = select(Event.notification).filter_by(job_id=job.id).order_by(Event.id)
        assert [each for each in tx.session.scalars(told) if each] == [
            "started",
            "idle",
            "suspended",
        ]


@pytest.mark.parametrize(
    ("each_step", "state"),
    [
        ({"cpu_s": 4.8}, "running"),
        ({"received_bytes": 100_000, "sent_bytes": 100_000}, "running"),
        ({"disk_written_bytes": 6_000_000}, "running"),
        ({"connections": 1}, "running"),
        ({"cpu_s": 3.2, "received_bytes": 140_000, "disk_written_bytes": 4_000_000}, "suspended"),
    ],
)
def test_use_above_any_threshold_keeps_a_job_running(cluster, each_step, state):
    cluster.run("desk", suspend_idle_s=SPAN_S)
    wait(cluster, 260, lambda: cluster.running_on("desk") and use(cluster, "desk", **each_step))
    assert cluster.state("desk") == state


def test_a_short_burst_is_no_use(cluster):
    run_warned(cluster)
    use(cluster, "desk", cpu_s=8)
    wait(cluster, 100)
    assert cluster.state("desk") == "suspended"


def test_a_host_has_thresholds_of_its_own(make_cluster):
    cluster = make_cluster(1, idle={"cpu_percent": 1})
    cluster.run("desk", suspend_idle_s=SPAN_S)
    wait(cluster, 260, lambda: use(cluster, "desk", cpu_s=0.4))
    assert cluster.state("desk") == "running"


@pytest.mark.parametrize(
    "act",
    [
        lambda cluster: use(cluster, "desk", cpu_s=20),
        lambda cluster: open_session(cluster, "desk").close(),
        lambda cluster: wake(cluster, "desk"),
        lambda cluster: cluster.hosts[cluster.running_on("desk")[0]].restart_worker(),
    ],
)
def test_use_calls_off_the_warning_and_the_span_begins_again(cluster, act):
    run_warned(cluster)
    act(cluster)
    wait(cluster, STEP_S)
    assert cluster.job("desk").idle_suspension is None
    assert "job desk will not be suspended" in cluster.events("desk")[-1]
    cluster.advance(SPAN_S - 2 * STEP_S, 60)
    assert cluster.state("desk") == "running"
    wait(cluster, 100)
    assert cluster.state("desk") == "suspended"


def test_a_job_runs_until_its_last_session_has_been_closed_for_the_span(cluster):
    cluster.run("desk", suspend_idle_s=SPAN_S)
    first, second = open_session(cluster, "desk"), open_session(cluster, "desk")
    first.close()
    first.close()
    outlast_the_span(cluster)
    second.close()
    cluster.advance(SPAN_S - STEP_S, 60)
    assert cluster.state("desk") == "running"
    wait(cluster, 4 * STEP_S)
    assert cluster.state("desk") == "suspended"


def test_missing_statistics_are_not_idleness(cluster):
    run_warned(cluster)
    for host in cluster.hosts.values():
        host.hypervisor.counters = dict
    outlast_the_span(cluster)
    assert (cluster.state("desk"), cluster.job("desk").idle_suspension) == ("running", None)


def test_a_silent_host_is_not_idle_even_before_it_counts_as_down(make_cluster):
    cluster = make_cluster(1, settings={"timing": {"host_timeout": "1h"}})
    run_warned(cluster)
    cluster.hosts["a"].cut_off()
    outlast_the_span(cluster)
    assert cluster.state("desk") == "running"


def test_time_in_a_pause_does_not_count(cluster):
    run_warned(cluster)
    cluster.act("desk", "pause")
    outlast_the_span(cluster)
    assert (cluster.state("desk"), cluster.job("desk").idle_suspension) == ("paused", None)
    cluster.act("desk", "unpause")
    wait(cluster, SPAN_S)
    assert cluster.state("desk") == "running"


def test_a_gang_is_idle_only_if_all_its_vms_that_are_up_are(make_cluster):
    cluster = make_cluster(2)
    cluster.run("desk", count=3, suspend_idle_s=SPAN_S)
    wait(cluster, 260, lambda: use(cluster, "desk-2", cpu_s=10))
    assert cluster.state("desk") == "running"
    cluster.power_off("desk-2")
    outlast_the_span(cluster)
    assert [vm.state for vm in cluster.job("desk").vms] == ["suspended", "suspended", "done"]
    assert not wake(cluster, "desk-2").is_waking
    assert wake(cluster, "desk-1").is_waking
    cluster.deliver()
    assert cluster.state("desk") == "running"


@pytest.mark.parametrize("count", [1, 2])
def test_the_host_refuses_an_order_that_use_has_overtaken(cluster, count):
    run_warned(cluster, count=count)
    hold_back_the_order(cluster)
    vm = cluster.job("desk").vms[0]
    use(cluster, vm.id, cpu_s=20)
    cluster.hosts[vm.host].beat()
    cluster.deliver()
    job = cluster.job("desk")
    assert ({vm.state for vm in job.vms}, job.wakes_on_use) == ({"running"}, False)
    outlast_the_span(cluster)
    assert cluster.state("desk") == "suspended"


def test_a_job_whose_memory_has_no_room_runs_on_and_its_events_say_why(make_cluster):
    cluster = make_cluster(1, disk="100M")
    run_warned(cluster)
    wait(cluster, 100)
    assert cluster.state("desk") == "running"
    assert "a has too little disk" in cluster.events("desk")[-1]


def test_waking_says_how_long_it_takes_and_is_safe_to_repeat(cluster):
    run_suspended(cluster)
    for answer in (wake(cluster, "desk"), wake(cluster, "desk")):
        assert (answer.is_waking, answer.message) == (True, "waking desk, which takes about 3s")
    cluster.deliver()
    assert cluster.events("desk").count("admin wakes job desk") == 1
    answer = wake(cluster, "desk")
    assert (answer.is_waking, answer.message) == (False, "desk is running")


def test_waking_goes_through_the_queue_and_keeps_its_estimate(make_cluster):
    cluster = make_cluster(1, memory="128M")
    run_suspended(cluster)
    cluster.run("batch", time_s=300)
    answer = wake(cluster, "desk")
    assert answer.message.startswith("waking desk, which takes about 5m")
    assert "less if other jobs leave early" in answer.message
    cluster.advance(280, 140)
    assert cluster.state("desk") == "suspended"
    wait(cluster, 40)
    assert cluster.state("desk") == "running"
    assert cluster.job("desk").started_at.timestamp() == pytest.approx(
        answer.ready_at.timestamp(), abs=STEP_S
    )


@pytest.mark.parametrize("save_fails", [False, True])
def test_a_job_that_is_woken_while_it_is_being_saved_comes_back(cluster, save_fails):
    run_warned(cluster)
    hold_back_the_order(cluster)
    assert wake(cluster, "desk").is_waking
    if save_fails:
        cluster.hosts[cluster.running_on("desk")[0]].fail("hypervisor.save")
    cluster.deliver()
    job = cluster.job("desk")
    assert (job.state, job.wakes_on_use, bool(job.started_at)) == ("running", False, True)


def test_a_job_that_is_woken_while_its_files_move_comes_back(make_cluster):
    cluster = make_cluster(2)
    run_suspended(cluster)
    cluster.migrate("desk")
    assert wake(cluster, "desk").is_waking
    cluster.deliver()
    assert cluster.state("desk") == "running"


@pytest.mark.parametrize("prepare", [run_warned, run_suspended])
def test_a_job_that_a_person_suspended_is_not_woken(cluster, prepare):
    prepare(cluster)
    cluster.act("desk", "suspend")
    cluster.deliver()
    answer = wake(cluster, "desk")
    cluster.deliver()
    assert answer.message == "desk is suspended: it was suspended by admin"
    assert (answer.is_waking, cluster.state("desk")) == (False, "suspended")


def let_a_member_fall_idle(cluster):
    """In the first of two occurrences, which last from 60 s to 360 s and from 1260 s."""
    lessons.reserve(cluster, at=60, time_s=300, every_s=1200, times=2)
    cluster.submit("desk", reservation="lab", suspend_idle_s=60)
    wait(cluster, 160)
    assert cluster.job("desk").wakes_on_use


def test_an_idle_member_is_woken_into_its_seat(cluster):
    let_a_member_fall_idle(cluster)
    assert wake(cluster, "desk").message == "waking desk, which takes about 3s"
    cluster.deliver()
    assert (cluster.state("desk"), cluster.job("desk").reservation) == ("running", "lab")


@pytest.mark.parametrize("is_woken", [False, True])
def test_an_idle_member_resumes_at_the_next_occurrence_and_no_sooner(cluster, is_woken):
    let_a_member_fall_idle(cluster)
    cluster.advance(400, 100)
    if is_woken:
        assert wake(cluster, "desk").message.startswith("waking desk, which takes about 11m")
    cluster.advance(680, 170)
    assert cluster.state("desk") == "suspended"
    wait(cluster, 40)
    assert cluster.state("desk") == "running"


def test_an_idle_member_of_a_removed_reservation_is_not_woken(cluster):
    let_a_member_fall_idle(cluster)
    lessons.remove(cluster)
    answer = wake(cluster, "desk")
    cluster.deliver()
    assert (answer.is_waking, cluster.state("desk")) == (False, "suspended")
    assert "reservation" in answer.message


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"suspend_idle_s": 0}, "idle span"),
        ({"suspend_idle_s": float("nan")}, "idle span"),
        ({"devices": {"gpu": 1}}, "cannot be saved"),
        ({"deadline": datetime(2100, 1, 1, tzinfo=UTC)}, "would miss its --deadline"),
    ],
)
def test_what_cannot_be_suspended_and_woken_is_refused(fields, message):
    with pytest.raises(Invalid, match=message):
        JobSpec(image="tick", **{"suspend_idle_s": 60, **fields})
