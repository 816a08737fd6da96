"""The planner's speed: against Nova and bare NumPy, at ten times the size, and over a whole trace.

    python -m benchmarks.planner [--only rate|scale|standing|replay]... [TRACE.csv]

Fair share, caps, private quotas, backfilling and the default filters and costs are all on.
"""

import argparse
import random
import resource
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks import verdict
from benchmarks._workloads import cloud_trace
from benchmarks.baselines.nova import HOST_SIZE, nova_placements_per_s
from vmq.model.projects import Terms
from vmq.model.resources import Resources
from vmq.model.units import DAY_S
from vmq.scheduling.config import Config
from vmq.scheduling.planner import plan
from vmq.scheduling.snapshot import Active, Host, Job, Snapshot, Standing, Usage, Waiting
from vmq.settings.garbage_collection import tune_garbage_collector
from vmq.simulation.engine import simulate
from vmq.simulation.figures import figures_of
from vmq.simulation.reading import read_workload
from vmq.simulation.scenario import Options, scenario_of
from vmq.simulation.workload import Workload

ROUNDS = 5
_PROJECTS, _USERS, _IMAGES = 20, 5, 4
NOW = 30.0 * DAY_S


def _workload(trace: Path | None) -> Workload:
    return read_workload(trace) if trace else cloud_trace(100_000)


def _within(used: Resources, size: Resources) -> bool:
    return used.cpus <= size.cpus and used.memory_mib <= size.memory_mib


def busy_cluster(workload: Workload, hosts: int, running: int, queued: int) -> Snapshot:
    """VMs drawn from the workload, of which the running ones are spread over the hosts."""
    rng = random.Random(1)
    images = [f"image{n}" for n in range(_IMAGES)]
    size = Resources(*HOST_SIZE, disk_mib=4 * 1024**2)
    machines = tuple(
        Host(name=f"h{n}", size=size, images=frozenset(rng.sample(images, 2))) for n in range(hosts)
    )
    terms = Terms(
        max_cpus=hosts * size.cpus // 8, private_cpus=hosts // 10, private_memory_mib=hosts * 200
    )
    projects = {f"p{n}": replace(terms, share=1 + n % 3) for n in range(_PROJECTS)}

    def draw(number: int) -> tuple[Job, float]:
        request = rng.choice(workload.requests)
        job = Job(
            id=number,
            project=f"p{rng.randrange(_PROJECTS)}",
            user=f"u{rng.randrange(_USERS)}",
            size=replace(request.job.size, disk_mib=10 * 1024),
            submitted_at=NOW - DAY_S + number / 10,
            image=rng.choice(images),
            image_mib=512,
        )
        return job, request.time_s

    active, used, rows = [], [Resources()] * hosts, cycle(range(hosts))
    for job, time_s in map(draw, range(running)):
        row = next(n for n in rows if _within(used[n] + job.size, size))
        used[row], since = used[row] + job.size, NOW - time_s * rng.random()
        active.append(Active(job=job, hosts=(f"h{row}",), since=since, ends_at=since + time_s))
    waiting = [Waiting(job=job, time_s=s) for job, s in map(draw, range(running, running + queued))]
    uses = [
        Usage(project, f"u{n}", (cpu_s := rng.uniform(1e7, 1e8)), cpu_s * 2048, NOW - DAY_S)
        for project in projects
        for n in range(_USERS)
    ]
    return Snapshot(hosts=machines, projects=projects, active=active, waiting=waiting, uses=uses)


def _timed_pass(snapshot: Snapshot) -> tuple[float, int]:
    """All is given as lists, so that nothing is cached from an earlier round."""
    lists = {name: list(getattr(snapshot, name)) for name in ("hosts", "active", "waiting")}
    cold = replace(snapshot, **lists)
    began = time.process_time()
    starts = len(plan(cold, NOW).starts)
    return time.process_time() - began, starts


def _bare_numpy_per_s(snapshot: Snapshot) -> float:
    """A filter on vCPUs and memory and an argmax, with no timeline, quota or priority."""
    cpus = np.array([host.size.cpus for host in snapshot.hosts])
    memory = np.array([host.size.memory_mib for host in snapshot.hosts])
    sizes = [waiting.job.size for waiting in snapshot.waiting]
    began = time.process_time()
    for size in sizes:
        best = np.where((cpus >= size.cpus) & (memory >= size.memory_mib), memory, -1).argmax()
        cpus[best] -= size.cpus
        memory[best] -= size.memory_mib
    return len(sizes) / (time.process_time() - began)


def _peak_mib() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def rate(trace: Path | None) -> None:
    tune_garbage_collector()
    snapshot = busy_cluster(_workload(trace), 1000, 10_000, 10_000)
    passes = [_timed_pass(snapshot) for _ in range(ROUNDS)]
    ours = statistics.median(starts / cpu_s for cpu_s, starts in passes)
    bare = statistics.median(_bare_numpy_per_s(snapshot) for _ in range(ROUNDS))
    nova = nova_placements_per_s()
    print(f"placements a CPU second on 1,000 hosts: {ours:,.0f}, in passes of {passes[0][1]:,}")
    print(
        f"  Nova {nova:.1f}: ratio {ours / nova:,.0f}; at least 250: {verdict(ours >= 250 * nova)}"
    )
    print(f"  bare NumPy {bare:,.0f}: ratio {ours / bare:.2f}")


