"""The vCPU-hours that users have reserved: what is still to run in their jobs that use a right.

It is read from the jobs' rows, since a snapshot lacks those behind a gate or in a zone.
"""

from collections import defaultdict

from sqlalchemy import ColumnElement, select

from vmq.control.core.loading import NOT_ENDED
from vmq.control.core.transaction import Transaction
from vmq.control.planner_input.demand import JOB_COLUMNS, planner_job, time_left_s
from vmq.model.states import State
from vmq.model.units import HOUR_S
from vmq.scheduling.admission import rights_used
from vmq.store.tables import Job

# A job that is stopped, held or suspended by its owner is admitted anew before it runs again.
_GOING_ON = select(*JOB_COLUMNS, Job.used_s, Job.clock_since).where(
    NOT_ENDED,
    Job.state.not_in((State.STOPPED, State.HELD)),
    Job.desired_state == State.RUNNING,
    ~Job.is_array,
)


def hours_by_user(tx: Transaction, project: str, *which: ColumnElement[bool]) -> dict[str, float]:
    hours: dict[str, float] = defaultdict(float)
    for job in tx.query(_GOING_ON.where(Job.project == project, *which)):
        if rights_used(planner_job(job)):
            running_s = 0 if job.clock_since is None else max(tx.now - job.clock_since, 0)
            left_s = time_left_s(job.spec, job.used_s + running_s)
            hours[job.user] += job.spec.count * job.size.cpus * left_s / HOUR_S
    return hours
