"""Which hosts have what a job needs: features such as a bridge, and those of its VMs' CPUs."""

from collections.abc import Iterator

import numpy as np

from vmq.model.cpus import name_features
from vmq.scheduling.capacity.arrays import Floats, Mask
from vmq.scheduling.capacity.inventory import Inventory
from vmq.scheduling.snapshot import Job, Waiting


def filters(inventory: Inventory, waiting: Waiting) -> Iterator[tuple[str, Mask]]:
    """A host that holds a VM of the job passes them all."""
    for name, has in _needs(inventory, waiting.job):
        passes = has.copy()
        passes[inventory.rows(waiting.homes)] = True
        yield name, passes


def is_need(job: Job, filter_name: str) -> bool:
    return filter_name in job.needs or filter_name.startswith("CPU feature")


def keep_to_own_vms(inventory: Inventory, waiting: Waiting, limit: Floats) -> Floats:
    """A host that passes only because it holds some of the job's VMs can take none of the rest."""
    if len(set(waiting.homes)) > 1:
        own = np.bincount(inventory.rows(waiting.homes), minlength=len(limit))
        for _, has in _needs(inventory, waiting.job):
            limit = np.where(has, limit, np.minimum(limit, own))
    return limit


def _needs(inventory: Inventory, job: Job) -> Iterator[tuple[str, Mask]]:
    for feature in sorted(job.needs):
        yield feature, _with_feature(inventory, feature)
    if wanted := job.cpu_features:
        yield from inventory.cached(("cpu", wanted), _with_cpu_features, inventory, wanted)


def _with_feature(inventory: Inventory, feature: str) -> Mask:
    return inventory.cached(("has", feature), inventory.mask, lambda host: feature in host.features)


def _with_cpu_features(inventory: Inventory, wanted: frozenset[str]) -> list[tuple[str, Mask]]:
    """A filter for each set of features that some hosts lack, with the nearest miss last."""
    kinds = {host.cpu_features for host in inventory.hosts if not wanted <= host.cpu_features}
    in_order = sorted(kinds, key=lambda kind: (-len(wanted - kind), sorted(kind)))
    names = {kind: name_features(wanted - kind) for kind in in_order}
    lacked = np.array([names.get(host.cpu_features, "") for host in inventory.hosts])
    return [(name, lacked != name) for name in dict.fromkeys(names.values())]
