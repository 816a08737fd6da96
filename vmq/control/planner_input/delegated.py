"""How the jobs that were handed to zones count here, against caps and in fair share."""

from collections import defaultdict

from sqlalchemy import select

from vmq.control.core.transaction import Transaction
from vmq.control.planner_input.demand import JOB_COLUMNS, planner_job
from vmq.model.resources import Resources
from vmq.scheduling.policies import fairshare
from vmq.scheduling.snapshot import Usage
from vmq.store.tables import Delegation, Job, Vm

_CLAIMS = select(Job.project, Delegation.claim).join(Delegation.job).where(Delegation.is_open)
_RUNNING = (
    select(Vm.charged_since, *JOB_COLUMNS)
    .select_from(Delegation)
    .join(Delegation.job)
    .join(Job.vms)
    .where(Delegation.is_open)
)


def claims(tx: Transaction) -> dict[str, Resources]:
    """What each project's jobs in zones take of its cap."""
    totals: defaultdict[str, Resources] = defaultdict(Resources)
    for project, claim in tx.query(_CLAIMS):
        totals[project] += claim
    return dict(totals)


def uncharged_usage(tx: Transaction) -> list[Usage]:
    """What the guests that now run in zones have used, and have not yet been charged."""
    return [
        fairshare.charge(None, planner_job(row), 1, row.charged_since, tx.now, tx.settings.planner)
        for row in tx.query(_RUNNING)
        if row.charged_since is not None
    ]
