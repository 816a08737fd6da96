"""Each order is cut short before and after every call that it makes to a port."""

import errno
import itertools
from contextlib import closing, suppress
from dataclasses import dataclass, replace

import pytest

from tests.fakes.faults import Killed, Moment
from tests.unit.workers.rig import Host, Rig
from vmq.messaging.orders import Action, Order
from vmq.messaging.reports import Power
from vmq.model.commands import Command
from vmq.model.errors import Unreachable, VmqError
from vmq.model.operations import OperationKind
from vmq.model.platforms import Platform
from vmq_workers.virt.hypervisor import HypervisorError

WARM, TEMPLATE = Platform(channels=1, warm=True), "0123456789ab"


def start(a, b, vm):
    return a, a.order(Action.START, vm), Power.RUNNING


def start_over_saved_memory(a, b, vm):
    a.do(Action.SUSPEND, a.start(vm))
    return a, a.order(Action.START, vm, has_disks=True), Power.RUNNING


def build_template(a, b, vm):
    vm = replace(vm, platform=WARM, command=Command(argv=("work",)))
    return a, a.order(Action.BUILD_TEMPLATE, vm, template=TEMPLATE, timeout_s=60), Power.ABSENT


def clone(a, b, vm):
    _, build, _ = build_template(a, b, vm)
    a.do(build.action, build.vm, template=TEMPLATE, timeout_s=60)
    return a, a.order(Action.START, build.vm, template=TEMPLATE), Power.RUNNING


def force_off(a, b, vm):
    return a, a.order(Action.SHUTDOWN, a.start(vm), force=True), Power.OFF


def release(a, b, vm):
    return a, a.order(Action.RELEASE, a.start(vm)), Power.OFF


def destroy(a, b, vm):
    return a, a.order(Action.DESTROY, a.start(vm)), Power.ABSENT


def suspend(a, b, vm):
    return a, a.order(Action.SUSPEND, a.start(vm)), Power.SAVED


def resume(a, b, vm):
    a.do(Action.SUSPEND, a.start(vm))
    return a, a.order(Action.RESUME, vm), Power.RUNNING


def import_files(a, b, vm):
    a.do(Action.SUSPEND, a.start(vm))
    files = a.do(Action.EXPORT, vm).result.files
    return b, b.order(Action.IMPORT, vm, files=files), Power.SAVED


def prepare(a, b, vm):
    return b, b.order(Action.PREPARE_MIGRATION, a.start(vm)), Power.OFF


def migrate(a, b, vm):
    target = b.do(Action.PREPARE_MIGRATION, a.start(vm)).result.target
    return a, a.order(Action.MIGRATE, vm, target=target), Power.OFF


ONE_HOST = (
    start,
    start_over_saved_memory,
    build_template,
    clone,
    force_off,
    release,
    destroy,
    suspend,
    resume,
    import_files,
)
ALL = (*ONE_HOST, prepare, migrate)
READS = (".exists", ".listing", ".space", ".domain", ".node", ".migration", ".is_whole_save")


@dataclass
class Interruption:
    hosts: list[Host]
    host: Host
    order: Order
    goal: Power


def kill(call):
    return Killed()


def lose_server(call):
    return Unreachable("away") if call.startswith(("hypervisor.", "api.", "publisher.")) else None


def fail(call):
    if call.startswith("hypervisor."):
        return HypervisorError("libvirt: internal error")
    return OSError(errno.EIO, "Input/output error") if call.startswith("files.") else None


def interruptions(scenario, fault):
    """Yield fresh hosts for each moment at which the fault can interrupt the scenario's order."""
    for moment in itertools.count():
        with closing(Rig()) as rig:
            rig.migration_network.migration_s = 0.1
            host, order, goal = scenario(rig.host("a"), rig.host("b"), rig.vm(data_disks_mib=(1,)))
            if not run_until(moment, host, order, fault):
                assert moment > 1
                return
            if fault is kill:
                host.restart_worker()
            yield Interruption(rig.hosts, host, order, goal)
            assert not any(host.hypervisor.corruptions for host in rig.hosts)


def run_until(moment, host, order, fault):
    moments = itertools.count()

    def inject(call, when):
        # To be cut off around a call that changes nothing is like being cut off at its neighbours.
        if call.endswith(READS) and (fault is kill or when is Moment.AFTER):
            return
        if (error := fault(call)) and next(moments) == moment:
            raise error

    host.faults.watcher = inject
    with suppress(Killed, VmqError, OSError):
        host.run(order)
    host.faults.watcher = None
    return next(moments) > moment


@pytest.mark.parametrize("fault", [kill, lose_server])
@pytest.mark.parametrize("scenario", [*ONE_HOST, prepare])
def test_an_order_that_is_sent_again_reaches_its_goal_once(scenario, fault):
    for case in interruptions(scenario, fault):
        assert case.host.power(case.order.vm) is not Power.CRASHED
        outcome = case.host.run(case.order)
        assert (outcome.error, outcome.observed.power) == (None, case.goal)
        assert case.host.changes() == []
        assert not [name for name in case.host.files_of(case.order.vm) if "partial" in name]
        if case.order.action == Action.START:
            assert "memory" not in case.host.files_of(case.order.vm)
        if scenario is start:
            overlay = case.host.hypervisor.guests[case.order.vm.id].paths.overlay
            assert case.host.files.get(overlay).count(b".") == 1, "the guest booted once"


@pytest.mark.parametrize("fault", [kill, lose_server, fail])
@pytest.mark.parametrize("scenario", ALL)
def test_whatever_is_half_built_can_be_destroyed_twice(scenario, fault):
    for case in interruptions(scenario, fault):
        for host in (*case.hosts, *case.hosts):
            assert host.do(Action.DESTROY, case.order.vm).observed.power is Power.ABSENT
        for host in case.hosts:
            host.assert_empty()


@pytest.mark.parametrize("fault", [kill, lose_server, fail])
def test_a_migration_that_is_cut_short_leaves_one_running_guest(fault):
    for case in interruptions(migrate, fault):
        (source, destination), vm = case.hosts, case.order.vm
        source.run(case.order)
        powers = {
            source.do(Action.ABORT_MIGRATION, vm).observed.power,
            destination.do(Action.CONFIRM_MIGRATION, vm).observed.power,
        }
        assert powers == {Power.RUNNING, Power.OFF}
        assert source.changes() == destination.changes() == []


@pytest.mark.parametrize("fault", [kill, lose_server, fail])
@pytest.mark.parametrize("scenario", [suspend, resume])
def test_memory_is_never_restored_onto_a_disk_that_has_changed(scenario, fault):
    for case in interruptions(scenario, fault):
        for action in (OperationKind.UNPAUSE, Action.RELEASE, Action.RESUME):
            case.host.ask(action, case.order.vm)
        assert case.host.hypervisor.corruptions == []


@pytest.mark.parametrize("scenario", [suspend, resume])
def test_no_single_error_in_a_suspension_or_resumption_loses_the_guest(scenario):
    for case in interruptions(scenario, fail):
        power = case.host.run(case.order).observed.power
        assert power in (Power.RUNNING, Power.PAUSED, Power.SAVED)
        assert "memory.partial" not in case.host.files_of(case.order.vm)
