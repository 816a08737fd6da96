"""The in-memory cluster behind the real API, on a loopback port."""

import socket
import threading
import time

import uvicorn

from tests.lab.memory_cluster import ADMIN, MemoryCluster, run_now
from tests.lab.waiting import wait_for
from vmq import __version__
from vmq.api.app import make_app, open_server
from vmq.client import Client
from vmq.control.core.access import find_host
from vmq.control.hosts import admin, credentials
from vmq.control.runtime.periodic_runner import PeriodicRunner
from vmq.control.runtime.periodic_tasks import PERIODIC_TASKS
from vmq.control.runtime.task_monitor import Service, TaskMonitor
from vmq.messaging.transfers import CONSOLE, Chunk
from vmq.model.hosts import Capacity, HostState
from vmq.store.tables import Host, HostHeartbeat

_prepared = {}


def app_for(server):
    """FastAPI takes half a second to prepare an app's routes, so all use those of the first."""
    app = make_app(server)
    app.router.routes = _prepared.setdefault("routes", app.router.routes)
    return app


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
        self.server = open_server(self.plane)
        monitor = TaskMonitor(self.plane, Service.API)
        self._api_tasks = PeriodicRunner(self.plane, PERIODIC_TASKS, monitor, run_now)
        self._app = app_for(self.server)
        self._port = 0
        self._clients = []
        self.start_api()

    def start_api(self):
        listener = socket.create_server(("127.0.0.1", self._port))
        self._port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}"
        self._api = uvicorn.Server(uvicorn.Config(self._app, log_config=None, ws="none"))
        self._thread = threading.Thread(target=self._api.run, args=[[listener]])
        self._thread.start()
        wait_for(lambda: self._api.started, "the API to start")

    def stop_api(self):
        self._api.should_exit = True
        self._thread.join()

    def tick_api(self):
        """Run the API's periodic tasks, which `tick` and `advance` leave out."""
        for failure in self._api_tasks.tick():
            raise failure

    def close(self):
        for client in self._clients:
            client.close()
        self.stop_api()
        super().close()

    def client(self, user=ADMIN):
        self._clients.append(Client(self.url, self.tokens[user]))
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
