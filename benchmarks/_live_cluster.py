"""The real API, control worker, beat and Redis on a copy of a `BigCluster`'s SQLite database.

This process plays the hosts. They report every 10 s, and say within a second that each guest that
they are sent has started.
"""

import itertools
import sqlite3
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import tomli_w
from sqlalchemy import update

from benchmarks._big_cluster import BigCluster
from tests.lab.cluster import VMQ
from tests.lab.ports import free_port
from tests.lab.redis import redis_server, sealed_in
from tests.lab.waiting import wait_for
from vmq.client import Client
from vmq.control.runtime import bootstrap
from vmq.messaging.calls import TaskCall
from vmq.messaging.celery_app import make_celery
from vmq.messaging.envelopes import open_order
from vmq.messaging.publisher import publish, redis_of
from vmq.messaging.queues import REPORTS_QUEUE, REPORTS_TASK, host_queue
from vmq.model.errors import Unreachable
from vmq.store.database import Database
from vmq.store.tables import HostHeartbeat

HEARTBEAT_S = 10
_MAX_ORDERS = 1000


@dataclass(frozen=True)
class LiveCluster:
    client: Client
    database: Database
    processes: dict[str, psutil.Process]


@contextmanager
def live_copy(cluster: BigCluster) -> Iterator[LiveCluster]:
    """`cluster` is as it was afterwards, so that every round begins alike."""
    with cluster.plane.write() as tx:
        token = bootstrap.admin_token(tx)
        tx.session.execute(update(HostHeartbeat).values(seen_at=tx.now))
    with ExitStack() as stack:
        folder, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), free_port()
        with (
            closing(sqlite3.connect(cluster.plane.database.engine.url.database)) as original,
            closing(sqlite3.connect(folder / "vmq.db")) as copy,
        ):
            original.backup(copy)
        guests = defaultdict(dict, {host: dict(vms) for host, vms in cluster.guests.items()})
        stack.callback(setattr, cluster, "guests", guests)
        database_url, broker_url = f"sqlite:///{folder}/vmq.db", stack.enter_context(redis_server())
        processes = stack.enter_context(_services(folder, database_url, broker_url, port))
        client = stack.enter_context(Client(f"http://127.0.0.1:{port}", token))
        wait_for(lambda: _answers(client), "the API to start")
        stack.enter_context(_simulated_hosts(cluster, broker_url))
        yield LiveCluster(client, stack.enter_context(closing(Database(database_url))), processes)


@contextmanager
def _services(folder: Path, database_url: str, broker_url: str, port: int) -> Iterator[dict]:
    settings = {"database_url": database_url, "broker_url": broker_url, "data_dir": str(folder)}
    (config := folder / "control.toml").write_text(
        tomli_w.dumps(settings | {"api": {"port": port}})
    )
    with ExitStack() as stack:
        log, processes = stack.enter_context((folder / "log").open("w")), {}
        for role in ("api", "control", "beat"):
            child = subprocess.Popen((VMQ, role, "--config", config), stdout=log, stderr=log)
            stack.callback(stack.enter_context(child).kill)
            processes[role] = psutil.Process(child.pid)
        yield processes


@contextmanager
def _simulated_hosts(cluster: BigCluster, broker_url: str) -> Iterator[None]:
    app, over = make_celery(broker_url), threading.Event()

    def report(sealed: str) -> None:
        publish(app, TaskCall(REPORTS_TASK, REPORTS_QUEUE, (sealed,)))

    def answer_orders() -> None:
        with redis_of(app) as redis, redis.pipeline(transaction=False) as pipeline:
            for host in cluster.keys:
                pipeline.rpop(host_queue(host), _MAX_ORDERS)
            queues = pipeline.execute()
        for (host, key), messages in zip(cluster.keys.items(), queues, strict=True):
            if orders := [open_order(sealed_in(raw), key) for raw in messages or ()]:
                report(cluster.sealed(host, [cluster.outcome(order) for order in orders]))

    def play() -> None:
        began, answered_at = time.monotonic(), 0.0
        for turn, host in enumerate(itertools.cycle(cluster.keys)):
            if over.wait(began + turn * HEARTBEAT_S / len(cluster.keys) - time.monotonic()):
                return
            report(cluster.heartbeat(host))
            if time.monotonic() >= answered_at + 1:
                answered_at = time.monotonic()
                answer_orders()

    with ThreadPoolExecutor(1) as thread:
        playing = thread.submit(play)
        try:
            yield
        finally:
            over.set()
            playing.result()


def _answers(client: Client) -> bool:
    with suppress(Unreachable):
        return bool(client.about())
    return False
