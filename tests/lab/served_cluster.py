"""The in-memory cluster behind the real API, on a loopback port."""

import threading
import time
from dataclasses import replace

from tests.lab.memory_cluster import ADMIN, MemoryCluster, run_now
from tests.lab.waiting import wait_for
from vmq import __version__
from vmq.api import http
from vmq.api.app import make_app, open_server
from vmq.client import Client
from vmq.control.core.access import find_host
from vmq.control.hosts import admin, credentials
from vmq.control.runtime.periodic_runner import PeriodicRunner
from vmq.control.runtime.periodic_tasks import PERIODIC_TASKS
from vmq.control.runtime.task_monitor import Service, TaskMonitor
from vmq.messaging.transfers import CONSOLE, Chunk
from vmq.model.hosts import Capacity, HostState
from vmq.store.database import Database
from vmq.store.tables import Host, HostHeartbeat

_prepared = {}


def app_for(server):
    """FastAPI takes half a second to prepare an app's routes, so all use those of the first."""
    app = make_app(server)
    app.router.routes = _prepared.setdefault("routes", app.router.routes)
    return app


class ServedApi:
    """An API in a thread. It keeps its port through a restart."""

    def __init__(self, plane):
        self.server = open_server(plane)
        monitor = TaskMonitor(plane, Service.API)
        self._tasks = PeriodicRunner(plane, PERIODIC_TASKS, monitor, run_now)
        self._app = app_for(self.server)
        self.state = self._app.state
        self._port = 0
        self.start()

    def start(self):
        settings = self.server.plane.settings
        listener = http.listen("127.0.0.1", self._port, settings.limits.stall_s)
        self._port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}"
        self._uvicorn = http.make_server(self._app, settings)
        self._thread = threading.Thread(target=self._uvicorn.run, args=[[listener]])
        self._thread.start()
        wait_for(lambda: self._uvicorn.started, "the API to start")

    def stop(self):
        self._uvicorn.should_exit = True
        self._thread.join()

    def tick(self):
        """Run the API's periodic tasks."""
        for failure in self._tasks.tick():
            raise failure


class ServedCluster(MemoryCluster):
    """Its clock begins at the real time. Its database is a file, since the API has threads."""

    def __init__(self, folder, hosts=1, *, settings=None, database_url=None, **offer):
        settings = {"data_dir": folder / "data", **(settings or {})}
        database_url = database_url or f"sqlite:///{folder}/vmq.db"
        super().__init__(0, settings=settings, database_url=database_url)
        self.clock.now = time.time()
        for name in "abcdefgh"[:hosts]:
            self.add_host(name, **offer)
        self.tick()
        self.api = ServedApi(self.plane)
        self.server, self.url = self.api.server, self.api.url
        self._more_apis = []
        self._clients = []

    def add_api(self, **settings):
        """One more API, which shares only the database, the broker and the settings not given."""
        plane = replace(
            self.plane,
            settings=self.plane.settings.model_copy(update=settings),
            database=Database(self.plane.settings.database_url.get_secret_value()),
            cache={},
        )
        self._more_apis.append(ServedApi(plane))
        return self._more_apis[-1]

    def start_api(self):
        self.api.start()

    def stop_api(self):
        self.api.stop()

    def tick_api(self):
        """Run the API's periodic tasks, which `tick` and `advance` leave out."""
        self.api.tick()

    def close(self):
        for client in self._clients:
            client.close()
        for api in self._more_apis:
            api.stop()
            api.server.plane.database.close()
        self.stop_api()
        super().close()

    def client(self, user=ADMIN, api=None):
        self._clients.append(Client(api.url if api else self.url, self.tokens[user]))
        return self._clients[-1]

    def add_idle_hosts(self, names):
        """Hosts that are up but have no worker, which is quick enough for thousands."""
        with self.plane.write(ADMIN) as tx:
            size = Capacity(cpus=8, memory_mib=16384, disk_mib=102400)
            known = {"health": HostState.UP, "incarnation": 1, "version": __version__}
            for name in names:
                host = Host(
                    name=name, capacity=size, heartbeat=HostHeartbeat(seen_at=tx.now), **known
                )
                credentials.issue(tx, self.broker, host)
                tx.session.add(host)

    def book_maintenance(self, host, in_s, span_s, note=""):
        with self.plane.write(ADMIN) as tx:
            start = tx.now + in_s
            admin.book_maintenance(tx, find_host(tx, host), start, start + span_s, note)
        self.deliver()

    def print_to_console(self, vm, data, stream=CONSOLE):
        vm_id, output = self.vm_id(vm), self.server.output
        _, length = output.read(vm_id, stream, 0, 0)
        output.add(Chunk(vm_id, stream, 0, 0, length, data))
