"""Steps for scenarios that stop at an exact point."""

from itertools import count

from tests.lab.memory_broker import Step


def deliver_some(cluster, messages):
    """Carry that many messages, and return whether any are left."""
    carried = count()
    return cluster.deliver(until=lambda _: next(carried) >= messages) is not None


def deliver_up_to(cluster, step):
    """Stop just before a host takes that step."""
    assert cluster.deliver(until=lambda each: isinstance(each, Step) and each.name == step)


def kill_and_fence(cluster, host):
    cluster.hosts[host].cut_power()
    cluster.advance(100, step_s=25)
    cluster.fence(host)
    cluster.deliver()


def write_to_disk(cluster, vm, data):
    (host,) = (cluster.hosts[name] for name in cluster.running_on(vm))
    disk = host.hypervisor.guests[cluster.vm_id(vm)].paths.overlay
    host.files.put(disk, host.files.get(disk) + data)


def disk_of(cluster, vm):
    """On the host where vmq says that it is."""
    vm_id = cluster.vm_id(vm)
    job = cluster.job(vm.partition("-")[0])
    (host,) = (each.host for each in job.vms if each.id == vm_id)
    return cluster.hosts[host].disk_of(vm_id)
