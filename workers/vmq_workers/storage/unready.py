"""Guests that are not yet their job's: a template that is being built, or a clone without identity.

Their files say so, and not the ledger, since another host may find them on shared storage.
"""

from vmq_workers.layout import VmPaths
from vmq_workers.ports import Files, Ports


def is_there(files: Files, paths: VmPaths) -> bool:
    return files.exists(paths.build) or files.exists(paths.unready_marker)


def discard(ports: Ports, paths: VmPaths, vm: str) -> None:
    """For a VM of which `is_there` holds. Disks that its job has used are left alone."""
    files, hypervisor = ports.files, ports.hypervisor
    while domain := hypervisor.domain(vm):
        (hypervisor.destroy if domain.state.is_active else hypervisor.undefine)(vm)
    if files.exists(paths.unready_marker):
        for name in files.listing(paths.disks).keys() - {paths.unready_marker.name}:
            files.remove(paths.disks / name)
        files.remove(paths.seed)
        files.remove(paths.unready_marker)
    for folder in (paths.disks, paths.home):
        if files.listing(folder).keys() <= {paths.build.name}:
            files.remove(folder)
    files.remove(paths.build)
