"""How the jobs that were handed to zones count here, against caps and in fair share."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import select

from vmq.control.core.transaction import Transaction
from vmq.control.planner_input.demand import JOB_COLUMNS, planner_job
from vmq.model.limits import Owner
from vmq.model.resources import Resources
from vmq.scheduling.policies import fairshare
from vmq.scheduling.snapshot import Usage
from vmq.store.tables import Delegation, Job, Vm

_CLAIMS = (
    select(Job.project, Job.user, Delegation.claim).join(Delegation.job).where(Delegation.is_open)
)
_RUNNING = (
    select(Vm.charged_since, *JOB_COLUMNS)
    .select_from(Delegation)
    .join(Delegation.job)
    .join(Job.vms)
    .where(Delegation.is_open)
)


def claims_by_owner(tx: Transaction) -> dict[Owner, list[Resources]]:
    """What each job in a zone takes of its user's and its project's caps."""
    claims = defaultdict(list)
    for project, user, claim in tx.query(_CLAIMS):
        claims[project, user].append(claim)
    return dict(claims)


def by_project(claims: Mapping[Owner, Sequence[Resources]]) -> dict[str, Resources]:
    totals: defaultdict[str, Resources] = defaultdict(Resources)
    for (project, _), sizes in claims.items():
        totals[project] = sum(sizes, totals[project])
    return dict(totals)


def uncharged_usage(tx: Transaction) -> list[Usage]:
    """What the guests that now run in zones have used, and have not yet been charged."""
    return [
        fairshare.charge(None, planner_job(row), 1, row.charged_since, tx.now, tx.settings.planner)
        for row in tx.query(_RUNNING)
        if row.charged_since is not None
    ]
