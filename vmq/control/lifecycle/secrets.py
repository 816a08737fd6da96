"""Drops a job's secrets, which are its command's variables and its user data, once it is over.

The job's row is the only place in the database that has them: orders are built from it when they
are sent.
"""

import math
from dataclasses import replace

from vmq.control.core.transaction import Transaction
from vmq.store.tables import Job


def may_run_until(job: Job) -> float:
    """The one rule for how long a job's secrets are needed.

    `start` queues an ended job again for as long as it has a disk, and `retry` for a set time if
    it did not succeed. A zone starts its own copy of the job, and a task is retried from its array.
    """
    if job.ended_at is None or job.status_due_at is not None:
        return math.inf
    if any(vm.has_disks or vm.bookings for vm in job.vms):
        return math.inf
    return job.retry_until or -math.inf


def drop_if_unneeded(tx: Transaction, job: Job) -> None:
    """If they are needed until a known time, set the timer that calls this again."""
    command = job.spec.command
    if job.user_data is None and not (command and command.env):
        expires_at = math.inf
    elif (expires_at := may_run_until(job)) <= tx.now:
        job.user_data, expires_at = None, math.inf
        if command and command.env:
            job.spec = replace(job.spec, command=replace(command, env={}))
    job.secrets_expire_at = None if expires_at == math.inf else expires_at