def scale(trace: Path | None) -> None:
    tune_garbage_collector()  # as the control worker does
    workload = _workload(trace)
    small, large = (busy_cluster(workload, n, 10 * n, 10 * n) for n in (1000, 10_000))
    # In turns, so that a change in the machine's load falls on both.
    rounds = [(_timed_pass(small), _timed_pass(large)) for _ in range(ROUNDS)]
    for hosts, passes in zip((1000, 10_000), zip(*rounds, strict=True), strict=True):
        cpu_s = statistics.median(cpu_s for cpu_s, _ in passes)
        jobs = f"{10 * hosts:,} running and queued"
        print(f"a pass on {hosts:,} hosts, {jobs}: {cpu_s:.2f} CPU s, {passes[0][1]:,} starts")
    ratio = statistics.median(large[0] / small[0] for small, large in rounds)
    print(f"  ratio {ratio:.1f}; at most 12: {verdict(ratio <= 12)}")
    print(
        f"  the process's peak is {_peak_mib():.0f} MiB; under 1024: {verdict(_peak_mib() < 1024)}"
    )


def _with_courses(snapshot: Snapshot, occurrences: int, *, members: bool) -> Snapshot:
    """Each project has 30 seats a day on 5 hosts, and its next occurrence is hours away."""
    seat, reservations, waiting = Resources(2, 2048), [], list(snapshot.waiting)
    for n, project in enumerate(snapshot.projects):
        hosts = tuple(host.name for host in snapshot.hosts[5 * n : 5 * n + 5] for _ in range(6))
        starts = tuple(NOW + (day + 0.5) * DAY_S for day in range(occurrences))
        reservations.append(
            Standing(
                project=project, name="lab", size=seat, hosts=hosts, starts=starts, length_s=7200
            )
        )
        for host in hosts if members else ():
            number = -len(waiting)
            member = replace(reservations[-1].seat, id=number, user=f"s{number}", reservation="lab")
            waiting.append(Waiting(job=member, homes=(host,), suspended=True))
    return replace(snapshot, standing=reservations, waiting=waiting)


def standing(trace: Path | None) -> None:
    tune_garbage_collector()
    plain = busy_cluster(_workload(trace), 100, 1000, 1000)
    tenth_firm = [
        replace(each, job=replace(each.job, preemptible=each.job.id % 10 > 0))
        for each in plain.waiting
    ]
    mixed = replace(plain, waiting=tenth_firm)
    print("a pass on 100 hosts with 20 standing reservations, against one without:")
    for what, base, occurrences, members in (
        ("100 occurrences each", plain, 100, False),
        ("1,000 occurrences each", plain, 1000, False),
        ("100 each, and 600 waiting members", plain, 100, True),
        ("100 each, and a tenth of the queue not preemptible", mixed, 100, False),
        ("1,000 each, and a tenth of the queue not preemptible", mixed, 1000, False),
    ):
        booked = _with_courses(base, occurrences, members=members)
        rounds = [(_timed_pass(booked)[0], _timed_pass(base)[0]) for _ in range(ROUNDS)]
        cpu_s = statistics.median(ours for ours, _ in rounds)
        ratio = statistics.median(ours / without for ours, without in rounds)
        print(f"  {what}: {cpu_s:.2f} CPU s, ratio {ratio:.1f}")


def replay(trace: Path | None, placement: str) -> None:
    cpus, memory_mib = HOST_SIZE
    config = Config(costs={placement: 1.0})
    options = Options(hosts=1000, host_cpus=cpus, host_memory_mib=memory_mib, config=config)
    scenario = scenario_of(_workload(trace), options)
    began = time.process_time()
    figures = figures_of(scenario, simulate(scenario))
    print(
        f"replay of {figures.jobs:,} VMs on 1,000 hosts, {placement}: "
        f"{time.process_time() - began:.0f} CPU s, {_peak_mib():.0f} MiB\n"
        f"  wait: mean {figures.mean_wait_s:.1f} s, longest {figures.max_wait_s:.0f} s; "
        f"used: {figures.utilisation:.1%} of vCPUs, {figures.memory_utilisation:.1%} of memory"
    )


def main() -> None:
    parts = {
        "rate": [rate],
        "scale": [scale],
        "standing": [standing],
        "replay": [partial(replay, placement=placement) for placement in ("pack", "spread")],
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", nargs="?", type=Path)
    parser.add_argument("--only", action="append", choices=parts)
    arguments = parser.parse_args()
    for name in arguments.only or parts:
        for measure in parts[name]:
            # A process for each, so that each has a peak of memory of its own.
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                process.submit(measure, arguments.trace).result()


if __name__ == "__main__":
    main()
