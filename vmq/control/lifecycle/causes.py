"""Words for what a host says has become of a guest."""

from vmq.messaging.reports import Cause
from vmq.model.states import ALIVE, DOWN
from vmq.store.tables import Job, Vm

_GOES_ON = "its time does not count, and it goes on by itself"
_NEEDS_UNPAUSE = "its time does not count, and `vmq unpause` lets it go on"
_PAUSES: dict[Cause | None, str] = {
    Cause.NO_SPACE: f"because the disk of {{host}} is full; {_GOES_ON} when there is room",
    Cause.IO_ERROR: f"by an I/O error on the disk of {{host}}; {_GOES_ON} when that works again",
    Cause.WATCHDOG: f"on {{host}} by its watchdog; {_NEEDS_UNPAUSE}",
    Cause.SNAPSHOT: f"on {{host}} for a snapshot or a dump outside vmq; {_NEEDS_UNPAUSE}",
    Cause.MIGRATED: f"on {{host}} by a migration outside vmq; {_NEEDS_UNPAUSE}",
    Cause.QEMU_ERROR: f"on {{host}} by QEMU, whose log there may say why; {_NEEDS_UNPAUSE}",
}
_OTHER_PAUSE = f"on {{host}}, and not at vmq's request; {_NEEDS_UNPAUSE}"
_CRASHES: dict[Cause | None, str] = {
    Cause.PANIC: "crashed on {host}: its kernel panicked; see `vmq logs {vm} --console`",
    Cause.QEMU_DIED: "crashed on {host}: its QEMU failed or was killed, as for lack of memory",
    Cause.QEMU_SIGNALLED: "crashed on {host}: its QEMU was told to quit, as when a host shuts down",
    Cause.QEMU_ERROR: "crashed on {host}: libvirt gave up on its QEMU; see libvirt's log there",
    Cause.WATCHDOG: "crashed on {host}: its watchdog powered it off",
    Cause.DESTROYED: "was forced off on {host} outside vmq, as by `virsh destroy`",
    Cause.SAVED: "was saved on {host} outside vmq, as by `virsh save` or libvirt-guests",
    Cause.MIGRATED: "was migrated away from {host} outside vmq",
    Cause.SNAPSHOT: "was stopped on {host} for a snapshot outside vmq",
}
_OTHER_CRASH = "crashed, or went down with its host {host}"


def guest_name(vm: Vm) -> str:
    return "the guest" if vm.job.spec.count == 1 else vm.name


def pause_reason(job: Job) -> str | None:
    """The first VM speaks for all that are paused."""
    vm = next((vm for vm in job.vms if vm.pause_cause), None)
    if vm is None:
        return None
    how = _PAUSES.get(vm.pause_cause, _OTHER_PAUSE).format(host=vm.host)
    return f"{guest_name(vm)} was paused {how}"


def crash_reason(vm: Vm, cause: Cause | None) -> str:
    return f"{guest_name(vm)} {_CRASHES.get(cause, _OTHER_CRASH).format(host=vm.host, vm=vm.name)}"


def boot_hint(job: Job) -> str | None:
    vm = next((vm for vm in job.vms if vm.is_mute and vm.state in ALIVE), None)
    return None if vm is None else mute_hint(vm)


def mute_hint(vm: Vm) -> str:
    image = vm.job.spec.image
    remedy = f"if only UEFI can boot image {image}, give --firmware uefi"
    if vm.platform.is_uefi:
        remedy = f"check that image {image} boots with UEFI, and that it has enough memory"
    return (
        f"{guest_name(vm)} may not have booted: it has printed nothing and read almost nothing "
        f"from its disk; {remedy}"
    )


def dirty_disk_warning(vm: Vm) -> str | None:
    if not (vm.has_dirty_disk and vm.has_disks and vm.state in DOWN):
        return None
    return (
        f"{vm.name} was forced off or crashed, so its disk may hold a damaged file system; "
        "for a clean image, `vmq start` it and let the guest power off"
    )
