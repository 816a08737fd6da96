"""A PostgreSQL server of the test's own, on loopback."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.lab.ports import free_port
from tests.lab.programs import run
from tests.lab.waiting import wait_for

_NOBODY = 65534
AS_ORDINARY_USER = {"user": _NOBODY, "group": _NOBODY} if os.geteuid() == 0 else {}
"""PostgreSQL, like PgBouncer, refuses to run as root."""


def program(name):
    """Debian keeps the server's programs off the path."""
    versions = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = versions[-1] if versions else shutil.which(name)
    assert found, "PostgreSQL's server is not installed"
    return found


class Postgres:
    def __init__(self, folder, *, durable, copy_of=None):
        self.port = free_port()
        self._folder = folder
        self._durable = durable
        self._numbers = itertools.count()
        self._process = None
        if AS_ORDINARY_USER:
            os.chown(folder, _NOBODY, _NOBODY)
        if copy_of:
            source = ("--dbname", copy_of._url("postgres"), "--checkpoint=fast", "--no-manifest")
            make = (program("pg_basebackup"), *source, "--write-recovery-conf")
        else:
            make = (program("initdb"), "--auth=trust", "--username=vmq", "-E", "UTF8", "--locale=C")
        run(*make, "--no-sync", "-D", folder / "data", cwd=folder, **AS_ORDINARY_USER)

    def new_database(self):
        """Return the URL of an empty database."""
        name = f"vmq{next(self._numbers)}"
        self.ask(f"CREATE DATABASE {name}")
        return self._url(name)

    def ask(self, statement):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.rownumber is not None else None

    def set(self, **settings):
        for name, value in settings.items():
            self.ask(f"ALTER SYSTEM SET {name} = '{value}'")
        self.ask("SELECT pg_reload_conf()")
        wait_for(lambda: all(self.ask(f"SHOW {k}") == [(v,)] for k, v in settings.items()))

    def start(self):
        options = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        with (self._folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                [program("postgres"), "-D", "data", *options, *([] if self._durable else ["-F"])],
                cwd=self._folder,
                stdout=log,
                stderr=log,
                **AS_ORDINARY_USER,
            )
        wait_for(self._answers, "PostgreSQL to start")

    def stop(self):
        """As in a crash: no checkpoint, and no orderly close of connections."""
        if self._process:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()

    def _answers(self):
        assert self._process.poll() is None, (self._folder / "log").read_text()
        try:
            psycopg.connect(self._url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def _url(self, name):
        return f"postgresql://vmq@127.0.0.1:{self.port}/{name}"


@contextmanager
def postgres_server(*, durable=False, within=None, copy_of=None):
    """With `copy_of`, it is a standby of that server."""
    # Not under pytest's folder, which only its owner can enter.
    with tempfile.TemporaryDirectory(prefix="vmq-postgres-", dir=within) as folder:
        server = Postgres(Path(folder), durable=durable, copy_of=copy_of)
        try:
            server.start()
            yield server
        finally:
            server.stop()
