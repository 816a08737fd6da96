import itertools
from pathlib import Path

import pytest

from tests.fakes.faults import Moment
from vmq.messaging.orders import Action
from vmq.messaging.reports import Power
from vmq.messaging.transfers import MAX_OUTPUT_BYTES
from vmq.model.errors import Unreachable
from vmq_workers.virt.hypervisor import DomainState


def logs(host):
    return [path for path in host.files.paths() if "/output/" in path]


def rotate(host, vm):
    """As virtlogd does."""
    log = host.hypervisor.guests[vm.id].paths.log()
    names = [Path(f"{log}{completion}") for completion in (".2", ".1", ".0", "")]
    for older, newer in itertools.pairwise(names):
        if host.files.get(newer) is not None:
            host.files.rename(newer, older)
    host.files.put(log, b"")


def test_output_is_shipped_when_it_grows_and_resumed_after_a_restart(rig, host, vm):
    early = b"x" * (3 * MAX_OUTPUT_BYTES)
    host.hypervisor.print(host.start(vm).id, early)
    host.worker.ship_output()
    host.worker.ship_output()
    assert host.faults.calls.count("api.post_output") == 3
    host.restart_worker()
    host.hypervisor.print(vm.id, b"late")
    host.worker.ship_output()
    assert host.faults.calls.count("api.post_output") == 5
    assert rig.api_storage.output(vm.id) == early + b"late"


def test_rotation_loses_and_repeats_nothing_and_old_parts_go(rig, host, vm):
    host.start(vm)
    for count in range(12):
        host.hypervisor.print(vm.id, b"%d " % count)
        if count % 4 == 1:
            host.faults.once("files.read", Moment.BEFORE, lambda: rotate(host, vm))
            host.worker.ship_output()
        elif count % 4 == 3:
            host.restart_worker()
            host.worker.ship_output()
        else:
            rotate(host, vm)
    assert rig.api_storage.output(vm.id) == b"0 1 2 3 4 5 6 7 8 9 10 11 "
    assert len(logs(host)) == 2


def test_a_guests_final_output_arrives_before_the_report_of_its_end(rig, host, vm):
    host.hypervisor.print(host.start(vm).id, b"bye")
    host.hypervisor.end_guest(vm.id, DomainState.POWERED_OFF)
    calls = []
    host.faults.once(
        "publisher.publish", Moment.BEFORE, lambda: calls.append(rig.api_storage.output(vm.id))
    )
    assert (host.changes(), calls) == ([Power.OFF], [b"bye"])


def test_output_outlasts_its_vm_until_the_api_has_it(rig, host, vm):
    host.hypervisor.print(host.start(vm).id, b"bye")
    host.ports.api.is_up = False
    host.do(Action.DESTROY, vm)
    with pytest.raises(Unreachable):
        host.worker.ship_output()
    host.ports.api.is_up = True
    host.worker.ship_output()
    assert (rig.api_storage.output(vm.id), logs(host)) == (b"bye", [])


def test_an_api_that_hangs_holds_up_no_more_heartbeats(rig, host, vm):
    host.hypervisor.print(host.start(vm).id, b"bye")
    host.ports.api.is_up = False
    host.faults.once("api.post_output", Moment.BEFORE, lambda: rig.clock.sleep(5))
    host.do(Action.RELEASE, vm)
    host.heartbeat()
    assert host.faults.calls.count("api.post_output") == 1


def test_a_migrations_destination_ships_nothing_until_confirmed(rig, host, other, vm):
    host.hypervisor.print(host.start(vm).id, b"here ")
    target = other.do(Action.PREPARE_MIGRATION, vm).result.target
    host.do(Action.MIGRATE, vm, target=target)
    other.hypervisor.print(vm.id, b"there")
    other.worker.ship_output()
    assert rig.api_storage.output(vm.id) == b"here "
    other.do(Action.CONFIRM_MIGRATION, vm)
    other.worker.ship_output()
    assert rig.api_storage.output(vm.id) == b"here there"


def test_a_vm_that_the_api_does_not_know_blocks_no_other(rig, host, vm):
    stray = host.start(rig.vm())
    rig.api_storage.unknown_vms.add(stray.id)
    for guest in (stray, host.start(vm)):
        host.hypervisor.print(guest.id, b"hello")
    host.worker.ship_output()
    assert rig.api_storage.output(vm.id) == b"hello"


def test_any_stream_is_shipped(rig, host, vm):
    paths = host.hypervisor.guests[host.start(vm).id].paths
    host.files.put(paths.log("stdout"), b"result")
    host.worker.ship_output()
    assert rig.api_storage.output(vm.id, "stdout") == b"result"
