"""Lists jobs with only what a table shows, from the few columns that this takes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from sqlalchemy import exists, select

from vmq.control.core.access import Caller
from vmq.control.core.loading import IDS, in_batches
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import listing, views
from vmq.model.results import exit_status_of
from vmq.model.selectors import Selector
from vmq.model.views.summaries import JobSummary, VmSummary
from vmq.store.tables import Job, Vm
from vmq.store.tables.jobs import BRIEF_SPEC, time_used_s

_IS_SPECIAL = Job.is_array | Job.array_id.is_not(None) | Job.zone.is_not(None)
"""What is shown of such a job lies partly in other tables, so it takes the whole view."""
_WAS_PLACED = exists().where(Vm.job_id == Job.id, Vm.host.is_not(None)).correlate(Job)
_COLUMNS = (
    *(Job.id, Job.name, _IS_SPECIAL, _WAS_PLACED, Job.state, Job.project, Job.user),
    *(BRIEF_SPEC, Job.size, Job.used_s, Job.clock_since, Job.revision, Job.result),
)
_VMS = select(Vm.job_id, Vm.host, Vm.addresses, Vm.exit_status).where(Vm.job_id.in_(IDS))
_VMS = _VMS.order_by(Vm.index)


def summaries(
    tx: Transaction, caller: Caller, selector: Selector, scope: listing.Scope
) -> list[JobSummary]:
    if selector.array is not None:
        return list(_from_views(tx, listing.list_jobs(tx, caller, selector, scope)))
    query = listing.job_query(tx, caller, selector, scope).with_only_columns(*_COLUMNS)
    rows = listing.matching_rows(tx, query, selector, scope.limit)
    special = _from_views(tx, listing.with_ids(tx, [row[0] for row in rows if row[2]]))
    placed = defaultdict(list)
    for batch in in_batches([row[0] for row in rows if row[3]]):
        for vm in tx.query(_VMS, **batch):
            placed[vm[0]].append(vm)
    return [next(special) if row[2] else _summary(tx, row, placed.get(row[0], ())) for row in rows]


def _from_views(tx: Transaction, jobs: Iterator[Job]) -> Iterator[JobSummary]:
    for job in jobs:
        yield msgspec.convert(views.stored_view(tx, job), JobSummary, from_attributes=True)


def _summary(tx: Transaction, row: Sequence[Any], vms: Sequence[Any]) -> JobSummary:
    job, name, _, _, state, project, user, spec, size, used_s, clock_since, revision, result = row
    return JobSummary(
        id=job,
        name=name,
        state=state,
        project=project,
        user=user,
        count=spec.count,
        cpus=size.cpus,
        memory_mib=size.memory_mib,
        time_s=spec.time_s,
        time_used_s=time_used_s(used_s, clock_since, tx.now),
        revision=revision,
        vms=tuple([VmSummary(host, addresses) for _, host, addresses, _ in vms]) if vms else (),
        command=spec.command.argv if spec.command else (),
        result=result,
        exit_status=exit_status_of([status for *_, status in vms]) if vms else None,
    )
