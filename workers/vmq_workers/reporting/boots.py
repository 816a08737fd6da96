"""Notices guests that may not have booted: they print nothing, and hardly read their disks."""

from collections.abc import Mapping

from msgspec.structs import replace

from vmq.messaging.reports import Power
from vmq.model.units import MIB
from vmq_workers.reporting.output import OutputShipper
from vmq_workers.storage.ledger import Boot, Ledger, Record
from vmq_workers.virt.hypervisor import Counters

_PATIENCE_S = 20.0
_MIN_READ_BYTES = MIB
"""More than a BIOS reads in search of a boot sector, and less than any kernel."""


def check_boots(
    ledger: Ledger, output: OutputShipper, counters: Mapping[str, Counters], now: float
) -> None:
    booting = [(record, record.boot) for record in map(ledger.get, counters) if record.boot]
    latest = output.latest_output() if booting else {}
    for record, boot in booting:
        has_printed = latest.get(record.vm, -1) >= boot.number
        has_read = counters[record.vm].disk_read_bytes >= _MIN_READ_BYTES
        still = None if has_printed or has_read else _aged(record, boot, now)
        ledger.update_if_unchanged(record, boot=still)


def _aged(record: Record, boot: Boot, now: float) -> Boot:
    if boot.is_overdue:
        return boot
    if record.power is not Power.RUNNING:
        return replace(boot, running_since=now)
    return replace(boot, is_overdue=now - boot.running_since >= _PATIENCE_S)
