"""Listing and destroying 20,000 waiting jobs, against Slurm's `squeue` and `scancel`.

Both have one node of 64 CPUs, which one job fills, and the same jobs behind it: each with a name
and a command of its own, and of mixed sizes and time limits. vmq's are those of 20 users in 4
projects, and its passes run throughout. vmq also destroys the job that fills the node, and does so
first, so that the others could start.
"""

import argparse
import compileall
import random
import statistics
import subprocess
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import vmq
from benchmarks import timed, verdict
from benchmarks._workloads import CLOUD_SIZES
from benchmarks.baselines.slurm import Slurm, slurm_cluster
from tests.lab.cluster import Cluster, local_cluster
from tests.lab.waiting import wait_for
from vmq.client import Client, Command, JobSpec, State, Terms
from vmq.model.units import DAY_S, HOUR_S
from vmq.model.views.accounts import UserView
from vmq.model.workflows import MAX_STEPS

CPUS, MEMORY_MIB = 64, 256 * 1024
PROJECTS, USERS = 4, 20
MAX_LIST_RATIO, MAX_DESTROY_RATIO = 2.0, 0.5


def sweep(count: int) -> list[JobSpec]:
    rng = random.Random(1)
    sizes = rng.choices(list(CLOUD_SIZES), list(CLOUD_SIZES.values()), k=count)
    return [
        JobSpec(
            image="blank",
            name=f"sweep-{number}",
            command=Command(argv=("python3", "train.py", f"--seed={number}")),
            cpus=size.cpus,
            memory_mib=size.memory_mib,
            time_s=HOUR_S * rng.choice((1, 2, 4, 8, 24)),
        )
        for number, size in enumerate(sizes)
    ]


def fill_slurm(slurm: Slurm, specs: Sequence[JobSpec]) -> None:
    slurm.fill()
    slurm.submit(
        [
            (f"-J{spec.name}", f"-c{spec.cpus}", f"--mem={spec.memory_mib}", f"-t{minutes:.0f}")
            for spec in specs
            for minutes in [(spec.time_s or 0) / 60]
        ]
    )
    assert slurm.count("pending") == len(specs)


def add_users(cluster: Cluster) -> list[Client]:
    blank = cluster.home / "blank"
    blank.write_bytes(bytes(4096))
    cluster.vmq("image", "add", "blank", blank, "--memory", "128M")
    admin = cluster.client
    for number in range(PROJECTS):
        admin.projects.add(f"p{number}", Terms())
    users = [UserView(name=f"u{n}", projects=(f"p{n % PROJECTS}",)) for n in range(USERS)]
    return [Client(admin.url, issued.token) for issued in admin.users.add(users)]


