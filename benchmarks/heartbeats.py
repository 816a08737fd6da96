"""The real control plane on 1,000 hosts that run 50 VMs each, against the same hosts with none.

A start counts from its request, through the API, a pass, Redis and the host's answer, until the
state table has it running. Each round has new services, on a new copy of the database.
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial

from sqlalchemy import func, select

from benchmarks import verdict
from benchmarks._big_cluster import PROJECTS, BigCluster, mixed_spec, new_database
from benchmarks._copies import multiply
from benchmarks._live_cluster import HEARTBEAT_S, LiveCluster, live_copy
from vmq.client import State
from vmq.store.tables import Event, HostHeartbeat, Job

VMS_PER_HOST = 50
HOST_SIZE = (160, 512 * 1024)
MIN_RATIO = 0.8
_COPIES = 10
_CLIENTS = 8
_WARM_UP = 100
_START_TIMEOUT_S = 600


def fill(cluster: BigCluster) -> None:
    cluster.run(len(cluster.keys) * VMS_PER_HOST // _COPIES)
    multiply(cluster, _COPIES)


def start_jobs(live: LiveCluster, count: int) -> None:
    """Submit them with a request each, and wait until all run."""
    rng = random.Random(2)
    specs = [mixed_spec(rng, project=rng.choice(PROJECTS)) for _ in range(count)]
    with ThreadPoolExecutor(_CLIENTS) as clients:
        list(clients.map(live.client.jobs.submit, specs))
    not_yet = select(Job.id).where(Job.state.in_([State.QUEUED, State.STARTING])).limit(1)
    deadline = time.monotonic() + _START_TIMEOUT_S
    while time.monotonic() < deadline:
        with live.database.reading() as session:
            if session.scalar(not_yet) is None:
                return
        time.sleep(0.05)
    raise TimeoutError("the jobs have not all started")


def watch(what: str, live: LiveCluster, work: Callable[[], None]) -> float:
    """Return the time that the work took, and print how the services fared meanwhile."""
    for process in live.processes.values():
        process.cpu_percent()
    began, longest_silence_s = time.monotonic(), 0.0
    with ThreadPoolExecutor(1) as thread:
        working = thread.submit(work)
        while wait([working], 1).not_done:
            with live.database.reading() as session:
                oldest = session.scalar(select(func.min(HostHeartbeat.seen_at)))
                longest_silence_s = max(longest_silence_s, time.time() - oldest)
        working.result()
    took_s = time.monotonic() - began
    shares = ", ".join(f"{role} {each.cpu_percent():.0f}%" for role, each in live.processes.items())
    with live.database.reading() as session:
        downs = session.scalar(select(func.count()).where(Event.message.like("host % is down%")))
    print(
        f"{what}, {took_s:.1f} s: {shares} of a core; the longest silence was "
        f"{longest_silence_s:.0f} s; hosts marked down: {downs}"
    )
    return took_s


def warm_up(live: LiveCluster) -> None:
    """A new control worker first reads every job, and each VM at its host's first heartbeat."""
    began = time.monotonic()
    start_jobs(live, _WARM_UP)
    time.sleep(max(began + HEARTBEAT_S - time.monotonic(), 0))


def starts_per_s(what: str, cluster: BigCluster, count: int) -> float:
    with live_copy(cluster) as live:
        warm_up(live)
        return count / watch(f"{count:,} starts, {what}", live, partial(start_jobs, live, count))


def compare(full: BigCluster, empty: BigCluster, count: int, rounds: int) -> None:
    # In turns, so that a change in the machine's load falls on both.
    pairs = [
        (starts_per_s("full", full, count), starts_per_s("empty", empty, count))
        for _ in range(rounds)
    ]
    on_full, on_empty = map(statistics.median, zip(*pairs, strict=True))
    ratios = sorted(ours / baseline for ours, baseline in pairs)
    ratio = statistics.median(ratios)
    print(
        f"starts a second: {on_full:.0f} full, {on_empty:.0f} empty; "
        f"ratio {ratio:.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f}); "
        f"at least {MIN_RATIO}: {verdict(ratio >= MIN_RATIO)}"
    )


def burst(full: BigCluster, count: int) -> None:
    with live_copy(full) as live:
        warm_up(live)
        watch("heartbeats alone", live, partial(time.sleep, 2 * HEARTBEAT_S))
        watch(f"with {count:,} submissions, until all run", live, partial(start_jobs, live, count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    hosts = arguments.hosts
    with ExitStack() as stack:
        urls = [stack.enter_context(new_database("SQLite")) for _ in range(2)]
        full, empty = (stack.enter_context(BigCluster(url, hosts, HOST_SIZE)) for url in urls)
        fill(full)
        print(f"{sum(map(len, full.guests.values())):,} VMs run on {hosts:,} hosts")
        compare(full, empty, 2 * hosts, arguments.rounds)
        burst(full, 10 * hosts)


if __name__ == "__main__":
    main()
