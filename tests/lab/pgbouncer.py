"""A PgBouncer of the test's own, on loopback, that pools transactions."""

import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.lab.ports import free_port
from tests.lab.postgres import AS_ORDINARY_USER
from tests.lab.programs import PATH
from tests.lab.waiting import wait_for

_SETTINGS = """
[databases]
* = host=127.0.0.1 port={server_port} user=vmq

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
; So that a client's next transaction gets another session.
server_round_robin = 1
"""


@contextmanager
def pgbouncer(postgres):
    """Give a function that turns a URL of the server into one of the pooler."""
    port = free_port()

    def is_listening():
        assert process.poll() is None, "PgBouncer has stopped"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with tempfile.NamedTemporaryFile(prefix="vmq-pgbouncer-") as file:
        settings = Path(file.name)
        settings.write_text(_SETTINGS.format(server_port=postgres.port, port=port))
        settings.chmod(0o644)
        command = ("pgbouncer", "--quiet", settings)
        with subprocess.Popen(command, env={"PATH": PATH}, **AS_ORDINARY_USER) as process:
            try:
                wait_for(is_listening, "PgBouncer")
                yield lambda url: url.replace(f":{postgres.port}/", f":{port}/")
            finally:
                process.kill()
