"""A Redis server of the test's own, on loopback."""

import subprocess
import tempfile
from contextlib import contextmanager, suppress

import redis

from tests.lab.ports import free_port
from tests.lab.waiting import wait_for


@contextmanager
def redis_server():
    """Give its URL."""
    port = free_port()
    url = f"redis://127.0.0.1:{port}/0"

    def answers():
        with suppress(redis.ConnectionError), redis.Redis.from_url(url) as client:
            return client.ping()

    command = ("redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "")
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process,
    ):
        try:
            wait_for(answers, "Redis")
            yield url
        finally:
            process.kill()
