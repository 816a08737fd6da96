"""Takes and frees room on hosts, and charges for it. Nothing else counts what is in use."""

from vmq.control.core.transaction import Transaction
from vmq.control.planner_input.demand import planner_job
from vmq.scheduling import snapshot
from vmq.scheduling.policies import fairshare
from vmq.store.tables import Booking, Charge, Usage, Vm


def booking_on(vm: Vm, host: str | None) -> Booking | None:
    return next((booking for booking in vm.bookings if booking.host == host), None)


def is_active(vm: Vm) -> bool:
    """Whether it holds CPUs and memory anywhere."""
    return vm.charged_since is not None


def is_saved(vm: Vm) -> bool:
    """Whether it may have a memory file."""
    return any(booking.saved_mib for booking in vm.bookings)


def book(tx: Transaction, vm: Vm, host: str, *, active: bool, saved: bool = False) -> None:
    """Hold the VM's disks on a host and, as asked, its CPUs and memory and a memory file."""
    booking = booking_on(vm, host)
    if booking is None:
        booking = Booking(host=host, serial=0)
        vm.bookings.append(booking)
    booking.active = active
    booking.saved_mib = vm.job.size.memory_mib if saved else 0
    _meter(tx, vm)


def free_compute(tx: Transaction, vm: Vm, host: str | None) -> None:
    booking = booking_on(vm, host)
    if booking and booking.active:
        booking.active = False
        _meter(tx, vm)
        tx.wake_placement()


def free_all(tx: Transaction, vm: Vm, host: str | None) -> None:
    if booking := booking_on(vm, host):
        vm.bookings.remove(booking)
        _meter(tx, vm)
        tx.wake_placement()


def _meter(tx: Transaction, vm: Vm) -> None:
    """Charge a VM once for as long as it is active, even while a migration books it twice."""
    tx.note_change(vm.job)
    active = any(booking.active for booking in vm.bookings)
    if active and vm.charged_since is None:
        vm.charged_since = tx.now
    elif not active and vm.charged_since is not None:
        charge(tx, vm, min(vm.charged_since, tx.now))
        vm.charged_since = None


def charge(tx: Transaction, vm: Vm, since: float) -> None:
    job = vm.job
    owner = {"project": job.project, "user": job.user}
    row = tx.session.get(Usage, owner) or Usage(cpu_s=0.0, memory_mib_s=0.0, as_of=tx.now, **owner)
    use = fairshare.charge(
        snapshot.Usage(job.project, job.user, row.cpu_s, row.memory_mib_s, row.as_of),
        planner_job(job),
        1,
        since,
        tx.now,
        tx.settings.planner,
    )
    row.cpu_s, row.memory_mib_s, row.as_of = use.cpu_s, use.memory_mib_s, use.as_of
    size = {"cpus": job.size.cpus, "memory_mib": job.size.memory_mib}
    stretch = Charge(job_id=job.id, start_at=since, end_at=tx.now, **owner, **size)
    tx.session.add_all([row, stretch])
