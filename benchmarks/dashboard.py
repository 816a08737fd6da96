"""What a refresh of each page of the dashboard costs on a vast cluster, against a small one.

python -m benchmarks.dashboard [--hosts N] [--waiting N]

Both clusters fill every list's page. The time is the API's CPU time for the requests that the page
makes, which leaves out the plan that all readers share; that is given by itself.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient
from sqlalchemy import Table, Text, cast, insert, literal, select

from benchmarks import verdict
from benchmarks._big_cluster import BigCluster, new_database
from benchmarks.baselines.nova import HOST_SIZE
from vmq.api.app import make_app, open_server
from vmq.control.placement.passes import place
from vmq.control.runtime import bootstrap
from vmq.model.units import MINUTE_S
from vmq.store.tables import Job, Vm

MAX_RATIO = 5
SMALL_HOSTS, SMALL_WAITING = 50, 250
VMS_PER_HOST = 8
ROUNDS = 7
PAGES = {
    "overview": (
        "overview",
        "overview/jobs?user=u1&limit=7",
        "timeline?limit=6",
        "overview/queue?limit=6",
        "events?limit=6",
    ),
    "queue": ("overview/queue?offset=100",),
    "jobs": ("overview/jobs?limit=51",),
    "a waiting job": ("overview/jobs/{last}", "events?job={last}&limit=100"),
    "hosts": ("overview/hosts",),
    "timeline": ("timeline",),
}
_KINDS = 125
"""Of waiting jobs."""
_PLAN = "the shared plan"


def cpu_s(action: Callable[[], object]) -> float:
    began = time.process_time()
    action()
    return time.process_time() - began


def fill(cluster: BigCluster, hosts: int) -> None:
    cpus, memory_mib = (amount // VMS_PER_HOST for amount in HOST_SIZE)
    cluster.queue(VMS_PER_HOST * hosts, cpus=cpus, memory_mib=memory_mib)
    place(cluster.plane)
    while cluster.broker.sent:
        cluster.answer_orders()
        with cluster.plane.write() as tx:
            tx.wake_placement()
        place(cluster.plane)


def copy_the_last(cluster: BigCluster, times: int) -> None:
    """Submitting them all would take minutes."""
    with cluster.plane.write() as tx:
        first = tx.cluster.last_job - _KINDS
        turns = select(literal(1).label("n")).cte(recursive=True)
        turns = turns.union_all(select(turns.c.n + 1).where(turns.c.n < times))

        def copy(table: Table, job_id: str, **changes: str) -> None:
            new_id = table.c[job_id] + turns.c.n * _KINDS
            values = {column.key: column for column in table.columns} | {job_id: new_id}
            values |= {key: prefix + cast(new_id, Text) for key, prefix in changes.items()}
            rows = select(*values.values()).select_from(turns.join(table, table.c[job_id] > first))
            rows = rows.where(table.c[job_id] <= first + _KINDS)
            tx.session.execute(insert(table).from_select(list(values), rows))

        copy(Job.__table__, "id", name="copy.")
        copy(Vm.__table__, "job_id", id="copy.")
        tx.cluster.last_job += times * _KINDS
    cluster.plane.cache.clear()


def measure(hosts: int, waiting: int) -> dict[str, float]:
    with (
        new_database("SQLite") as url,
        BigCluster(url, hosts, HOST_SIZE) as cluster,
        TemporaryDirectory() as folder,
    ):
        fill(cluster, hosts)
        cluster.queue(_KINDS)
        copy_the_last(cluster, waiting // _KINDS - 1)
        with cluster.plane.write() as tx:
            now, last, token = tx.now, tx.cluster.last_job, bootstrap.admin_token(tx)
        settings = cluster.plane.settings.model_copy(update={"data_dir": Path(folder)})
        plane = replace(cluster.plane, settings=settings, clock=lambda: now)
        api = TestClient(make_app(open_server(plane)), headers={"Authorization": f"Bearer {token}"})

        def refresh(page: str) -> None:
            for route in ("about", *PAGES[page]):
                api.get(f"/v1/{route.format(last=last)}").raise_for_status()

        with api:
            refresh("overview")
            costs_s = {
                page: statistics.median(cpu_s(lambda p=page: refresh(p)) for _ in range(ROUNDS))
                for page in PAGES
            }
            now += MINUTE_S
            return costs_s | {_PLAN: cpu_s(lambda: refresh("queue")) - costs_s["queue"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=1000)
    parser.add_argument("--waiting", type=int, default=100_000)
    arguments = parser.parse_args()
    small, vast = measure(SMALL_HOSTS, SMALL_WAITING), measure(arguments.hosts, arguments.waiting)
    print(
        f"{arguments.hosts:,} hosts and {arguments.waiting:,} waiting jobs, against {SMALL_HOSTS} "
        f"and {SMALL_WAITING}; the target is at most {MAX_RATIO} times"
    )
    for page, cost_s in vast.items():
        ratio = cost_s / small[page]
        judged = "" if page == _PLAN else f", {verdict(ratio <= MAX_RATIO)}"
        print(f"{page}: {1000 * cost_s:.0f} ms, {ratio:.1f} times{judged}")


if __name__ == "__main__":
    main()