def fill_vmq(cluster: Cluster, users: Sequence[Client], specs: Sequence[JobSpec]) -> None:
    cluster.submit("sweep-filler", cpus=CPUS, time_s=DAY_S)
    cluster.wait_for_state("sweep-filler", State.RUNNING)
    at_once = min(MAX_STEPS, len(specs) // USERS)
    for turn, first in enumerate(range(0, len(specs), at_once)):
        users[turn % USERS].jobs.submit_all(specs[first : first + at_once])


def command_s(cluster: Cluster, *arguments: str) -> float:
    """Its output is dropped, as Slurm's is."""
    return timed(partial(cluster.vmq, *arguments, stdout=subprocess.DEVNULL))


def compare(what: str, ours_s: float, theirs: str, theirs_s: float, target: float | None) -> None:
    ratio = ours_s / theirs_s
    line = (
        f"{what}: {1000 * ours_s:,.0f} ms; {theirs}: {1000 * theirs_s:,.0f} ms; ratio {ratio:.2f}"
    )
    print(
        line + (f"; the target of at most {target} is {verdict(ratio <= target)}" if target else "")
    )


def measure_lists(cluster: Cluster, slurm: Slurm, user: Client, rounds: int) -> None:
    """Each is measured just after a job has joined the queue, and then again with no change."""
    run = partial(command_s, cluster)
    for ours, theirs, target in (
        ("list", "squeue", MAX_LIST_RATIO),
        ("queue", "squeue --start", MAX_LIST_RATIO),
        ("list --json", "squeue", None),
    ):
        samples = []
        for _ in range(rounds if target else 1):
            start_s, theirs_s = run("list", "--limit=1"), slurm.timed(*theirs.split())
            user.jobs.submit(JobSpec(image="tick"))
            samples.append((run(*ours.split()) - start_s, run(*ours.split()) - start_s, theirs_s))
        first_s, again_s, theirs_s = map(statistics.median, zip(*samples, strict=True))
        compare(f"vmq {ours}, after a change", first_s, theirs, theirs_s, target)
        compare(f"vmq {ours}, repeated", again_s, theirs, theirs_s, target)


def beside(work: Callable[[], object], request: Callable[[], object]) -> list[float]:
    """The seconds of each request, of ten a second, for as long as the work lasts."""
    is_over, samples = threading.Event(), []

    def ask() -> None:
        while not is_over.wait(0.1):
            samples.append(timed(request))

    with ThreadPoolExecutor() as pool:
        asking = pool.submit(ask)
        try:
            work()
        finally:
            is_over.set()
        asking.result()
    return samples


def print_waits(what: str, samples: Sequence[float]) -> None:
    median_ms, longest_ms = 1000 * statistics.median(samples), 1000 * max(samples)
    print(f"{what}: median {median_ms:.0f} ms of {len(samples)}, longest {longest_ms:.0f} ms")


def measure_neighbour(cluster: Cluster, user: Client) -> None:
    page = partial(user.jobs.list, limit=20)
    print_waits("a user's list of 20, alone", [timed(page) for _ in range(20)])
    waits = beside(partial(command_s, cluster, "list", "--json"), page)
    print_waits("the same beside vmq list --json", waits)


def destroy_sweep(cluster: Cluster) -> None:
    command_s(cluster, "destroy", "--name=sweep-*", "--yes")
    wait_for(lambda: not cluster.client.jobs.summaries(name="sweep-*"), "all to have ended")


def measure_destroying(cluster: Cluster, slurm: Slurm, user: Client) -> None:
    theirs_s = slurm.timed("scancel", "--state=pending", "--user=root")
    assert slurm.count("pending") == 0
    ours_s = []
    waits = beside(
        lambda: ours_s.append(timed(partial(destroy_sweep, cluster))),
        partial(user.jobs.submit, JobSpec(image="tick")),
    )
    ended = cluster.client.jobs.summaries(name="sweep-*", ended=True)
    assert {job.state for job in ended} == {State.CANCELLED}
    assert [job.name for job in ended if job.vms or job.time_used_s] == ["sweep-filler"]
    compare("vmq destroy, until none is listed", ours_s[0], "scancel", theirs_s, MAX_DESTROY_RATIO)
    print_waits("a user's submission meanwhile", waits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    compileall.compile_dir(vmq.__path__[0], quiet=1)
    specs = sweep(options.jobs)
    host = {"hosts": 1, "host_cpus": CPUS, "host_memory": f"{MEMORY_MIB}M"}
    with (
        tempfile.TemporaryDirectory() as folder,
        slurm_cluster(Path(folder, "slurm"), CPUS, MEMORY_MIB) as slurm,
        local_cluster(Path(folder, "vmq"), driver="test", **host) as cluster,
    ):
        users = add_users(cluster)
        with ThreadPoolExecutor() as pool:
            filling = pool.submit(fill_slurm, slurm, specs)
            fill_vmq(cluster, users, specs)
            filling.result()
        wait_for(lambda: len(cluster.client.jobs.queue()) == len(specs), "the whole queue")
        print(f"{len(specs):,} jobs wait")
        measure_lists(cluster, slurm, users[0], options.rounds)
        measure_neighbour(cluster, users[0])
        measure_destroying(cluster, slurm, users[0])


if __name__ == "__main__":
    main()
