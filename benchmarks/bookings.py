"""What many bookings cost: `conservative` against `easy`, and a deadline job that moves others.

python -m benchmarks.bookings [--only replay|queue|deadline]... [LOG.swf]
"""

import argparse
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import verdict
from benchmarks._workloads import batch_log, cloud_trace
from benchmarks.planner import NOW, busy_cluster
from vmq.model.resources import Resources
from vmq.scheduling.admission import admit
from vmq.scheduling.config import Config
from vmq.scheduling.decisions import Accepted
from vmq.scheduling.planner import plan
from vmq.scheduling.snapshot import Host, Job, Slot, Snapshot, Waiting
from vmq.scheduling.virtual.cluster import Overheads, VirtualCluster
from vmq.simulation.engine import simulate
from vmq.simulation.reading import read_workload
from vmq.simulation.scenario import Options, scenario_of

MAX_KTH_RATIO = 5
"""The ratio grows with the queue, which in the generated log is three times as long as KTH's."""
ROUNDS = 9


def _cpu_s(action: Callable[[], object]) -> float:
    began = time.process_time()
    action()
    return time.process_time() - began


def replay(log: Path | None) -> None:
    scenario = scenario_of(read_workload(log, "swf") if log else batch_log(4000), Options())
    easy_s, ours_s = (
        _cpu_s(partial(simulate, scenario.under(policy))) for policy in ("easy", "conservative")
    )
    ratio = ours_s / easy_s
    target = f"; KTH's target of at most {MAX_KTH_RATIO} is {verdict(ratio <= MAX_KTH_RATIO)}"
    print(
        f"{len(scenario.requests):,} jobs: conservative {ours_s:.1f} CPU s, easy {easy_s:.1f}, "
        f"ratio {ratio:.2f}{target if log else ''}"
    )


def _passes_s(snapshot: Snapshot, policy: str) -> tuple[float, float]:
    """A pass in which nothing has changed, and one after a job has ended early."""
    cluster = VirtualCluster(replace(snapshot, config=Config(policy=policy)), NOW, Overheads())

    def one_pass() -> None:
        cluster.apply(plan(cluster.snapshot(), NOW))

    for _ in range(3):  # these fill the hosts, and give the slots
        one_pass()
    unchanged, after_an_end = [], []
    for _ in range(ROUNDS):
        unchanged.append(_cpu_s(one_pass))
        del cluster.active[next(iter(cluster.active))]
        after_an_end.append(_cpu_s(one_pass))
    return statistics.median(unchanged), statistics.median(after_an_end)


def queue(_: Path | None) -> None:
    for hosts in (100, 1000):
        snapshot = busy_cluster(cloud_trace(10_000), hosts, 15 * hosts, 15 * hosts + 2000)
        for policy in ("easy", "conservative"):
            unchanged_s, after_s = _passes_s(snapshot, policy)
            print(
                f"a pass on {hosts:,} full hosts under {policy}: {unchanged_s:.3f} CPU s, "
                f"and {after_s:.3f} after an early end"
            )


def _admission_s(others: int) -> float:
    """Each of the others has a turn on one of ten hosts, and the new job needs all ten first."""
    size, turn_s = Resources(1, 1024), 3600

    def job(number: int, deadline: float) -> Job:
        return Job(
            id=number, project="", user="", size=size, submitted_at=0, at=turn_s, deadline=deadline
        )

    booked = [
        Waiting(job=job(n, 1e7), time_s=turn_s, slot=Slot((f"h{n % 10}",), turn_s * (1 + n // 10)))
        for n in range(others)
    ]
    hosts = tuple(Host(name=f"h{n}", size=size) for n in range(10))
    urgent = Waiting(job=job(others, 2 * turn_s), count=10, time_s=turn_s)
    snapshot = Snapshot(hosts=hosts, projects={}, waiting=booked)
    admission = partial(admit, snapshot, urgent, 0, admin=True)
    found = admission()
    assert isinstance(found, Accepted)
    assert len(found.moved) == others
    return statistics.median(_cpu_s(admission) for _ in range(ROUNDS))


def deadline(_: Path | None) -> None:
    few_s, many_s = _admission_s(30), _admission_s(300)
    print(
        f"a deadline job that moves 300 others: {1000 * many_s:.0f} ms; "
        f"30: {1000 * few_s:.1f} ms; ratio {many_s / few_s:.1f}"
    )


def main() -> None:
    parts = {"replay": replay, "queue": queue, "deadline": deadline}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", nargs="?", type=Path)
    parser.add_argument("--only", action="append", choices=parts)
    arguments = parser.parse_args()
    for name in arguments.only or parts:
        parts[name](arguments.log)


if __name__ == "__main__":
    main()
