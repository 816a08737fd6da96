"""A pass that can start nothing, and the query behind `vmq list`, with a million ended jobs stored.

The baseline is a twin cluster with none. The list is timed without the process around it, which
would only hide a difference.
"""

import argparse
from contextlib import ExitStack

from sqlalchemy import Table, Text, cast, insert, literal, select, text

from benchmarks import print_ratio, timed
from benchmarks._big_cluster import DATABASES, BigCluster, new_database
from benchmarks.baselines.nova import HOST_SIZE
from vmq.control.core.access import Caller
from vmq.control.jobs.listing import Scope
from vmq.control.jobs.summaries import summaries
from vmq.control.placement.passes import place
from vmq.model.operations import OperationState
from vmq.model.selectors import Selector
from vmq.model.states import State
from vmq.store.tables import Charge, Event, Job, Operation, Vm

ENDED_JOBS = 1_000_000
ROUNDS = 41
MAX_RATIO = 1.2
_ADMIN = Caller("admin", True, ())


def full_cluster(url: str, ended_jobs: int) -> BigCluster:
    cluster = BigCluster(url, 10, HOST_SIZE)
    cluster.run(1)
    if ended_jobs:
        add_history(cluster, ended_jobs)
    cluster.run(500)
    return cluster


def add_history(cluster: BigCluster, count: int) -> None:
    """Copies of the first job as it would be had it ended, each with a VM, an event and so on."""
    with cluster.plane.write() as tx:
        numbers = select(literal(2).label("n")).cte(recursive=True)
        numbers = numbers.union_all(select(numbers.c.n + 1).where(numbers.c.n <= count))
        n, name = numbers.c.n, "old." + cast(numbers.c.n, Text)

        def copy(table: Table, which: object, **changes: object) -> None:
            values = {column.key: column for column in table.columns} | changes
            values = {key: value for key, value in values.items() if value is not None}
            rows = select(*values.values()).select_from(numbers.join(table, which))
            tx.session.execute(insert(table).from_select(list(values), rows))

        done, now = literal(State.DONE.value), literal(tx.now)
        no_timers = {"expires_at": None, "warns_at": None, "clock_since": None}
        copy(Job.__table__, Job.id == 1, id=n, name=name, state=done, ended_at=now, **no_timers)
        copy(Vm.__table__, Vm.job_id == 1, id=name, job_id=n, state=done, charged_since=None)
        succeeded = literal(OperationState.SUCCEEDED.value)
        copy(Operation.__table__, Operation.id == 1, id=n, vm_id=name, state=succeeded)
        copy(Event.__table__, Event.id == 1, id=None, job_id=n)
        charge = {"job_id": n, "project": literal("p0"), "user": literal("u0"), "cpus": literal(1)}
        charge |= {"memory_mib": literal(1024), "start_at": now - 60, "end_at": now}
        tx.session.execute(insert(Charge).from_select(list(charge), select(*charge.values())))
        tx.cluster.last_job = tx.cluster.last_operation = count + 1
        if not cluster.plane.database.is_sqlite:
            tx.session.execute(text("ANALYZE"))  # as autovacuum would have by now


def idle_pass(cluster: BigCluster) -> float:
    with cluster.plane.write() as tx:
        tx.wake_placement()
    elapsed_s = timed(lambda: place(cluster.plane))
    assert not cluster.broker.sent
    return elapsed_s


def listing(cluster: BigCluster) -> float:
    with cluster.plane.read() as tx:
        return timed(lambda: summaries(tx, _ADMIN, Selector(), Scope()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ended", type=int, default=ENDED_JOBS)
    count = parser.parse_args().ended
    for kind in DATABASES:
        with ExitStack() as stack:
            old, new = (
                stack.enter_context(full_cluster(stack.enter_context(new_database(kind)), ended))
                for ended in (count, 0)
            )
            for what, measure in (("a pass that starts nothing", idle_pass), ("list", listing)):
                # Interleaved, so that a change in the machine's load falls on both.
                with_history, without = zip(
                    *((measure(old), measure(new)) for _ in range(ROUNDS)), strict=True
                )
                label = f"{what} on {kind}, {count:,} ended jobs"
                print_ratio(label, with_history, "with none", without, MAX_RATIO)


if __name__ == "__main__":
    main()
