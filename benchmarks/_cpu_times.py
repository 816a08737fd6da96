"""Times work on a real cluster, and says what CPU time each of its parts spent on it."""

from collections.abc import Callable

import psutil

from benchmarks import timed
from tests.lab.cluster import Cluster


def rate_per_s(cluster: Cluster, work: Callable[[], object], count: int, what: str) -> float:
    """`work` does `count` of `what`."""
    before = _cpu_s_by_role(cluster)
    rate = count / timed(work)
    spent = {role: cpu_s - before[role] for role, cpu_s in _cpu_s_by_role(cluster).items()}
    costs = ", ".join(f"{role} {1000 * cpu_s / count:.1f}" for role, cpu_s in spent.items())
    print(f"  {rate:.0f} {what} a second; CPU ms for each: {costs}", flush=True)
    return rate


def _cpu_s_by_role(cluster: Cluster) -> dict[str, float]:
    pids = {role: cluster.pids(role) for role in ("api", "control", "worker", "redis")}
    return {
        role: sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in each)
        for role, each in {**pids, "client": [None]}.items()
    }
