"""Scores a simulation, and writes its schedule."""

import csv
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from vmq.model.units import format_span
from vmq.simulation.engine import Outcome
from vmq.simulation.history import cell
from vmq.simulation.scenario import Scenario

Floats = NDArray[np.float64]

SLOWDOWN_FLOOR_S = 10


@dataclass(frozen=True, kw_only=True)
class Figures:
    policy: str
    jobs: int
    """Those that finished."""
    refused: int
    mean_wait_s: float
    median_wait_s: float
    max_wait_s: float
    mean_bounded_slowdown: float
    utilisation: float
    """The part of all vCPU time that went to jobs' own work, from first arrival to last end."""
    memory_utilisation: float
    suspensions_per_job: float
    makespan_s: float


HEADINGS: Mapping[str, Callable[[Figures], object]] = {
    "policy": lambda row: row.policy,
    "done": lambda row: row.jobs,
    "refused": lambda row: row.refused,
    "mean wait": lambda row: format_span(row.mean_wait_s),
    "longest wait": lambda row: format_span(row.max_wait_s),
    "slowdown": lambda row: f"{row.mean_bounded_slowdown:.2f}",
    "utilisation": lambda row: f"{row.utilisation:.1%}",
    "suspensions/job": lambda row: f"{row.suspensions_per_job:.2f}",
}
"""The columns of the table for people, on a terminal and in the report."""


@dataclass(frozen=True)
class Finished:
    """The jobs that finished, as columns. A reservation is due at its time, not its arrival."""

    due_at: Floats
    finished_at: Floats
    run_s: Floats
    cpus: Floats
    memory_mib: Floats

    @classmethod
    def of(cls, scenario: Scenario, outcome: Outcome) -> "Finished":
        rows = [
            (
                max(request.job.submitted_at, request.job.at or 0),
                outcome.finished_at[request.job.id],
                request.run_s,
                request.count * request.job.size.cpus,
                request.count * request.job.size.memory_mib,
            )
            for request in scenario.requests
            if request.job.id in outcome.finished_at
        ]
        return cls(*np.array(rows, np.float64).reshape(-1, 5).T)

    @property
    def waits_s(self) -> Floats:
        """All the time until the end that was not the job's own work."""
        return np.maximum(self.finished_at - self.due_at - self.run_s, 0)

    @property
    def slowdowns(self) -> Floats:
        taken_s = self.finished_at - self.due_at
        return np.maximum(taken_s / np.maximum(self.run_s, SLOWDOWN_FLOOR_S), 1)


def figures_of(scenario: Scenario, outcome: Outcome) -> Figures:
    done, jobs = Finished.of(scenario, outcome), len(outcome.finished_at)
    begin = scenario.requests[0].job.submitted_at
    makespan_s = float(done.finished_at.max(initial=begin)) - begin
    cpu_s = makespan_s * sum(host.size.cpus for host in scenario.hosts)
    memory_mib_s = makespan_s * sum(host.size.memory_mib for host in scenario.hosts)
    return Figures(
        policy=scenario.config.policy,
        jobs=jobs,
        refused=len(outcome.refused),
        mean_wait_s=_ratio(done.waits_s.sum(), jobs),
        median_wait_s=float(np.median(done.waits_s)) if jobs else 0.0,
        max_wait_s=float(done.waits_s.max(initial=0)),
        mean_bounded_slowdown=_ratio(done.slowdowns.sum(), jobs),
        utilisation=_ratio((done.run_s * done.cpus).sum(), cpu_s),
        memory_utilisation=_ratio((done.run_s * done.memory_mib).sum(), memory_mib_s),
        suspensions_per_job=_ratio(len(outcome.intervals) - jobs, jobs),
        makespan_s=makespan_s,
    )


def _ratio(part: float, total: float) -> float:
    return float(part / total) if total else 0.0


def write_schedule(outcome: Outcome, file: TextIO) -> None:
    """One row for each VM and each interval in which it held a host."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(("job", "host", "start", "end"))
    for interval in sorted(outcome.intervals, key=lambda interval: (interval.start, interval.job)):
        start, end = cell(interval.start), cell(interval.end)
        writer.writerows((interval.job, host, start, end) for host in interval.hosts)
