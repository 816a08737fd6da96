"""Warns the owners of jobs that their hosts find idle, and then suspends those jobs.

Only what a host has measured counts. No time is added for the age of its heartbeat, so a host
that falls silent brings no suspension nearer.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import select

from vmq.control.core.transaction import Transaction
from vmq.control.jobs import timers, verbs
from vmq.control.lifecycle import idle
from vmq.control.operations import gangs
from vmq.model.errors import Refused
from vmq.model.states import DOWN, State
from vmq.store.tables import HostHeartbeat, Job, Vm

_MAX_PAUSE_S = 5.0
"""Between two looks at a job whose owner has been warned."""


@dataclass(frozen=True)
class _Measure:
    idle_s: float
    reported_at: float


_Measures = Mapping[tuple[str | None, str], _Measure]
"""By host and VM."""


def suspend_idle_jobs(tx: Transaction) -> None:
    if due := timers.due_jobs(tx, Job.idle_check_at <= tx.now):
        measures = _read_measures(tx, {vm.host for job in due for vm in job.vms})
        for job in due:
            _check(tx, job, _measure_of(job, measures))


def _read_measures(tx: Transaction, hosts: set[str | None]) -> _Measures:
    recent = select(HostHeartbeat.host, HostHeartbeat.seen_at, HostHeartbeat.samples).where(
        HostHeartbeat.host.in_(hosts),
        HostHeartbeat.seen_at > tx.now - tx.settings.timing.host_timeout_s,
    )
    return {
        (host, sample.vm): _Measure(sample.idle_s, seen_at)
        for host, seen_at, samples in tx.query(recent)
        for sample in samples
        if sample.idle_s is not None
    }


def _measure_of(job: Job, measures: _Measures) -> _Measure | None:
    """A job is as idle as its busiest VM. None if there is one of which nothing is known."""
    idle_s = reported_at = math.inf
    for vm in filter(_is_up, job.vms):
        measure = measures.get((vm.host, vm.id))
        if measure is None or vm.state is not State.RUNNING:
            return None
        idle_s, reported_at = min(idle_s, measure.idle_s), min(reported_at, measure.reported_at)
    return _Measure(idle_s, reported_at)


def _is_up(vm: Vm) -> bool:
    return vm.state not in DOWN


def _check(tx: Transaction, job: Job, measure: _Measure | None) -> None:
    if measure is None:
        idle.begin_again(tx, job, "it is not known whether it is still idle")
    elif measure.idle_s < idle.warn_after_s(tx, job):
        idle.begin_again(tx, job, "it has been used")
        job.idle_check_at = tx.now + idle.warn_after_s(tx, job) - measure.idle_s
    elif _is_due(job, measure):
        _suspend(tx, job)
    else:
        if job.idle_suspend_at is None:
            idle.warn(tx, job)
        job.idle_check_at = tx.now + min(_MAX_PAUSE_S, idle.warning_s(tx, job) / 4)


def _is_due(job: Job, measure: _Measure) -> bool:
    """The hosts must have reported since the warning ran out."""
    is_over = job.idle_suspend_at is not None and measure.reported_at >= job.idle_suspend_at
    is_at_rest = not any(vm.operation for vm in job.vms)
    return is_over and is_at_rest and measure.idle_s >= idle.span_s(job)


def _suspend(tx: Transaction, job: Job) -> None:
    try:
        verbs.check_can_suspend(tx, job)
    except Refused as refusal:
        idle.begin_again(tx, job, str(refusal))
        return
    idle.note_suspended(job)
    gangs.suspend(tx, job, if_idle_s=idle.span_s(job))
