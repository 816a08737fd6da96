"""The metrics for Prometheus.

They are read from the database, and so survive a restart. Each query uses an index to reach live
or recent rows, so none slows down as history grows.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from vmq import __version__
from vmq.control.core.transaction import Transaction
from vmq.control.monitoring.failing_tasks import failing_tasks
from vmq.control.monitoring.nodes import list_processes
from vmq.control.monitoring.overview import overview
from vmq.model.hosts import HostState
from vmq.model.operations import OperationKind, OperationState
from vmq.model.states import ENDED, State
from vmq.model.units import MIB, MINUTE_S
from vmq.store.tables import Job, Operation, Project, Vm

RECENT_S = 15 * MINUTE_S
_QUANTILES = (0.5, 0.9, 0.99, 1.0)

_Samples = Mapping[tuple[str, ...], float]


def exposition(tx: Transaction) -> bytes:
    return generate_latest(_ClusterCollector(tx))


@dataclass(frozen=True)
class _ClusterCollector(Collector):
    tx: Transaction

    def collect(self) -> Iterator[Metric]:
        for group in (_scheduler, _nodes, _tasks, _totals, _queue, _starts, _operations):
            yield from group(self.tx)


def _scheduler(tx: Transaction) -> Iterator[Metric]:
    cluster = tx.cluster
    yield _gauge("build_info", "The API's version.", {(__version__,): 1}, "version")
    yield _gauge("pass_seconds", "The length of the last placement pass.", cluster.last_pass_s)
    yield _gauge("tick_age_seconds", "The time since the last tick.", tx.now - cluster.ticked_at)
    yield CounterMetricFamily("vmq_jobs_submitted", "Jobs accepted.", cluster.last_job)
    yield CounterMetricFamily("vmq_operations_begun", "Operations begun.", cluster.last_operation)


def _nodes(tx: Transaction) -> Iterator[Metric]:
    alive: dict[tuple[str, ...], float] = {("api",): 0, ("control",): 0, ("beat",): 0}
    alive |= Counter((each.service,) for each in list_processes(tx) if not each.is_silent)
    yield _gauge("node_processes", "The control plane's live processes.", alive, "service")


def _tasks(tx: Transaction) -> Iterator[Metric]:
    ages_s: _Samples = {(each.task,): tx.now - each.first_failed_at for each in failing_tasks(tx)}
    yield _gauge("failing_tasks", "Background tasks that are failing.", len(ages_s))
    yield _gauge("task_failing_seconds", "How long each has been failing.", ages_s, "task")


def _totals(tx: Transaction) -> Iterator[Metric]:
    totals = overview(tx)
    hosts: _Samples = {(state,): totals.hosts.get(state, 0) for state in HostState}
    jobs: _Samples = {(state,): totals.jobs.get(state, 0) for state in State if state not in ENDED}
    yield _gauge("hosts", "Hosts.", hosts, "state")
    yield _gauge("jobs", "Jobs that have not ended.", jobs, "state")
    for name, size in (("bookable", totals.bookable), ("booked", totals.booked)):
        where = f"{name} on the hosts that are up or draining."
        yield _gauge(f"{name}_cpus", f"vCPUs {where}", size.cpus)
        yield _gauge(f"{name}_memory_bytes", f"Memory {where}", size.memory_mib * MIB)
        yield _gauge(f"{name}_disk_bytes", f"Disk {where}", size.disk_mib * MIB)


def _queue(tx: Transaction) -> Iterator[Metric]:
    depths: dict[tuple[str, ...], float] = {
        (project,): 0 for project in tx.session.scalars(select(Project.name))
    }
    waits_s = []
    waiting = select(Job.project, Job.state, Job.queued_at, Job.reservation).where(Job.in_queue)
    for project, state, queued_at, reservation in tx.session.connection().execute(waiting):
        depths[project,] += 1
        if state is State.QUEUED and reservation is None:
            waits_s.append(tx.now - queued_at)
    yield _gauge("queue_depth", "Jobs that wait for room or for their time.", depths, "project")
    waits = _quantiles(waits_s)
    yield _gauge("queue_wait_seconds", "How long the queued jobs have waited.", waits, "quantile")


def _starts(tx: Transaction) -> Iterator[Metric]:
    starts = (
        select(Operation.created_at, Job.queued_at, Job.spec)
        .join(Operation.vm)
        .join(Vm.job)
        .where(Operation.ended_at > tx.now - RECENT_S, Operation.kind == OperationKind.START)
        .where(Operation.error.is_(None), Vm.index == 0)
    )
    waits_s = [
        start.created_at - start.queued_at
        for start in tx.session.connection().execute(starts)
        # A reservation waits by choice, and a job that was queued again has lost its first time.
        if not (start.spec.at or start.spec.reservation) and start.created_at >= start.queued_at
    ]
    text = "How long the jobs that started recently had waited."
    yield _gauge("recent_wait_seconds", text, _quantiles(waits_s), "quantile")


def _operations(tx: Transaction) -> Iterator[Metric]:
    by_kind = select(Operation.kind, func.count(), func.min(Operation.created_at))
    by_kind = by_kind.where(Operation.state == OperationState.PENDING).group_by(Operation.kind)
    pending: dict[tuple[str, ...], float] = {(kind,): 0 for kind in OperationKind}
    ages_s = pending.copy()
    for kind, count, created_at in tx.session.execute(by_kind):
        pending[kind,], ages_s[kind,] = count, tx.now - created_at
    yield _gauge("operations_pending", "Operations under way.", pending, "kind")
    yield _gauge("oldest_operation_seconds", "The age of the oldest under way.", ages_s, "kind")

    recent = select(Operation.kind, Operation.state, Operation.ended_at - Operation.created_at)
    recent = recent.where(Operation.ended_at > tx.now - RECENT_S)
    ends: Counter[tuple[str, ...]] = Counter()
    lengths_s = defaultdict(list)
    for kind, state, length_s in tx.session.connection().execute(recent):
        ends[kind, state] += 1
        if state is OperationState.SUCCEEDED and length_s is not None:
            lengths_s[kind].append(length_s)
    yield _gauge("recent_operations", "Operations that ended recently.", ends, "kind", "state")
    spread = {key: s for kind in lengths_s for key, s in _quantiles(lengths_s[kind], kind).items()}
    text = "How long the operations that succeeded recently took."
    yield _gauge("recent_operation_seconds", text, spread, "kind", "quantile")


def _quantiles(values: Sequence[float], *labels: str) -> _Samples:
    if not values:
        return {}
    found = zip(_QUANTILES, np.quantile(values, _QUANTILES), strict=True)
    return {(*labels, f"{quantile:g}"): float(value) for quantile, value in found}


def _gauge(name: str, text: str, samples: _Samples | float, *labels: str) -> Metric:
    family = GaugeMetricFamily(f"vmq_{name}", text, labels=labels)
    for values, value in (samples if isinstance(samples, Mapping) else {(): samples}).items():
        family.add_metric(values, value)
    return family
