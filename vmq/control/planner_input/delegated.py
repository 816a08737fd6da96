"""How a job that was handed to a zone looks and counts here. `vmq.federation` does the rest."""

from collections import defaultdict
from dataclasses import replace

from sqlalchemy import select

from vmq.control.core.transaction import Transaction
from vmq.control.planner_input.demand import DEMAND, demand
from vmq.model.errors import Refused
from vmq.model.resources import Resources
from vmq.model.states import ENDED, State
from vmq.model.views.jobs import JobView, VmView
from vmq.scheduling.policies import fairshare
from vmq.scheduling.snapshot import Usage
from vmq.store.tables import Delegation, Job, Vm

_CLAIMS = select(Job.project, Delegation.claim).join(Delegation.job).where(Delegation.is_open)
_RUNNING = (
    select(Vm.charged_since, *DEMAND)
    .select_from(Delegation)
    .join(Delegation.job)
    .join(Job.vms)
    .where(Delegation.is_open)
)


def check_is_local(job: Job, to: str) -> None:
    if job.zone is not None:
        raise Refused(f"cannot {to} job {job.name} here: it belongs to zone {job.zone}")


def claims(tx: Transaction) -> dict[str, Resources]:
    """What each project's jobs in zones take of its cap."""
    totals: defaultdict[str, Resources] = defaultdict(Resources)
    for project, claim in tx.query(_CLAIMS):
        totals[project] += claim
    return dict(totals)


def running_uses(tx: Transaction) -> list[Usage]:
    """What the guests that now run in zones have used, and have not yet been charged."""
    return [
        fairshare.charge(None, demand(*job), 1, since, tx.now, tx.settings.planner)
        for since, *job in tx.query(_RUNNING)
        if since is not None
    ]


def with_news_from_zone(tx: Transaction, job: Job, view: JobView) -> JobView:
    remote = tx.session.get_one(Delegation, job.id).remote
    vms = view.vms
    if remote is not None:
        vms = tuple(_placed(job, own, theirs) for own, theirs in zip(vms, remote.vms, strict=True))
    if job.state is State.UNKNOWN:
        vms = tuple(vm if vm.state in ENDED else replace(vm, state=State.UNKNOWN) for vm in vms)
    return replace(
        view,
        zone=job.zone,
        reason=job.reason,
        in_queue=job.state not in ENDED and (remote is None or remote.in_queue),
        disk_expires_at=remote.disk_expires_at if remote else None,
        vms=vms,
    )


def _placed(job: Job, own: VmView, theirs: VmView) -> VmView:
    host = theirs.host and f"{job.zone}/{theirs.host}"
    return replace(theirs, id=own.id, name=own.name, state=own.state, host=host)
