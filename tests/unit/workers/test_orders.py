"""Messages may be lost, doubled, late or forged."""

import logging
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from tests.fakes.faults import Killed, Moment
from vmq.messaging.envelopes import seal
from vmq.messaging.orders import Action
from vmq.messaging.reports import SERIAL_BITS, Outcome, Power
from vmq.model.errors import Unreachable
from vmq.model.operations import OperationKind
from vmq_workers.orders.chain import ChainAction
from vmq_workers.orders.runner import OUTAGE_TIMEOUT_S, StepFailed
from vmq_workers.storage.ledger import Ledger
from vmq_workers.virt.hypervisor import DomainState, HypervisorError
from vmq_workers.worker import TOMBSTONE_TTL_S


def test_an_outcome_is_sent_once_and_again_when_its_order_comes_again(host, vm):
    order = host.order(Action.START, vm)
    first = host.run(order)
    assert host.reports(Outcome) == [first]
    assert host.run(order).serial > first.serial


def test_a_doubled_start_does_not_boot_a_guest_that_has_powered_off(host, vm):
    order = host.order(Action.START, vm)
    host.run(order)
    host.hypervisor.end_guest(vm.id, DomainState.POWERED_OFF)
    host.restart_worker()
    assert host.run(order).observed.power is Power.OFF
    assert host.faults.calls.count("hypervisor.start") == 1


def test_a_guest_that_powered_off_while_its_worker_was_dead_is_not_booted_again(host, vm):
    order = host.order(Action.START, vm)
    host.faults.once("hypervisor.start", Moment.AFTER, Killed())
    with pytest.raises(Killed):
        host.run(order)
    host.hypervisor.end_guest(vm.id, DomainState.POWERED_OFF)
    host.restart_worker()
    outcome = host.run(order)
    assert (outcome.error, outcome.observed.power) == (None, Power.OFF)


@pytest.mark.parametrize(
    "action", [OperationKind.REBOOT, OperationKind.RESET, OperationKind.MONITOR]
)
def test_what_must_not_be_repeated_is_not(host, vm, action):
    doubled, interrupted = host.order(action, host.start(vm)), host.order(action, vm)
    assert host.run(doubled).error is host.run(doubled).error is None
    host.faults.once(f"hypervisor.{action}", Moment.AFTER, Killed())
    with pytest.raises(Killed):
        host.run(interrupted)
    host.restart_worker()
    assert "was not repeated" in host.run(interrupted).error
    assert host.faults.calls.count(f"hypervisor.{action}") == 2


def test_a_tombstone_stops_late_orders_for_days_and_then_goes(rig, host, vm):
    late = host.order(Action.START, vm)
    host.do(Action.DESTROY, vm)
    rig.clock.sleep(TOMBSTONE_TTL_S - 60)
    host.heartbeat()
    host.restart_worker()
    assert host.run(late) is None
    host.assert_empty()
    rig.clock.sleep(120)
    host.heartbeat()
    host.restart_worker()
    assert host.run(late) is not None


def test_an_order_for_an_earlier_run_of_the_worker_is_dropped(rig, host, vm):
    order = host.order(Action.START, vm)
    rig.clock.now -= 1000
    host.restart_worker()
    assert host.step("fetch_image", order) is ChainAction.END
    assert host.heartbeat().serial >> SERIAL_BITS == order.incarnation + 1


def test_messages_that_are_not_for_this_host_do_nothing(host, vm):
    order = host.order(Action.START, vm)
    host.faults.calls.clear()
    actions = {
        host.worker.run_step("boot", "{"),
        host.worker.run_step("boot", seal("a", "another key", order)),
        host.step("boot", replace(order, host="b")),
        host.step("remove_files", order),
        host.step("make_disks", replace(order, vm=replace(vm, id="../images"))),
    }
    assert (actions, host.faults.calls) == ({ChainAction.END}, [])


def test_a_failed_step_ends_its_order_with_one_line_and_is_not_tried_again(host, vm):
    order = host.order(Action.START, vm)
    host.step("fetch_image", order)
    host.step("make_disks", order)
    host.faults.once("hypervisor.start", Moment.BEFORE, HypervisorError("no\nmemory"))
    with pytest.raises(StepFailed, match="no memory"):
        host.step("boot", order)
    outcome = host.run(order)
    assert (outcome.error, outcome.observed.power) == ("no memory", Power.OFF)


def test_a_fault_in_vmq_fails_the_order_without_its_text(host, vm):
    order = host.order(Action.START, vm)
    host.faults.once("disk_tool.create_seed", Moment.BEFORE, ValueError("secret"))
    with pytest.raises(ValueError, match="secret"):
        host.run(order)
    assert host.run(order).error == "a fault in vmq (ValueError); see the worker's log"


def test_a_password_reaches_no_log_or_outcome(rig, host, caplog):
    caplog.set_level(logging.DEBUG)
    vm = host.start(rig.vm(vnc=True, user_data="hunter1"))
    host.faults.once("hypervisor.open_display", Moment.BEFORE, HypervisorError("bad: hunter2"))
    assert host.ask(OperationKind.OPEN_DISPLAY, vm, password="hunter2").error == "bad: ***"
    assert "hunter" not in caplog.text + repr(host.ports.publisher.batches)


def test_a_server_that_is_away_defers_an_order_but_not_for_ever(rig, host, vm):
    host.ports.api.is_up = False
    order = host.order(Action.START, vm)
    assert host.run(order) is None
    rig.clock.sleep(OUTAGE_TIMEOUT_S - 1)
    assert host.run(order) is None
    rig.clock.sleep(1)
    assert host.run(order).error == "cannot reach the API"


def test_what_the_broker_missed_is_sent_after_a_restart_in_one_batch(rig, host):
    host.ports.publisher.is_up = False
    for _ in range(3):
        with pytest.raises(Unreachable):
            host.ask(Action.START, rig.vm())
    host.restart_worker()
    host.ports.publisher.is_up = True
    host.worker.flush()
    (batch,) = host.ports.publisher.batches
    assert [outcome.observed.power for outcome in batch] == [Power.RUNNING] * 3


def test_a_duplicate_of_a_running_step_is_dropped(host, vm):
    order, actions = host.order(Action.START, vm), []
    host.faults.once(
        "hypervisor.start", Moment.BEFORE, lambda: actions.append(host.step("boot", order))
    )
    assert host.run(order).observed.power is Power.RUNNING
    assert actions == [ChainAction.END]


def test_a_higher_order_is_requeued_and_aborts_a_download(host, vm):
    start, destroy, actions = host.order(Action.START, vm), host.order(Action.DESTROY, vm), []
    host.faults.once(
        "api.get_image", Moment.AFTER, lambda: actions.append(host.step("remove_domain", destroy))
    )
    assert host.run(start) is None
    assert actions == [ChainAction.REQUEUE]
    assert host.run(destroy).error is None
    assert not [path for path in host.files.paths() if "/images/" in path]


def test_the_ledger_works_on_while_it_cannot_be_written_and_then_catches_up():
    with closing(sqlite3.connect(":memory:")) as database:
        ledger = Ledger(database)
        database.execute("PRAGMA query_only = ON")
        ledger.update("first", number=1)
        assert ledger.get("first").number == 1
        database.execute("PRAGMA query_only = OFF")
        ledger.update("second", number=2)
        assert Ledger(database).records() == ledger.records()
