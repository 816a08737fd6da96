"""One user's list while another has 1,000 clients waiting and 300 uploads stalled, against none.

python -m benchmarks.waiting_clients [--clients N] [--uploads N] [--seconds N]

The waiting clients are the Python client, in threads of another process. Half watch a job, and half
follow its console. Lists are spread evenly over as long as a client's longest poll, so that they
meet every renewal.
"""

import argparse
import multiprocessing
import os
import resource
import selectors
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

import psutil

from benchmarks import timed, verdict
from tests.lab.cluster import local_cluster
from tests.lab.raw_http import RawRequest
from tests.lab.waiting import wait_for
from vmq.client import Client, JobSpec
from vmq.client.retry import MAX_LONG_POLL_S
from vmq.model.errors import VmqError
from vmq.model.units import MIB
from vmq.model.views.accounts import UserView

MAX_RATIO = 2
ROUNDS = 2
WATCHED_JOBS, LISTED_JOBS = 100, 20
_LIST_EVERY_S = 0.1
_CLIENTS_PER_S = 50
"""How fast they arrive. Their renewals are then spread over most of a round."""
_UPLOADS = ("POST /v1/folders", "PUT /v1/images/base", "PUT /v1/datasets/set")
_ROOM_FOR_ALL = {"hosts": 1, "host_cpus": 256, "host_memory": "256G"}


def wait_in_threads(url: str, token: str, jobs: Sequence[int], clients: int) -> None:
    """The process ends as soon as one client gives up or is done, which none should be."""

    def wait(job: int, follows: bool) -> None:
        try:
            client = Client(url, token, on_outage=print)
            for _ in client.vms.logs(job, follow=True) if follows else client.jobs.watch(job):
                pass
        except VmqError as error:
            print(error, flush=True)
        finally:
            os._exit(1)

    for number in range(clients):
        threading.Thread(target=wait, args=(jobs[number // 2 % len(jobs)], number % 2)).start()
        time.sleep(1 / _CLIENTS_PER_S)
    threading.Event().wait()


@contextmanager
def waiting_clients(url: str, token: str, jobs: Sequence[int], clients: int) -> Iterator[None]:
    process = multiprocessing.get_context("spawn").Process(
        target=wait_in_threads, args=(url, token, jobs, clients)
    )
    process.start()
    with ExitStack() as stack:
        stack.callback(process.join)
        stack.callback(process.kill)
        watched = psutil.Process(process.pid)
        wait_for(lambda: len(watched.net_connections()) >= clients, "the clients to connect", 120)
        yield
        assert process.is_alive(), "a waiting client has failed"


@contextmanager
def stalled_uploads(url: str, token: str, uploads: int) -> Iterator[None]:
    with ExitStack() as stack, selectors.DefaultSelector() as answered:
        for number in range(uploads):
            line = _UPLOADS[number % len(_UPLOADS)]
            upload = stack.enter_context(closing(RawRequest.begin(url, token, line, MIB, b"half")))
            answered.register(upload.socket, selectors.EVENT_READ)
        yield
        assert not answered.select(0), "an upload was refused, or has timed out"


class Samples:
    """The times of lists, and what the API used meanwhile."""

    def __init__(self, client: Client, api: psutil.Process) -> None:
        self.times_s: list[float] = []
        self._client, self._api = client, api
        self._shares: list[float] = []
        self._memory_mib = self._threads = 0

    def take(self, span_s: float) -> None:
        """The first list is left out, since it is served after what has just been opened."""
        assert len(self._list()) == LISTED_JOBS
        self._api.cpu_percent()
        end = time.monotonic() + span_s
        while time.monotonic() < end:
            self.times_s.append(timed(self._list))
            time.sleep(max(_LIST_EVERY_S - self.times_s[-1], 0))
        self._shares.append(self._api.cpu_percent())
        self._memory_mib = max(self._memory_mib, self._api.memory_info().rss // MIB)
        self._threads = max(self._threads, self._api.num_threads())

    def _list(self) -> Sequence[object]:
        return self._client.jobs.list(user="ada")

    def __str__(self) -> str:
        times_ms = [1000 * each for each in self.times_s]
        return (
            f"median {statistics.median(times_ms):.1f} ms of {len(times_ms)}, "
            f"mean {statistics.mean(times_ms):.1f}, "
            f"99th percentile {statistics.quantiles(times_ms, n=100)[-1]:.0f}; "
            f"the API has {statistics.mean(self._shares):.0f}% of a core, "
            f"{self._memory_mib} MiB and {self._threads} threads"
        )


def start_jobs(client: Client, count: int) -> list[int]:
    jobs = [client.jobs.submit(JobSpec(image="tick")) for _ in range(count)]
    return [client.jobs.wait_until_started(job.id).id for job in jobs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=1000)
    parser.add_argument("--uploads", type=int, default=300)
    parser.add_argument("--seconds", type=float, default=MAX_LONG_POLL_S, help="of each round")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with (
        tempfile.TemporaryDirectory() as home,
        local_cluster(home, driver="test", **_ROOM_FOR_ALL) as cluster,
    ):
        url, api = cluster.client.current_url, psutil.Process(*cluster.pids("api"))
        users = [UserView(name=name, projects=("default",)) for name in ("ada", "eve")]
        adas, eves = (issued.token for issued in cluster.client.users.add(users))
        with Client(url, adas) as ada, Client(url, eves) as eve:
            start_jobs(ada, LISTED_JOBS)
            watched = start_jobs(eve, WATCHED_JOBS)
            quiet, loaded, idle_files = Samples(ada, api), Samples(ada, api), api.num_fds()
            for _ in range(ROUNDS):
                quiet.take(options.seconds / 3)
                with (
                    waiting_clients(url, eves, watched, options.clients),
                    stalled_uploads(url, eves, options.uploads),
                ):
                    loaded.take(options.seconds)
                wait_for(lambda: api.num_fds() < idle_files + 100, "the API to drop them")
    print(f"a list of {LISTED_JOBS} jobs alone: {quiet}")
    print(f"beside {options.clients:,} clients and {options.uploads} uploads: {loaded}")
    ratio = statistics.median(loaded.times_s) / statistics.median(quiet.times_s)
    print(f"ratio {ratio:.2f}; the target of at most {MAX_RATIO} is {verdict(ratio <= MAX_RATIO)}")


if __name__ == "__main__":
    main()
