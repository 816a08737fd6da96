"""Translates libvirt's states, its reasons for them, and its events."""

import libvirt

from vmq.messaging.reports import Cause
from vmq_workers.virt.hypervisor import DomainState
from vmq_workers.virt.reading import has_job, is_out_of_space

CRASH_EVENTS = {
    (libvirt.VIR_DOMAIN_EVENT_SHUTDOWN, libvirt.VIR_DOMAIN_EVENT_SHUTDOWN_HOST): (
        Cause.QEMU_SIGNALLED
    ),
    (libvirt.VIR_DOMAIN_EVENT_CRASHED, libvirt.VIR_DOMAIN_EVENT_CRASHED_PANICKED): Cause.PANIC,
    (libvirt.VIR_DOMAIN_EVENT_STOPPED, libvirt.VIR_DOMAIN_EVENT_STOPPED_FAILED): Cause.QEMU_DIED,
}
"""Afterwards, a domain's state no longer tells these apart."""

_TRANSIENT_PAUSES = (
    libvirt.VIR_DOMAIN_PAUSED_STARTING_UP,
    libvirt.VIR_DOMAIN_PAUSED_SHUTTING_DOWN,
    libvirt.VIR_DOMAIN_PAUSED_CRASHED,
)
_JOB_PAUSES = (libvirt.VIR_DOMAIN_PAUSED_MIGRATION, libvirt.VIR_DOMAIN_PAUSED_SAVE)
_PAUSES = {
    # vmq's own orders can leave a guest paused for these three.
    **dict.fromkeys((libvirt.VIR_DOMAIN_PAUSED_USER, *_JOB_PAUSES)),
    libvirt.VIR_DOMAIN_PAUSED_IOERROR: Cause.IO_ERROR,
    libvirt.VIR_DOMAIN_PAUSED_WATCHDOG: Cause.WATCHDOG,
    libvirt.VIR_DOMAIN_PAUSED_DUMP: Cause.SNAPSHOT,
    libvirt.VIR_DOMAIN_PAUSED_SNAPSHOT: Cause.SNAPSHOT,
    libvirt.VIR_DOMAIN_PAUSED_FROM_SNAPSHOT: Cause.SNAPSHOT,
    libvirt.VIR_DOMAIN_PAUSED_POSTCOPY: Cause.MIGRATED,
    libvirt.VIR_DOMAIN_PAUSED_POSTCOPY_FAILED: Cause.MIGRATED,
}
_ENDS = {
    libvirt.VIR_DOMAIN_SHUTOFF_SHUTDOWN: (DomainState.POWERED_OFF, Cause.POWERED_OFF),
    libvirt.VIR_DOMAIN_SHUTOFF_CRASHED: (DomainState.CRASHED, None),
    libvirt.VIR_DOMAIN_SHUTOFF_DESTROYED: (DomainState.STOPPED, Cause.DESTROYED),
    libvirt.VIR_DOMAIN_SHUTOFF_SAVED: (DomainState.STOPPED, Cause.SAVED),
    libvirt.VIR_DOMAIN_SHUTOFF_MIGRATED: (DomainState.STOPPED, Cause.MIGRATED),
    libvirt.VIR_DOMAIN_SHUTOFF_FROM_SNAPSHOT: (DomainState.STOPPED, Cause.SNAPSHOT),
    libvirt.VIR_DOMAIN_SHUTOFF_FAILED: (DomainState.STOPPED, Cause.QEMU_ERROR),
    libvirt.VIR_DOMAIN_SHUTOFF_DAEMON: (DomainState.STOPPED, Cause.QEMU_ERROR),
}


def read_state(
    handle: libvirt.virDomain, *, is_transferring: bool
) -> tuple[DomainState, Cause | None]:
    state, reason = handle.state()
    if state in (libvirt.VIR_DOMAIN_RUNNING, libvirt.VIR_DOMAIN_BLOCKED):
        return DomainState.RUNNING, None
    if state == libvirt.VIR_DOMAIN_SHUTOFF:
        if not handle.isPersistent():  # it is about to start or to vanish
            return DomainState.IN_TRANSIT, None
        return _ENDS.get(reason, (DomainState.STOPPED, None))
    if state != libvirt.VIR_DOMAIN_PAUSED or reason in _TRANSIENT_PAUSES:
        return DomainState.IN_TRANSIT, None
    # The reason outlasts an interrupted libvirt job, and changes when a job ends normally.
    if reason in _JOB_PAUSES and (
        is_transferring or has_job(handle) or handle.state() != [state, reason]
    ):
        return DomainState.IN_TRANSIT, None
    if reason == libvirt.VIR_DOMAIN_PAUSED_IOERROR and is_out_of_space(handle):
        return DomainState.PAUSED, Cause.NO_SPACE
    return DomainState.PAUSED, _PAUSES.get(reason, Cause.QEMU_ERROR)
