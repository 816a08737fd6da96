"""What it costs the control plane to end a job of 1,000 VMs, against one of 100, on SQLite.

Each VM has a host of its own, so no two reports share a message. While the guests stop, every order
is sent a second time, and every host sends two heartbeats.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial

from benchmarks import verdict
from benchmarks._big_cluster import PROJECTS, BigCluster, new_database
from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.hosts.reports import apply_reports
from vmq.control.jobs import verbs
from vmq.control.jobs.submit import submit
from vmq.control.operations import dispatch
from vmq.control.placement.passes import place
from vmq.control.runtime.inbox import MAX_GROUP
from vmq.model.jobs import JobSpec
from vmq.model.operations import Verb
from vmq.model.states import ENDED
from vmq.store.tables import Job

MAX_RATIO = 12
_HOST_SIZE = (16, 64 * 1024)
_OWNER = Caller("u0", False, PROJECTS[:1])


class Transactions:
    """Notes the CPU time of each."""

    def __init__(self, cluster: BigCluster) -> None:
        self.cpu_s: list[float] = []
        self._plane = cluster.plane

    def run(self, work: Callable[[Transaction], object]) -> None:
        began = time.process_time()
        with self._plane.write() as tx:
            work(tx)
        self.cpu_s.append(time.process_time() - began)

    def apply(self, messages: Sequence[str]) -> None:
        for first in range(0, len(messages), MAX_GROUP):
            self.run(partial(_apply, messages[first : first + MAX_GROUP]))


def _apply(messages: Sequence[str], tx: Transaction) -> None:
    apply_reports(tx, *messages)


def _resend(tx: Transaction) -> None:
    tx.now += tx.settings.timing.resend_s
    dispatch.resend_due(tx)


def end_gang(cluster: BigCluster, count: int, verb: Verb) -> list[float]:
    """Return the CPU time of each transaction, from the request until the job has ended."""
    with cluster.plane.write() as tx:
        submit(tx, _OWNER, JobSpec(image="tick", count=count, apart=True))
        job_id = tx.cluster.last_job
    place(cluster.plane)
    hosts = [order.host for order in cluster.broker.sent]
    assert len(hosts) == count
    cluster.answer_orders()

    transactions = Transactions(cluster)
    transactions.run(lambda tx: verbs.act(tx, _OWNER, tx.session.get_one(Job, job_id), verb))
    cluster.broker.sent.clear()
    transactions.run(_resend)
    transactions.apply([cluster.heartbeat(host) for host in hosts for _ in range(2)])
    while answers := cluster.take_answers():
        transactions.apply(answers)
    with cluster.plane.read() as tx:
        assert tx.session.get_one(Job, job_id).state in ENDED
    return transactions.cpu_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vms", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    counts = (arguments.vms, arguments.vms // 10)
    with new_database("SQLite") as url, BigCluster(url, arguments.vms, _HOST_SIZE) as cluster:
        for verb in (Verb.SHUTDOWN, Verb.DESTROY):
            # In turns, so that a change in the machine's load falls on both.
            pairs = [[end_gang(cluster, n, verb) for n in counts] for _ in range(arguments.rounds)]
            for count, rounds in zip(counts, zip(*pairs, strict=True), strict=True):
                total_s, longest_s = (statistics.median(map(of, rounds)) for of in (sum, max))
                print(
                    f"{verb} of {count:,} VMs: {total_s:.2f} CPU s, "
                    f"the longest transaction {longest_s:.2f}"
                )
            ratio = statistics.median(sum(large) / sum(small) for large, small in pairs)
            print(f"  ratio {ratio:.1f}; at most {MAX_RATIO}: {verdict(ratio <= MAX_RATIO)}")


if __name__ == "__main__":
    main()
