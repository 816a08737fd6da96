"""Power off, remove the domain, remove the files."""

from collections.abc import Iterator
from contextlib import contextmanager

from vmq.messaging.orders import Action
from vmq.messaging.reports import Power
from vmq_workers.steps import disks, hooks
from vmq_workers.steps.migration import end_migration
from vmq_workers.steps.task import NotYet, Task
from vmq_workers.storage.layout import partial
from vmq_workers.virt.hypervisor import DomainState, HypervisorError


def power_off(task: Task) -> None:
    state = task.state()
    if state is None or not state.is_active:
        if task.record.leaving:
            task.note(power=Power.OFF)
        return
    if task.order.details.force:
        _pull_plug(task)
        return
    with _unless_down(task):
        if state is DomainState.PAUSED:
            disks.discard_memory(task)
            task.hypervisor.unpause(task.vm.id)
        if state is not DomainState.IN_TRANSIT:
            task.hypervisor.press_power_button(task.vm.id)
        raise NotYet


def remove_domain(task: Task) -> None:
    task.host.lookout.sight(task.vm.id)  # how the guest ended is lost with its domain
    _drop_domain(task)
    if not task.files.exists(task.places.home):
        task.note(images=())
    elif task.order.action == Action.RELEASE:
        hooks.after_destroy(task, moving=True)


def remove_files(task: Task) -> None:
    details, places = task.order.details, task.places
    if details.everywhere and places.disks != places.home:
        task.files.remove(places.disks)
    # Otherwise disks in a shared folder are not ours to delete unless the VM is at home here.
    if task.files.exists(places.home):
        hooks.after_destroy(task, moving=details.moving or details.shared_storage)
        if not details.shared_storage:
            task.files.remove(places.disks)
        task.files.remove(places.home)
    _drop_domain(task)  # a migration can begin to arrive for as long as there are files
    task.note(power=Power.ABSENT, images=())


def _drop_domain(task: Task) -> None:
    while (state := task.state()) is not None:
        if state.is_active:
            _pull_plug(task)
        else:
            task.files.remove(partial(task.places.memory))
            task.hypervisor.undefine(task.vm.id)
    if task.record.leaving:
        task.note(power=Power.OFF)
    task.note(arriving=False, leaving=False)


def _pull_plug(task: Task) -> None:
    task.note(leaving=True)
    end_migration(task)
    with _unless_down(task):
        task.hypervisor.destroy(task.vm.id)
    task.note(power=Power.OFF)


@contextmanager
def _unless_down(task: Task) -> Iterator[None]:
    """A call fails if the guest goes down just before it, which is all that was wanted."""
    try:
        yield
    except HypervisorError:
        if (state := task.settled_state()) and state.is_active:
            raise
