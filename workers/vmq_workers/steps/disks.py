"""Makes, checks and discards a VM's files for the steps."""

from vmq.model.errors import Refused
from vmq_workers.nocloud import needs_seed
from vmq_workers.steps.task import Task
from vmq_workers.storage.layout import disk_sizes_mib, partial
from vmq_workers.streams import drafting


def make_home(task: Task) -> None:
    """The seed follows from the VM's description, so each host makes its own."""
    for folder in dict.fromkeys((task.places.home, task.places.disks)):
        task.files.make_folder(folder)
    if needs_seed(task.vm) and not task.files.exists(task.places.seed):
        with drafting(task.files, task.places.seed) as draft:
            task.files.write(draft, ())
            task.host.ports.disk_tool.create_seed(draft, task.vm)


def make_missing(task: Task) -> None:
    for name, size_mib in disk_sizes_mib(task.vm).items():
        path = task.places.disks / name
        if not task.files.exists(path):
            base = task.base if path == task.places.overlay else None
            with drafting(task.files, path) as draft:
                task.files.write(draft, ())
                task.host.ports.disk_tool.create(draft, size_mib, base)


def require_all(task: Task) -> None:
    for name in disk_sizes_mib(task.vm):
        if not task.files.exists(path := task.places.disks / name):
            raise Refused(f"{task.vm.name}'s disk {path} is missing on {task.order.host}")


def clear(task: Task) -> None:
    """Make way for a VM that arrives: what an earlier stay left would be mixed into its disks."""
    places = task.places
    if task.files.exists(places.disks) and not task.files.exists(places.home):
        raise Refused(
            f"{places.disks} holds another host's disks of {task.vm.name}; "
            "give hosts that share a folder the same shared_storage.name"
        )
    for name in task.files.listing(places.disks):
        task.files.remove(places.disks / name)


def discard_memory(task: Task) -> None:
    """Call before a guest runs: once its disk moves on, saved memory would corrupt it."""
    for path in (partial(task.places.memory), task.places.memory):
        if task.files.exists(path):
            task.files.remove(path)
            task.files.sync(path.parent)
