"""Prints how many VMs Nova's scheduler places in a CPU second. Runs in Nova's own environment.

This is Nova's best case: its real filters and weighers over long-lived host states, with no
database, no RPC and no placement service. The argument is a JSON object with the hosts' number
and size and the VMs' sizes.
"""

import json
import logging
import statistics
import sys
import time
import uuid
from unittest import mock

import nova.conf
from nova import objects
from oslo_utils import timeutils

_ROUNDS = 3


def _scheduler():
    from nova.scheduler import host_manager, manager

    from_database = ("refresh_cells_caches", "_init_aggregates", "_init_instance_info")
    scheduler = manager.SchedulerManager.__new__(manager.SchedulerManager)
    with mock.patch.multiple(
        host_manager.HostManager, **dict.fromkeys(from_database, mock.DEFAULT)
    ):
        scheduler.host_manager = host_manager.HostManager()
    return scheduler


def _host(number, cpus, memory_mib):
    from nova.scheduler.host_manager import HostState

    name, now, disk_gib = f"h{number}", timeutils.utcnow(), 4096
    node = objects.ComputeNode(
        uuid=str(uuid.UUID(int=number + 1)),
        host=name,
        hypervisor_hostname=name,
        hypervisor_type="QEMU",
        hypervisor_version=8_000_000,
        host_ip="192.0.2.1",
        cpu_info="{}",
        updated_at=now,
        vcpus=cpus,
        memory_mb=memory_mib,
        free_ram_mb=memory_mib,
        local_gb=disk_gib,
        free_disk_gb=disk_gib,
        supported_hv_specs=[objects.HVSpec(arch="x86_64", hv_type="kvm", vm_mode="hvm")],
        stats={"num_instances": "0", "io_workload": "0"},
        **dict.fromkeys(("vcpus_used", "local_gb_used"), 0),
        **{f"{what}_allocation_ratio": 1.0 for what in ("cpu", "ram", "disk")},
        **dict.fromkeys(("disk_available_least", "numa_topology", "pci_device_pools", "metrics")),
    )
    service = {"host": name, "disabled": False, "forced_down": False}
    service |= dict.fromkeys(("last_seen_up", "created_at", "updated_at"), now)
    state = HostState(name, name, str(uuid.UUID(int=0)))
    state.update(node, service, [], {})
    return state


def _request(cpus, memory_mib):
    unset = (
        *("instance_group", "ignore_hosts", "force_hosts", "force_nodes", "retry"),
        *("requested_destination", "pci_requests", "numa_topology", "availability_zone"),
    )
    return objects.RequestSpec(
        instance_uuid=str(uuid.uuid4()),
        project_id="project",
        user_id="user",
        num_instances=1,
        flavor=objects.Flavor(
            vcpus=cpus, memory_mb=memory_mib, root_gb=10, ephemeral_gb=0, swap=0, extra_specs={}
        ),
        image=objects.ImageMeta(properties=objects.ImageMetaProps()),
        scheduler_hints={},
        requested_resources=[],
        **dict.fromkeys(unset),
    )


def _rate(scheduler, hosts, host_size, vm_sizes):
    states = [_host(number, *host_size) for number in range(hosts)]
    requests = [_request(*size) for size in vm_sizes]
    began = time.process_time()
    for request in requests:
        best = scheduler._get_sorted_hosts(request, states, 0)[0]
        scheduler._consume_selected_host(best, request, request.instance_uuid)
    return sum(state.num_instances for state in states) / (time.process_time() - began)


def main():
    # Nova's scheduler can be imported only after this.
    objects.register_all()
    nova.conf.CONF([], project="nova", default_config_files=[], default_config_dirs=[])
    nova.conf.CONF.set_override("service_down_time", 10**6)
    logging.basicConfig(level=logging.WARNING)
    scheduler, setup = _scheduler(), json.loads(sys.argv[1])
    print(statistics.median(_rate(scheduler, **setup) for _ in range(_ROUNDS)))


if __name__ == "__main__":
    main()
