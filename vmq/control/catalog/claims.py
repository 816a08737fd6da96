"""Holds room in a project's storage quota for an upload, while its bytes arrive.

A claim makes a refusal early, and keeps uploads that run together from filling `data_dir`. It
lapses unless bytes keep coming, so a client or an API that dies holds nothing for long. The quota
does not rest on claims: it is checked again in the transaction that names the file.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import delete

from vmq.control.core import storage
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.model.errors import Refused, Unreachable
from vmq.model.units import MIB, MINUTE_S, format_bytes
from vmq.store.receivers import Receiver
from vmq.store.tables import Upload

LEASE_S = 2 * MINUTE_S
_RENEW_AFTER_S = LEASE_S / 4
_MAX_STEP_BYTES = 64 * MIB
"""A stream of unknown length claims twice what has come, but at most this much more."""


class Claim:
    def __init__(self, plane: ControlPlane, project: str | None, what: str, frees: int) -> None:
        self._plane, self._project, self._what, self._freed_bytes = plane, project, what, frees
        self._id: str | None = None
        self._size_bytes = 0
        self._renewed_at = plane.clock()

    def metered(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        """Pass on each block only once there is room for it."""
        size_bytes = 0
        for block in blocks:
            self._grow_to(size_bytes := size_bytes + len(block))
            yield block

    def receive(self, write: Callable[[bytes], object]) -> Receiver[None]:
        """Write each block only once there is room for it."""
        size_bytes = 0
        while block := (yield):
            self._grow_to(size_bytes := size_bytes + len(block))
            write(block)

    def hold(self, size_bytes: int, spare_bytes: int = 0) -> None:
        """Claim so much in all, or refuse. What is spare is claimed only as far as it fits."""
        if (project := self._project) is None or not size_bytes:
            return
        with self._plane.write() as tx:
            self.release(tx)
            added_bytes = max(size_bytes - self._freed_bytes, 0)
            room = storage.room_bytes(tx, project)
            if room is not None and added_bytes > max(room, 0):
                size = ("at least " if spare_bytes else "") + format_bytes(added_bytes)
                raise Refused(f"{self._what} needs {size}; {storage.describe_room(tx, project)}")
            if room is not None:
                spare_bytes = min(spare_bytes, max(room, 0) + self._freed_bytes - size_bytes)
            self._size_bytes, self._renewed_at = size_bytes + spare_bytes, tx.now
            self._id = self._id or tx.random.randbytes(16).hex()
            held = max(self._size_bytes - self._freed_bytes, 0)
            ends = tx.now + LEASE_S
            tx.session.add(Upload(id=self._id, project=project, size_bytes=held, expires_at=ends))

    def release(self, tx: Transaction) -> None:
        """For the transaction that names the file, which then counts in the claim's stead."""
        if self._id is not None:
            is_over = (Upload.id == self._id) | (Upload.expires_at <= tx.now)
            tx.session.execute(delete(Upload).where(is_over))

    def close(self) -> None:
        if self._id is not None:
            with suppress(Unreachable), self._plane.write() as tx:  # or else it lapses
                self.release(tx)

    def _grow_to(self, size_bytes: int) -> None:
        if size_bytes > self._size_bytes:
            self.hold(size_bytes, spare_bytes=min(size_bytes, _MAX_STEP_BYTES))
        elif self._plane.clock() - self._renewed_at > _RENEW_AFTER_S:
            self.hold(self._size_bytes)


@contextmanager
def claimed(
    plane: ControlPlane, project: str | None, what: str, *, frees_bytes: int = 0
) -> Iterator[Claim]:
    """A claim that holds nothing yet. `frees_bytes` is the size of what the upload replaces.

    Without a quota, nothing is written.
    """
    with plane.read() as tx:
        has_quota = storage.quota_bytes(tx, project) is not None
    claim = Claim(plane, project if has_quota else None, what, frees_bytes)
    try:
        yield claim
    finally:
        claim.close()
