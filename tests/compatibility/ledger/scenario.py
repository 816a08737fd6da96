"""Leaves a host's ledger with one VM for each thing that a worker must remember."""

from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from uuid import NAMESPACE_DNS, uuid5

from tests.fakes.faults import Killed, Moment
from vmq.model.errors import Unreachable
from vmq_workers.virt.hypervisor import DomainState, HypervisorError

LEDGERS = Path(__file__).parent / "released"


def build(rig, host):
    """Return each VM's last order, by the VM's name. Ids and numbers are the same in every run."""
    orders, numbers = {}, count(1)

    def send(name, action, **details):
        vm = rig.vm(name=name, id=str(uuid5(NAMESPACE_DNS, name)), job_id=1)
        number = next(numbers)
        orders[name] = replace(host.order(action, vm, **details), operation=number, number=number)
        with suppress(Killed, Unreachable):
            host.run(orders[name])

    started = ("answered", "failed", "destroyed", "off", "crashed", "cut-short", "unreported")
    for name in (*started, "suspended", "put-off"):
        send(name, "start")
    send("answered", "monitor", command="info status")
    host.faults.once("hypervisor.pause", Moment.BEFORE, HypervisorError("libvirt: no pausing"))
    send("failed", "pause")
    send("destroyed", "destroy")
    send("suspended", "suspend")
    send("arriving", "prepare_migration")
    host.hypervisor.end_guest(orders["off"].vm.id, DomainState.POWERED_OFF)
    host.hypervisor.end_guest(orders["crashed"].vm.id, DomainState.CRASHED)
    host.heartbeat()
    host.hypervisor.restart_daemon()
    host.faults.once("hypervisor.reset", Moment.BEFORE, Unreachable("libvirtd is away"))
    send("put-off", "reset")
    host.faults.once("hypervisor.reboot", Moment.AFTER, Killed())
    send("cut-short", "reboot")
    host.faults.once("publisher.publish", Moment.BEFORE, Killed())
    send("unreported", "pause")
    return orders
