"""Connects to PostgreSQL, directly or through a pooler such as PgBouncer.

A pooler may give each transaction another session, and refuses `options` at the start of one. So
no setting and no lock may outlast its transaction.
"""

import re
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event

_WRITERS_LOCK = int.from_bytes(b"vmq")

_CONNECTION_DEFAULTS = {
    "connect_timeout": 5,
    # Keepalives end the wait for the answer of a server that has vanished, after 30 s.
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 4,
    # None is sent while a query is unacknowledged. This ends that wait, and is in milliseconds.
    "tcp_user_timeout": 30_000,
}

_IDLE_TIMEOUT = "idle_in_transaction_session_timeout"
_SET_IDLE_TIMEOUT = f"SET LOCAL {_IDLE_TIMEOUT} = '120s'"
"""A client whose machine has vanished must keep neither the writers' lock nor an old snapshot."""


def make_engine(url: URL) -> Engine:
    """The URL's own parameters win over the defaults."""
    engine = create_engine(
        url.set(drivername="postgresql+psycopg"),
        connect_args={k: v for k, v in _CONNECTION_DEFAULTS.items() if k not in url.query},
        hide_parameters=True,
        pool_pre_ping=True,
        pool_size=10,
        max_overflow=22,
    )
    event.listen(engine, "connect", _prepare_only_in_own_session, insert=True)
    return engine


def begin_reading(url: URL) -> str:
    return _with_idle_timeout(url, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")


def begin_writing(url: URL) -> str:
    return _with_idle_timeout(url, f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})")


def _with_idle_timeout(url: URL, statement: str) -> str:
    """The two statements go as one query, so the setting costs no round trip."""
    options = " ".join(url.normalized_query.get("options", ()))
    is_set_by_url = re.search(_IDLE_TIMEOUT.replace("_", "[-_]"), options, re.IGNORECASE)
    return statement if is_set_by_url else f"{_SET_IDLE_TIMEOUT}; {statement}"


def _prepare_only_in_own_session(connection: Any, _: object) -> None:
    """Prepared statements belong to a session. A pooler greets with a process id of its own."""
    (pid,) = connection.execute("SELECT pg_backend_pid()").fetchone()
    connection.rollback()
    if pid != connection.info.backend_pid:
        connection.prepare_threshold = None
