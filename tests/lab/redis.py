"""A Redis server of the test's own, on loopback."""

import json
import tempfile
from base64 import b64decode
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import redis

from tests.lab.ports import free_port
from tests.lab.process import Process


class RedisServer(Process):
    """It keeps its port through a restart, and none of its data."""

    def __init__(self, folder: Path, *more_options):
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        self.client = redis.Redis(host="127.0.0.1", port=port)
        options = ("--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", folder)
        super().__init__(("redis-server", *options, *more_options), folder / "redis.log")

    def start(self):
        super().start()
        self.wait_until(self._answers, "Redis")

    def close(self):
        self.client.close()
        self.kill()

    def _answers(self):
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as probe:
            return probe.ping()


@contextmanager
def redis_server():
    """Give its URL."""
    with tempfile.TemporaryDirectory() as folder, closing(RedisServer(Path(folder))) as server:
        yield server.url


def sealed_in(message: bytes) -> str:
    """The one argument of a Celery message, as it lies in a queue."""
    (sealed,), _, _ = json.loads(b64decode(json.loads(message)["body"]))
    return sealed
