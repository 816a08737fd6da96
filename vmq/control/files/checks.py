"""Whether each API can use the store, and whether they all use the same one.

The store has a marker with a random id and its cluster's. Each API writes down what it reads there.
"""

import hashlib
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import msgspec
from sqlalchemy import delete, exists, select

from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.model.errors import NotFound, Refused, StoreAway
from vmq.model.tick import tick_image
from vmq.model.units import DAY_S
from vmq.settings.control import ControlSettings
from vmq.store.objects import Store
from vmq.store.tables import StoreCheck

MARKER = "vmq-store.json"
_WRITE_EVERY_S = 30.0
LIVE_S = 2 * _WRITE_EVERY_S
_CATCH_UP_S = 30.0
"""How long hosts are given to send what the store could not take."""


class Marker(msgspec.Struct):
    id: str
    cluster: str


@dataclass
class _Noted:
    failures: int = 0
    """How many of this process's failed requests its row has told of."""


def read_marker(store: Store) -> Marker | None:
    with suppress(NotFound, msgspec.DecodeError):
        return msgspec.json.decode(b"".join(store.read(MARKER)), type=Marker)
    return None


def write_marker(store: Store, marker: Marker) -> Marker:
    store.put_bytes(MARKER, msgspec.json.encode(marker))
    return marker


def require_cluster(store: Store, marker: Marker | None, cluster: str) -> None:
    """A bucket's name is easily copied to another cluster, which would delete this one's files."""
    if store.is_remote and marker and marker.cluster != cluster:
        raise Refused(
            f"the store at {store.name} is another cluster's; give each its own s3.prefix, "
            f"or if that cluster is gone, delete {MARKER} there"
        )


def require_own_store(plane: ControlPlane) -> None:
    if plane.store.is_remote:
        with plane.read() as tx:
            cluster = tx.cluster.id
        require_cluster(plane.store, read_marker(plane.store), cluster)


def prepare_store(plane: ControlPlane) -> Marker:
    """Put there what every store has. If it has that, nothing is written."""
    with plane.read() as tx:
        cluster = tx.cluster.id
    require_cluster(plane.store, marker := read_marker(plane.store), cluster)
    if not plane.files.has(hashlib.sha256(tick := tick_image()).hexdigest()):
        plane.files.store([tick])
    new = Marker(plane.random.randbytes(16).hex(), cluster)
    return marker or write_marker(plane.store, new)


def check_store(plane: ControlPlane) -> None:
    """Each API does this for itself."""
    try:
        marker = prepare_store(plane)
    except (StoreAway, Refused, OSError) as error:
        _write_down(plane, None, str(error))
        raise
    _write_down(plane, marker.id, None)


def unless_store_has_failed(step: Callable[[Transaction], None]) -> Callable[[Transaction], None]:
    """For a step that acts on a guest's silence: what the guest says passes through the store.

    If another API cannot use the store at all while this one can, hosts come here instead.
    """

    def run(tx: Transaction) -> None:
        counts = (StoreCheck.api == _api_name(tx.settings)) | StoreCheck.problem.is_(None)
        is_recent = StoreCheck.failed_at > tx.now - _CATCH_UP_S
        if not tx.session.scalar(select(exists().where(counts, is_recent))):
            step(tx)

    return run


def works_here(tx: Transaction) -> bool:
    """As this API last found it."""
    row = tx.session.get(StoreCheck, _api_name(tx.settings))
    return row is None or row.problem is None


def _api_name(settings: ControlSettings) -> str:
    return f"{socket.gethostname()}:{settings.api.port}"


def _write_down(plane: ControlPlane, store_id: str | None, problem: str | None) -> None:
    api, store = _api_name(plane.settings), plane.store
    found, failures = (store.name, store_id, problem), store.failures
    with plane.read() as tx:
        row, noted = tx.session.get(StoreCheck, api), tx.shared(_Noted)
        has_failed = failures > noted.failures
        is_same = row and (row.store, row.store_id, row.problem) == found
        if row and is_same and not has_failed and abs(tx.now - row.checked_at) < _WRITE_EVERY_S:
            return
    with plane.write() as tx:
        tx.session.execute(delete(StoreCheck).where(StoreCheck.checked_at < tx.now - DAY_S))
        row = tx.session.get(StoreCheck, api) or StoreCheck(api=api)
        if has_failed:
            row.failed_at = tx.now
        row.store, row.store_id, row.problem = found
        row.checked_at = tx.now
        tx.session.add(row)
    noted.failures = failures
