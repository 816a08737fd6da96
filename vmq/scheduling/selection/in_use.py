"""Enters on the timelines all that is in use before a pass begins."""

from itertools import repeat

import numpy as np

from vmq.scheduling.capacity.arrays import DISK, Floats, Ints
from vmq.scheduling.capacity.inventory import Inventory
from vmq.scheduling.capacity.quotas import Quotas
from vmq.scheduling.capacity.timeline import Timeline
from vmq.scheduling.selection.demand import disk_only
from vmq.scheduling.snapshot import Active, Holding, Indexed, Snapshot
from vmq.scheduling.snapshot.views import VmHosts


def load_active(
    active: Indexed[Active], ends: Floats, inventory: Inventory, hosts: Timeline, quotas: Quotas
) -> None:
    """`ends` has each job's."""
    owners, rows = vms_of(active, inventory)
    sizes, ends = inventory.sizes_of(active, "job.size").take(owners, axis=1), ends.take(owners)
    hosts.load(rows, sizes, ends)
    if quotas.scopes:
        quotas.load(active, owners, rows, sizes, ends)


def vms_of(active: Indexed[Active], inventory: Inventory) -> tuple[Ints, Ints]:
    """For each VM on a known host, the index of its job and the row of its host."""
    vms = active.view(VmHosts.of)
    row_of = np.fromiter(map(inventory.row_of.get, vms.numbers, repeat(-1)), np.intp)
    owners, rows = np.arange(len(active)).repeat(vms.counts), row_of.take(vms.of_vms)
    if rows.min(initial=0) < 0:
        return owners[rows >= 0], rows[rows >= 0]
    return owners, rows


def load_holdings(
    holdings: Indexed[Holding], inventory: Inventory, hosts: Timeline, quotas: Quotas
) -> None:
    if not holdings:
        return
    labels, members = holdings.groups("host")
    rows = np.array([inventory.row_of.get(each.host, -1) for each in members]).take(labels)
    is_known = rows >= 0
    sizes = inventory.sizes_of(holdings, "size").compress(is_known, axis=1)
    hosts.load(rows[is_known], sizes, np.full(sizes.shape[1], np.inf))
    if not quotas.scopes:
        return
    labels, members = holdings.groups("project")
    disk_mib = np.bincount(labels[is_known], sizes[DISK], len(members))
    for each, amount in zip(members, disk_mib.tolist(), strict=True):
        if (cap := quotas.cap_of(each.project)) is not None:
            size = disk_only(quotas.capacity[:, cap], amount)
            quotas.timeline.hold([cap], size, hosts.now, np.inf)


def load_elsewhere(snapshot: Snapshot, inventory: Inventory, quotas: Quotas) -> None:
    timeline = quotas.timeline
    for project, size in snapshot.elsewhere.items():
        if (cap := quotas.cap_of(project)) is not None:
            timeline.hold([cap], inventory.matrix([size])[:, 0], timeline.now, np.inf)
    for owner, sizes in snapshot.users_elsewhere.items():
        if caps := quotas.of_user(owner):
            timeline.hold(caps, inventory.matrix(sizes).sum(1), timeline.now, np.inf)
