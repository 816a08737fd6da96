"""VMs and orders, as the control plane would make them."""

import itertools
import uuid
from typing import Any

from vmq.messaging.orders import Action, Details, Order
from vmq.model.vms import ImageRef, VmSpec

_numbers = itertools.count(1)


def make_vm(image: ImageRef, **changes: Any) -> VmSpec:
    job_id = next(_numbers)
    usual: dict[str, Any] = {
        "id": str(uuid.uuid4()),
        "name": f"vm{job_id}",
        "job_id": job_id,
        "project": "lab",
        "user": "ada",
        "arch": "x86_64",
        "cpus": 1,
        "memory_mib": 16,
        "disk_mib": 1,
    }
    return VmSpec(image=image, **usual | changes)


def make_order(host: str, incarnation: int, action: Action, vm: VmSpec, **details: Any) -> Order:
    """Each has a higher number than all before it."""
    number = next(_numbers)
    return Order(
        host=host,
        incarnation=incarnation,
        operation=number,
        number=number,
        action=action,
        vm=vm,
        details=Details(**details),
    )
