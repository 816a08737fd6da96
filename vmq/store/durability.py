"""Checks that PostgreSQL keeps each commit that it confirms, through a crash and a failover."""

import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import Engine

from vmq.model.views.health import Finding, ok, problem, warning
from vmq.store import postgresql
from vmq.store.database import Database

_CHECK = "durability"
_GUIDE = "see docs/high-availability.md"
_SETTINGS = """
    SELECT name, setting FROM pg_settings WHERE name IN (
        'fsync', 'full_page_writes', 'synchronous_commit', 'synchronous_standby_names',
        'transaction_read_only'
    )
"""
_STANDBYS = """
    SELECT application_name FROM pg_stat_replication
    WHERE coalesce(state, 'streaming') = 'streaming' AND application_name <> 'pg_basebackup'
"""
"""Without the role pg_monitor, a user sees each standby's name but not its state."""
_QUORUM = re.compile(r"\s*(?:any|first)?\s*(\d+)\s*\((.*)\)\s*", re.IGNORECASE | re.DOTALL)
_NAME = re.compile(r'"((?:[^"]|"")*)"|([^\s,]+)')


@dataclass(frozen=True)
class ServerState:
    name: str
    settings: Mapping[str, str]
    """As they are for vmq's user and database."""
    standbys: tuple[str, ...] = ()

    @property
    def is_primary(self) -> bool:
        return self.settings["transaction_read_only"] == "off"


def check_durability(database: Database) -> list[Finding]:
    """Each server that the URL names is asked, since any of them may be the next primary."""
    if database.is_sqlite:
        return []  # vmq itself has it sync each commit
    servers = postgresql.servers_of(database.engine)
    if len(servers) == 1:
        with database.reading() as session:
            return judge([_read("the server", session.connection().exec_driver_sql)], {})
    with ThreadPoolExecutor() as pool:
        answers = pool.map(partial(_ask, database.engine), servers)
        by_name = dict(zip(map(postgresql.name_of, servers), answers, strict=True))
    states = [each for each in by_name.values() if isinstance(each, ServerState)]
    return judge(states, {name: each for name, each in by_name.items() if isinstance(each, str)})


def judge(servers: list[ServerState], silent: Mapping[str, str]) -> list[Finding]:
    """`silent` has the error of each server that gave no answer."""
    primaries = [server for server in servers if server.is_primary]
    is_replicated = len(servers) + len(silent) > 1 or any(each.standbys for each in servers)
    findings = [
        warning(_CHECK, f"{name} does not answer: {error}", f"bring it back as a standby; {_GUIDE}")
        for name, error in silent.items()
    ]
    if len(primaries) > 1:
        text = f"more than one server takes writes: {', '.join(each.name for each in primaries)}"
        findings.append(problem(_CHECK, text, f"stop all but the one promoted last; {_GUIDE}"))
    for server in servers:
        findings += _unsafe_settings(server, is_replicated)
    for primary in primaries:
        findings += _too_few_standbys(primary)
    if findings:
        return findings
    where = "the disks of the primary and a standby" if is_replicated else "disk"
    return [ok(_CHECK, f"each commit is synced to {where}")]


def _ask(engine: Engine, server: postgresql.Server) -> ServerState | str:
    try:
        with closing(postgresql.connect_to(engine, server)) as connection:
            return _read(postgresql.name_of(server), connection.execute)
    except engine.dialect.loaded_dbapi.Error as error:
        return postgresql.cause_of(error)


def _read(name: str, execute: Any) -> ServerState:
    settings = {setting: value for setting, value in execute(_SETTINGS)}  # noqa: C416 - it has `keys`
    return ServerState(name, settings, tuple(standby for (standby,) in execute(_STANDBYS)))


def _unsafe_settings(server: ServerState, is_replicated: bool) -> Iterator[Finding]:
    settings = server.settings
    for name in ("fsync", "full_page_writes"):
        if settings[name] == "off":
            text = f"{name} is off on {server.name}, so a power cut can damage the database"
            yield warning(_CHECK, text, f"set {name} = on")
    level = settings["synchronous_commit"]
    if level == "off" or (is_replicated and level not in ("on", "remote_apply")):
        event = "a failover" if is_replicated else "a crash"
        text = f"synchronous_commit is {level} on {server.name}, so {event} can lose jobs"
        yield warning(_CHECK, text, "set synchronous_commit = on, for vmq's user at least")
    if is_replicated and not settings["synchronous_standby_names"].strip():
        text = f"synchronous_standby_names is empty on {server.name}, so a failover can lose jobs"
        yield warning(_CHECK, text, f"name the standbys there, if one may be promoted; {_GUIDE}")


def _too_few_standbys(primary: ServerState) -> Iterator[Finding]:
    needed, names = _parse_standby_names(primary.settings["synchronous_standby_names"])
    if not needed or primary.settings["synchronous_commit"] in ("off", "local"):
        return
    connected = sum(1 for each in primary.standbys if {"*", each.lower()} & names)
    count = f"{primary.name} needs {needed} of its synchronous standbys and has {connected}"
    if connected < needed:
        yield problem(_CHECK, f"every write is waiting: {count}", "start a standby")
    elif connected == needed:
        text = f"losing a standby would stop all writes: {count}"
        yield warning(_CHECK, text, "add a standby, unless a manager such as Patroni sees to that")


def _parse_standby_names(text: str) -> tuple[int, set[str]]:
    """Return how many standbys a commit waits for, and the names of those that count."""
    quorum = _QUORUM.fullmatch(text)
    found = _NAME.findall(quorum[2] if quorum else text)
    names = {(quoted.replace('""', '"') or plain).lower() for quoted, plain in found}
    return int(quorum[1]) if quorum else min(len(names), 1), names
