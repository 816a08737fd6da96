"""Connects to PostgreSQL: to one server, to the primary among several, or through a pooler.

A pooler such as PgBouncer may give each transaction another session, and refuses `options` at the
start of one. So no lock may outlast its transaction, nor any setting but on a direct connection.
"""

import re
from collections.abc import Mapping
from itertools import zip_longest
from typing import Any
from urllib.parse import unquote, urlsplit

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.engine import Dialect, ExceptionContext

READ_ONLY = "25006"
STARTED_AT = "SELECT pg_postmaster_start_time()"

_WRITERS_LOCK = int.from_bytes(b"vmq")

_CONNECTION_DEFAULTS = {
    "connect_timeout": 5,
    # Keepalives end the wait for the answer of a server that has vanished, after 10 s.
    "keepalives_idle": 4,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    # None is sent while a query is unacknowledged. This ends that wait, and is in milliseconds.
    "tcp_user_timeout": 10_000,
}
_WATCH_CLIENT = """
    SELECT set_config(name, value, false)
    FROM pg_settings JOIN (VALUES
        ('tcp_keepalives_idle', '4'), ('tcp_keepalives_interval', '2'),
        ('tcp_keepalives_count', '3'), ('tcp_user_timeout', '10000')
    ) AS wanted (name, value) USING (name)
    WHERE source NOT IN ('client', 'user', 'database', 'database user')
"""
"""The same at the server's end, so that a machine that has vanished loses the writers' lock."""

_IDLE_TIMEOUT = "idle_in_transaction_session_timeout"
_SET_IDLE_TIMEOUT = f"SET LOCAL {_IDLE_TIMEOUT} = '120s'"
"""For a client that keepalives cannot find out: one that is frozen, or is behind a pooler."""

_SERVER_LIST = re.compile(r"([\w+]+://(?:[^:/]*(?::[^@]*)?@)?+)([^/?]*,[^/?]*)([/?].*)?")
"""A URL's scheme and login, as SQLAlchemy reads them; several servers; and the rest."""
_ADDRESS = ("host", "hostaddr", "port")
_WANTED = "target_session_attrs"
_SERVER, _UNREPLICATED = "server", "unreplicated"
"""Keys of a connection's `info`."""

Server = Mapping[str, str]
"""The parameters of a connection that say where one server is."""


def parse_url(text: str) -> URL:
    """libpq takes `HOST:PORT,HOST:PORT`, and SQLAlchemy takes such a list only after the `?`."""
    if not (listed := _SERVER_LIST.fullmatch(text)):
        return make_url(text)
    before, names, after = listed.groups("")
    servers = [urlsplit(f"//{name.strip()}") for name in names.split(",")]
    url = make_url(before + after)
    hosts = ",".join(unquote(server.hostname or "") for server in servers)
    ports = ",".join(str(server.port or url.query.get("port", "")) for server in servers)
    return url.update_query_dict({"host": hosts, "port": ports})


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
    if len(servers := servers_of(engine)) > 1:
        finder = _PrimaryFinder(servers)
        event.listen(engine, "do_connect", finder.connect)
        event.listen(engine, "invalidate", finder.note_lost)
    event.listen(engine, "connect", _prepare_session, insert=True)
    event.listen(engine, "handle_error", _leave_read_only_server)
    return engine


def begin_reading(url: URL) -> str:
    return _with_idle_timeout(url, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")


def begin_writing(url: URL) -> str:
    return _with_idle_timeout(url, f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})")


def was_left_unreplicated(connection: Connection) -> bool:
    """Whether the last commit's wait for a standby was cancelled. The server reports success."""
    return bool(connection.info.pop(_UNREPLICATED, False))


def servers_of(engine: Engine) -> list[Server]:
    parameters = _parameters(engine)
    lists = [str(parameters.get(name) or "").split(",") for name in _ADDRESS]
    return [dict(zip(_ADDRESS, each, strict=True)) for each in zip_longest(*lists, fillvalue="")]


def name_of(server: Server) -> str:
    return ":".join(filter(None, (server["host"] or server["hostaddr"], server["port"])))


def describe(engine: Engine) -> str:
    """The URL as people write it, without its password and its options."""
    url, servers = engine.url, ",".join(map(name_of, servers_of(engine)))
    user = f"{url.username}@" if url.username else ""
    return f"postgresql://{user}{servers}/{url.database or ''}"


def connect_to(engine: Engine, server: Server) -> Any:
    """A connection of the driver's own to one of the servers, whether or not it is the primary."""
    return engine.dialect.connect(**_at(server, _parameters(engine) | {_WANTED: "any"}))


def cause_of(error: Exception) -> str:
    """Why a connection failed, without libpq's repetition of the address."""
    return str(error).partition("\n")[0].rpartition("failed: ")[2]


def _parameters(engine: Engine) -> dict[str, Any]:
    _, from_url = engine.dialect.create_connect_args(engine.url)
    return _CONNECTION_DEFAULTS | dict(from_url)


def _at(server: Server, parameters: Mapping[str, Any]) -> dict[str, Any]:
    others = {name: value for name, value in parameters.items() if name not in _ADDRESS}
    return others | {name: value for name, value in server.items() if value}


class _PrimaryFinder:
    """Begins with the server that last took a connection, and ends with the last to lose one.

    libpq always begins with the first, so each connection would wait for it while it is dead.
    """

    def __init__(self, servers: list[Server]) -> None:
        self._servers = servers

    def connect(self, dialect: Dialect, record: Any, _: object, parameters: dict[str, Any]) -> Any:
        failure, causes = dialect.loaded_dbapi.OperationalError, []
        for server in self._servers:
            try:
                connection = dialect.connect(**_at(server, {_WANTED: "read-write"} | parameters))
            except failure as error:
                causes.append(f"{name_of(server)}: {cause_of(error)}")
            else:
                record.info[_SERVER] = server
                self._servers = [server, *self._others(server)]
                return connection
        raise failure(f"no server takes writes ({'; '.join(causes)})")

    def note_lost(self, _: object, record: Any, __: object) -> None:
        if server := record.info.get(_SERVER):
            self._servers = [*self._others(server), server]

    def _others(self, server: Server) -> list[Server]:
        return [each for each in self._servers if each is not server]


def _with_idle_timeout(url: URL, statement: str) -> str:
    """The two statements go as one query, so the setting costs no round trip."""
    options = " ".join(url.normalized_query.get("options", ()))
    is_set_by_url = re.search(_IDLE_TIMEOUT.replace("_", "[-_]"), options, re.IGNORECASE)
    return statement if is_set_by_url else f"{_SET_IDLE_TIMEOUT}; {statement}"


def _prepare_session(connection: Any, record: Any) -> None:
    """Prepared statements belong to a session. A pooler greets with a process id of its own."""
    (pid,) = connection.execute("SELECT pg_backend_pid()").fetchone()
    if pid == connection.info.backend_pid:
        connection.execute(_WATCH_CLIENT)
    else:
        connection.prepare_threshold = None
    connection.commit()

    def note_warning(notice: Any) -> None:
        if notice.source_function == "SyncRepWaitForLSN":  # its text may be in any language
            record.info[_UNREPLICATED] = True

    connection.add_notice_handler(note_warning)


def _leave_read_only_server(context: ExceptionContext) -> None:
    """Close the pool's connections, since new ones may reach the primary."""
    if getattr(context.original_exception, "sqlstate", None) == READ_ONLY:
        context.is_disconnect = True
