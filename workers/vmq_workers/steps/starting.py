"""Fetch the image, make the disks, boot."""

from vmq.messaging.orders import Action
from vmq.messaging.reports import Power
from vmq.model.errors import Refused
from vmq.model.vms import Hardware, ImageRef, VmSpec
from vmq_workers.steps import disks, hooks
from vmq_workers.steps.task import Task
from vmq_workers.virt.hypervisor import DomainState


def fetch_image(task: Task) -> None:
    images = images_of(task.vm)
    if task.order.action != Action.PREFETCH:
        task.note(images=tuple(sorted({*task.record.images, *(image.sha256 for image in images)})))
    for image in images:
        task.host.cache.fetch(image, task.check)


def make_disks(task: Task) -> None:
    details = task.order.details
    is_arriving = task.order.action == Action.PREPARE_MIGRATION
    if is_arriving:
        task.require_down()
    if details.shared_storage if is_arriving else details.has_disks:
        disks.require_all(task)
        disks.make_home(task)
        return
    if is_arriving:
        disks.clear(task)
    disks.make_home(task)
    disks.make_missing(task)


def boot(task: Task) -> None:
    state = task.settled_state()
    if state is DomainState.PAUSED and task.files.exists(task.places.memory):
        task.hypervisor.destroy(task.vm.id)  # half resumed, and the memory is to be discarded
    elif state is not None and state.is_active:
        task.note(power=Power.RUNNING)
        return
    elif task.record.attempted and _has_run(task, state):
        return
    if state is not None and task.state() is not None:
        task.hypervisor.undefine(task.vm.id)  # or it would still tell of its last life's end
    hardware = choose_hardware(task)
    hooks.before_create(task)
    disks.discard_memory(task)
    task.note(power=Power.OFF, arriving=False, leaving=False)
    task.hypervisor.define(task.vm, hardware, task.places)
    task.attempt()
    task.hypervisor.start(task.vm.id)
    task.note(power=Power.RUNNING)


def images_of(vm: VmSpec) -> tuple[ImageRef, ...]:
    return (vm.image, vm.cdrom) if vm.cdrom else (vm.image,)


def choose_hardware(task: Task) -> Hardware:
    """What the VM had before, which this host must then have, or else the host's own choice."""
    node = task.hypervisor.node()
    hardware, offered = task.vm.hardware or node.hardware, node.capabilities
    for what, wanted, available in (
        ("architecture", task.vm.arch, (offered.arch,)),
        ("accelerator", hardware.accel, (offered.accel,)),
        ("CPU model", hardware.cpu_model, offered.cpu_models),
        ("machine type", hardware.machine, offered.machines),
    ):
        if wanted not in available:
            raise Refused(f"{task.order.host} lacks the {what} {wanted} that {task.vm.name} needs")
    return hardware


def _has_run(task: Task, state: DomainState | None) -> bool:
    """Whether an interrupted boot got the guest going, and it has gone down since."""
    is_spent = state in (DomainState.POWERED_OFF, DomainState.CRASHED)
    return is_spent or task.record.power is not Power.OFF
