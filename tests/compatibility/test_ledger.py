"""A worker that finds a release's ledger remembers all that the released worker did."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import msgspec
import pytest

from tests.compatibility.ledger.scenario import LEDGERS, build
from tests.lab.added_fields import only_the_fields_of
from tests.unit.workers.rig import Rig
from vmq.messaging.reports import Outcome
from vmq_workers.storage.ledger import Ledger


@pytest.fixture(params=sorted({"0.1.0", *(path.stem for path in LEDGERS.glob("*.sql"))}))
def released(request):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript((LEDGERS / f"{request.param}.sql").read_text())
        yield database


@pytest.fixture
def rig():
    with closing(Rig()) as rig:
        yield rig


@pytest.fixture
def host(rig):
    return rig.host()


@pytest.fixture
def orders(rig, host, released):
    """The present code makes the host's guests and files, and the ledger is then swapped."""
    orders = build(rig, host)
    released.backup(host._database)
    host.restart_worker()
    host.faults.calls.clear()
    return orders


def test_every_stored_field_is_read(released):
    stored = {vm: json.loads(text) for vm, text in released.execute("SELECT * FROM records")}
    read = json.loads(msgspec.json.encode(Ledger(released).records()))
    assert len(stored) == 10
    assert only_the_fields_of(stored, read) == stored


def test_the_incarnation_rises_though_the_clock_is_behind(released):
    (last,) = released.execute("SELECT incarnation FROM incarnations").fetchone()
    assert Ledger(released).next_incarnation(0) == last + 1


def test_an_order_that_had_ended_is_answered_without_acting_again(host, orders):
    assert host.run(orders["answered"]).result.text == "VM status: running"
    assert host.run(orders["failed"]).error == "libvirt: no pausing"
    assert not {"hypervisor.monitor", "hypervisor.pause"} & set(host.faults.calls)


def test_a_reboot_that_was_cut_short_is_not_repeated(host, orders):
    assert host.run(orders["cut-short"]).error is not None
    assert "hypervisor.reboot" not in host.faults.calls


def test_an_outcome_that_was_not_yet_published_is_sent(host, orders):
    before = len(host.reports(Outcome))
    host.worker.flush()
    sent = [(outcome.number, outcome.error) for outcome in host.reports(Outcome)[before:]]
    assert sent == [(orders["unreported"].number, None)]


def test_a_late_start_of_a_destroyed_vm_is_dropped(host, orders):
    vm = orders["destroyed"].vm
    assert host.run(replace(host.order("start", vm), number=1)) is None
    assert vm.id not in host.hypervisor.guests


def test_how_guests_went_down_is_known_though_libvirt_has_forgotten(host, orders):
    seen = [host.power(orders[name].vm) for name in ("off", "crashed", "suspended")]
    assert seen == ["off", "crashed", "saved"]
