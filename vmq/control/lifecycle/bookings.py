"""Takes and frees room on hosts, and charges for it. Nothing else counts what is in use."""

from vmq.control.core.transaction import Transaction
from vmq.control.planner_input.demand import planner_job
from vmq.scheduling import snapshot
from vmq.scheduling.policies import fairshare
from vmq.store.bulk_inserts import rows_to_insert
from vmq.store.tables import Booking, Charge, Usage, Vm


def book(tx: Transaction, vm: Vm, host: str, *, active: bool, saved: bool = False) -> None:
    """Hold the VM's disks on a host and, as asked, its CPUs and memory and a memory file."""
    saved_mib = vm.job.size.memory_mib if saved else 0
    if booking := vm.booking_on(host):
        booking.active, booking.saved_mib = active, saved_mib
    else:
        booking = vm.new_row(Booking, host=host, active=active, saved_mib=saved_mib, serial=0)
        vm.bookings.append(booking)
    _meter(tx, vm)


def free_compute(tx: Transaction, vm: Vm, host: str | None) -> None:
    booking = vm.booking_on(host)
    if booking and booking.active:
        booking.active = False
        _meter(tx, vm)
        tx.wake_placement()


def free_memory_file(vm: Vm) -> None:
    """For a guest that is in memory again."""
    for booking in vm.bookings:
        if booking.active:
            booking.saved_mib = 0


def free_all(tx: Transaction, vm: Vm, host: str | None) -> None:
    if booking := vm.booking_on(host):
        vm.bookings.remove(booking)
        _meter(tx, vm)
        tx.wake_placement()


def _meter(tx: Transaction, vm: Vm) -> None:
    """Charge a VM once for as long as it is active, even while a migration books it twice."""
    active = any(booking.active for booking in vm.bookings)
    if active and vm.charged_since is None:
        vm.charged_since = tx.now
    elif not active:
        stop_charging(tx, vm)


def stop_charging(tx: Transaction, vm: Vm) -> None:
    if vm.charged_since is not None:
        charge(tx, vm, min(vm.charged_since, tx.now))
        vm.charged_since = None


def charge(tx: Transaction, vm: Vm, since: float) -> None:
    job = vm.job
    owner = {"project": job.project, "user": job.user}
    row = tx.session.get(Usage, owner) or Usage(cpu_s=0.0, memory_mib_s=0.0, as_of=tx.now, **owner)
    usage = fairshare.charge(
        snapshot.Usage(job.project, job.user, row.cpu_s, row.memory_mib_s, row.as_of),
        planner_job(job),
        1,
        since,
        tx.now,
        tx.settings.planner,
    )
    row.cpu_s, row.memory_mib_s, row.as_of = usage.cpu_s, usage.memory_mib_s, usage.as_of
    size = {"cpus": job.size.cpus, "memory_mib": job.size.memory_mib}
    interval = Charge(job_id=job.id, start_at=since, end_at=tx.now, **owner, **size)
    interval.devices = job.spec.devices or None
    tx.session.add(row)
    rows_to_insert(tx.session).append(interval)
