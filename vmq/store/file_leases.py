"""Keeps one API from deleting a file that another has stored, and is about to name.

The store has no transactions, and gives the same content the same key. So whoever stores or deletes
such a file first takes a lease on it in the database. The lease of one that dies runs out.
"""

import time
from collections.abc import Callable, Collection

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from vmq.model.errors import Unreachable
from vmq.model.units import MINUTE_S
from vmq.store.database import Database
from vmq.store.tables import FileLease

LEASE_S = 2 * MINUTE_S
SURE_S = LEASE_S / 4
"""How long a holder may begin requests. The rest is for those to end, and for clocks to differ."""
_WAITS_S = (0.05, 0.2, 0.75, 2.0)


class FileLeases:
    def __init__(
        self,
        database: Database,
        clock: Callable[[], float],
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._database, self.clock, self._sleep = database, clock, sleep

    def protect(self, sha256: str) -> float:
        """Return when the lease began. If the file is being deleted, this waits for that."""
        for wait_s in _WAITS_S:
            with self._database.writing() as session:
                now, held = self.clock(), session.get(FileLease, sha256)
                if held is None or not held.is_deleting or held.expires_at <= now:
                    lease = held or FileLease(sha256=sha256)
                    lease.is_deleting, lease.expires_at = False, now + LEASE_S
                    session.add(lease)
                    return now
            self._sleep(wait_s)
        raise Unreachable("an unused file of the same content is being deleted; try again shortly")

    def leased(self, session: Session) -> set[str]:
        held = select(FileLease.sha256).where(FileLease.expires_at > self.clock())
        return set(session.scalars(held))

    def begin_deleting(self, session: Session, unused: Collection[str]) -> list[str]:
        """In the transaction that found them unused. Return those that may now be deleted."""
        session.execute(delete(FileLease).where(FileLease.expires_at <= (now := self.clock())))
        free = sorted(set(unused).difference(session.scalars(select(FileLease.sha256))))
        ends = now + LEASE_S
        session.add_all(FileLease(sha256=each, is_deleting=True, expires_at=ends) for each in free)
        return free

    def end_deleting(self, files: Collection[str], began_at: float) -> None:
        """Not after a failure, since a request that got no answer may yet take effect."""
        if self.clock() - began_at < LEASE_S - SURE_S:  # later, they may be another API's
            with self._database.writing() as session:
                ours = FileLease.sha256.in_(files) & FileLease.is_deleting
                session.execute(delete(FileLease).where(ours))
