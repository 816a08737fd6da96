"""What a worker must remember about each VM through its own restarts."""

import logging
import sqlite3
import threading
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from vmq.messaging.orders import Order
from vmq.messaging.reports import Cause, Power, Result

_log = logging.getLogger(__name__)

_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS incarnations (incarnation INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS records (vm TEXT PRIMARY KEY, record BLOB NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS share (id INTEGER PRIMARY KEY, record BLOB NOT NULL);
"""


class Completion(msgspec.Struct, frozen=True, omit_defaults=True):
    """How an order ended."""

    error: str | None = None
    result: Result = Result()
    host_problem: str | None = None


class Outage(msgspec.Struct, frozen=True):
    """A step has found a server unreachable at every attempt since `since`."""

    step: str
    since: float


class Boot(msgspec.Struct, frozen=True):
    """A start of a guest that has yet to show any sign of life."""

    number: int
    """Of the order, after which the guest's output files are named."""
    running_since: float
    is_overdue: bool = False


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    """Stored as JSON. A field's `name` is the key that released ledgers have."""

    vm: str

    # The highest order that has come.
    number: int = -1
    operation: int = 0
    ordered_at: float = 0.0
    attempted: bool = False
    """The order's one call that must not be repeated may have been made."""
    migrating_since: float | None = None
    outage: Outage | None = msgspec.field(default=None, name="trouble")
    completion: Completion | None = msgspec.field(default=None, name="ending")
    unreported: bool = msgspec.field(default=False, name="owed")
    """The order's outcome has yet to be published."""

    # The guest.
    power: Power = Power.ABSENT
    """As last seen. libvirt forgets why a guest went down when it restarts."""
    cause: Cause | None = None
    boot: Boot | None = None
    leaving: bool = False
    """A step is taking the guest out of memory, so its stopping is not a crash."""
    arriving: bool = False
    """A migration to this host is prepared and not yet confirmed."""
    images: tuple[str, ...] = ()
    template: str | None = None


class ShareRecord(msgspec.Struct, frozen=True):
    """What is known of the folder of the shared storage. Each field is its path."""

    inherited: str | None = None
    """It was set when this host last ran the first release, which made no marker."""
    marked: str | None = None
    """Its marker has been seen."""


class Ledger:
    """Reads from memory and writes through to SQLite."""

    def __init__(self, database: sqlite3.Connection) -> None:
        database.isolation_level = None  # each statement commits by itself
        database.executescript(_SCHEMA)
        self._database = database
        self._lock = threading.RLock()
        rows = database.execute("SELECT vm, record FROM records")
        self._records = {vm: msgspec.json.decode(record, type=Record) for vm, record in rows}
        self._unreported = {vm: None for vm, record in self._records.items() if record.unreported}
        self._unwritten: set[str] = set()
        row = database.execute("SELECT record FROM share").fetchone()
        self.share = msgspec.json.decode(row[0], type=ShareRecord) if row else None

    def set_share(self, record: ShareRecord) -> None:
        """If the disk is full, it is written at a later call."""
        if record != self.share:
            with self._lock, suppress(sqlite3.OperationalError):
                row = (msgspec.json.encode(record),)
                self._database.execute("REPLACE INTO share VALUES (0, ?)", row)
                self.share = record

    def has_run_before(self) -> bool:
        with self._lock:
            return self._database.execute("SELECT 1 FROM incarnations").fetchone() is not None

    def next_incarnation(self, now: float) -> int:
        """It rises even if the ledger is lost or the clock is wrong, since both are used."""
        with self._lock:
            (last,) = self._database.execute("SELECT max(incarnation) FROM incarnations").fetchone()
            incarnation: int = max((last or 0) + 1, int(now))
            self._database.execute("INSERT INTO incarnations VALUES (?)", (incarnation,))
            self._database.execute("DELETE FROM incarnations WHERE incarnation < ?", (incarnation,))
        return incarnation

    def get(self, vm: str) -> Record:
        return self._records.get(vm) or Record(vm)

    def records(self) -> dict[str, Record]:
        with self._lock:
            return dict(self._records)

    def unreported(self) -> list[Record]:
        with self._lock:
            return [self._records[vm] for vm in self._unreported]

    def admit(self, order: Order, now: float) -> bool:
        """Make this the VM's highest order. Return False if a higher one has already come."""
        with self._lock:
            highest = self.get(order.vm.id).number
            if order.number > highest:
                self.update(
                    order.vm.id,
                    number=order.number,
                    operation=order.operation,
                    ordered_at=now,
                    attempted=False,
                    migrating_since=None,
                    outage=None,
                    completion=None,
                    unreported=False,
                )
            return order.number >= highest

    def update(self, vm: str, **changes: Any) -> None:
        with self._lock:
            old = self.get(vm)
            if (record := replace(old, **changes)) != old:
                self._store(record)

    def update_for_order(self, vm: str, number: int, **changes: Any) -> None:
        """Change nothing if a higher order has come since."""
        with self._lock:
            if self.get(vm).number == number:
                self.update(vm, **changes)

    def update_if_unchanged(self, record: Record, **changes: Any) -> bool:
        with self._lock:
            if unchanged := self.get(record.vm) == record:
                self.update(record.vm, **changes)
            return unchanged

    def forget(self, record: Record) -> None:
        with self._lock:
            if self._records.get(record.vm) == record and not record.unreported:
                del self._records[record.vm]
                self._write(record.vm)

    def _store(self, record: Record) -> None:
        self._records[record.vm] = record
        if record.unreported:
            self._unreported[record.vm] = None
        else:
            self._unreported.pop(record.vm, None)
        self._write(record.vm)

    def _write(self, vm: str) -> None:
        """Catch up later if the disk is full: the orders that free space must still run."""
        was_behind = bool(self._unwritten)
        self._unwritten.add(vm)
        try:
            for key in self._unwritten:
                if record := self._records.get(key):
                    row = (key, msgspec.json.encode(record))
                    self._database.execute("REPLACE INTO records VALUES (?, ?)", row)
                else:
                    self._database.execute("DELETE FROM records WHERE vm = ?", (key,))
        except sqlite3.OperationalError as error:
            if not was_behind:
                _log.error("the ledger is kept in memory until it can be written: %s", error)
        else:
            self._unwritten.clear()
