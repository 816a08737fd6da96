import sys
import uuid
from contextlib import ExitStack, closing, contextmanager

import pytest

from tests.integration.messaging import probe
from tests.lab.process import Process
from tests.lab.redis import RedisServer
from tests.lab.waiting import wait_for
from vmq.messaging.calls import TaskCall
from vmq.messaging.celery_app import make_publisher
from vmq.messaging.publisher import publish


class Lab(RedisServer):
    """A Redis server, an app that publishes to it, and at most one probe."""

    def __init__(self, folder):
        super().__init__(folder)
        self.app = make_publisher(self.url)
        self._folder = folder

    def close(self):
        self.app.close()
        super().close()

    @contextmanager
    def running(self, kind):
        command = (sys.executable, "-m", probe.__name__, kind, self.url)
        self.probe = Process(command, self._folder / "probe.log")
        try:
            yield self
        finally:
            self.probe.kill()

    def probe_log(self):
        return self.probe.log.read_text()

    def ran(self):
        return [entry.decode() for entry in self.client.lrange(probe.RAN, 0, -1)]

    def await_runs(self, count):
        wait_for(lambda: len(self.ran()) >= count, f"{count} tasks to run")
        return self.ran()

    def drain(self):
        """Wait until the worker has dealt with all that was queued, and return what ran."""
        marker = str(uuid.uuid4())
        publish(self.app, TaskCall("first", probe.QUEUE, (marker,)))
        wait_for(lambda: self.client.lrem(probe.RAN, 0, f"first {marker}"), "the queue to drain")
        return self.ran()


@pytest.fixture
def lab(tmp_path):
    """With no probe running."""
    with closing(Lab(tmp_path)) as lab:
        yield lab


@pytest.fixture(scope="module")
def shared_worker(tmp_path_factory):
    with ExitStack() as stack:
        lab = stack.enter_context(closing(Lab(tmp_path_factory.mktemp("lab"))))
        yield stack.enter_context(lab.running("embedded"))


@pytest.fixture
def worker(shared_worker):
    """A lab whose worker is idle, and has logged and recorded nothing."""
    shared_worker.drain()
    shared_worker.client.delete(probe.RAN)
    shared_worker.probe.log.write_text("")
    return shared_worker
