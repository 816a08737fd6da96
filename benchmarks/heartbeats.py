"""The real control worker, beat and API under heartbeats from 1,000 hosts with 50 VMs each.

This process simulates the hosts, through a real Redis. They report every 10 s, and say within a
second that each guest that they are sent has started.
"""

import itertools
import random
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import tomli_w
from sqlalchemy import func, select, update

from benchmarks._big_cluster import PROJECTS, BigCluster, mixed_spec, new_database
from tests.lab.cluster import VMQ
from tests.lab.ports import free_port
from tests.lab.redis import redis_server, sealed_in
from tests.lab.waiting import wait_for
from vmq.client import Client, State
from vmq.control.runtime import bootstrap
from vmq.messaging.calls import TaskCall
from vmq.messaging.celery_app import make_celery
from vmq.messaging.envelopes import open_order
from vmq.messaging.publisher import publish, redis_of
from vmq.messaging.queues import REPORTS_QUEUE, REPORTS_TASK, host_queue
from vmq.model.errors import Unreachable
from vmq.store.tables import Event, HostHeartbeat

HOSTS, VMS_PER_HOST, BURST = 1000, 50, 10_000
HEARTBEAT_S = 10
_HOST_SIZE = (160, 512 * 1024)
_CLIENTS = 8
_WINDOW_S = 30


@contextmanager
def services(folder: Path, database_url: str, broker_url: str, port: int) -> Iterator[dict]:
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
def simulated_hosts(cluster: BigCluster, broker_url: str) -> Iterator[None]:
    app, over = make_celery(broker_url), threading.Event()

    def report(sealed: str) -> None:
        publish(app, TaskCall(REPORTS_TASK, REPORTS_QUEUE, (sealed,)))

    def answer_orders() -> None:
        with redis_of(app) as redis, redis.pipeline(transaction=False) as pipeline:
            for host in cluster.keys:
                pipeline.rpop(host_queue(host), BURST)
            queues = pipeline.execute()
        for (host, key), messages in zip(cluster.keys.items(), queues, strict=True):
            if orders := [open_order(sealed_in(raw), key) for raw in messages or ()]:
                report(cluster.sealed(host, [cluster.outcome(order) for order in orders]))

    def play() -> None:
        began = time.monotonic()
        for turn, host in enumerate(itertools.cycle(cluster.keys)):
            if over.wait(began + turn * HEARTBEAT_S / HOSTS - time.monotonic()):
                return
            report(cluster.heartbeat(host))
            if turn % (HOSTS // HEARTBEAT_S) == 0:
                answer_orders()

    with ThreadPoolExecutor(1) as thread:
        playing = thread.submit(play)
        try:
            yield
        finally:
            over.set()
            playing.result()


def watch(what: str, cluster: BigCluster, processes: dict, is_over: threading.Event) -> None:
    """Print each service's share of a core, and the longest that any host seemed silent."""
    for process in processes.values():
        process.cpu_percent()
    began, longest_silence_s = time.monotonic(), 0.0
    while not is_over.wait(1):
        with cluster.plane.read() as tx:
            oldest = tx.session.scalar(select(func.min(HostHeartbeat.seen_at)))
            longest_silence_s = max(longest_silence_s, tx.now - oldest)
    shares = ", ".join(f"{role} {each.cpu_percent():.0f}%" for role, each in processes.items())
    print(
        f"{what}, {time.monotonic() - began:.0f} s: {shares} of a core; "
        f"the longest silence was {longest_silence_s:.0f} s"
    )


def submit_burst(client: Client, is_over: threading.Event) -> None:
    rng = random.Random(2)
    specs = [mixed_spec(rng, project=rng.choice(PROJECTS)) for _ in range(BURST)]
    try:
        with ThreadPoolExecutor(_CLIENTS) as clients:
            list(clients.map(client.jobs.submit, specs))
        for state in (State.QUEUED, State.STARTING):
            wait_for(lambda state=state: not client.jobs.list(state=state, limit=1), "starts", 600)
    finally:
        is_over.set()


def _answers(client: Client) -> bool:
    with suppress(Unreachable):
        return bool(client.about())
    return False


def main() -> None:
    with ExitStack() as stack:
        database_url = stack.enter_context(new_database("SQLite"))
        cluster = stack.enter_context(BigCluster(database_url, HOSTS, _HOST_SIZE))
        cluster.run(HOSTS * VMS_PER_HOST)
        print(f"{sum(map(len, cluster.guests.values())):,} VMs run on {HOSTS:,} hosts")
        with cluster.plane.write() as tx:
            token = bootstrap.admin_token(tx)
            tx.session.execute(
                update(HostHeartbeat).values(seen_at=tx.now)
            )  # filling it took minutes

        folder, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), free_port()
        broker_url = stack.enter_context(redis_server())
        processes = stack.enter_context(services(folder, database_url, broker_url, port))
        client = stack.enter_context(Client(f"http://127.0.0.1:{port}", token))
        wait_for(lambda: _answers(client), "the API to start")
        stack.enter_context(simulated_hosts(cluster, broker_url))
        time.sleep(2 * HEARTBEAT_S)

        threading.Timer(_WINDOW_S, (is_over := threading.Event()).set).start()
        watch("heartbeats alone", cluster, processes, is_over)
        with ThreadPoolExecutor(1) as thread:
            burst = thread.submit(submit_burst, client, is_over := threading.Event())
            watch(f"with {BURST:,} submissions, until all run", cluster, processes, is_over)
            burst.result()
        with cluster.plane.read() as tx:
            downs = select(func.count()).where(Event.message.like("host % is down%"))
            print(f"hosts marked down: {tx.session.scalar(downs)}")


if __name__ == "__main__":
    main()
