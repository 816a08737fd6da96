"""Submits jobs to this cluster's own queue. Concurrent submissions share one commit."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from vmq.control.core.access import Caller, authenticate
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import submit
from vmq.control.jobs.views import job_view
from vmq.control.runtime.group_commit import GroupCommitter
from vmq.model.errors import Refused
from vmq.model.jobs import JobSpec
from vmq.model.views.jobs import JobView

_LINGER_S = 0.1


@dataclass(frozen=True)
class Submission:
    caller: Caller | str = field(repr=False)
    """Or their token, which is then checked in the same transaction."""
    spec: JobSpec
    key: str | None


class Submitter:
    def __init__(self, plane: ControlPlane) -> None:
        self.committer = GroupCommitter(plane, _submit_all, _LINGER_S)

    def submit(self, caller: Caller | str, spec: JobSpec, key: str | None) -> Future[JobView]:
        """The future ends once the job is committed. A repeated key gives the same job."""
        return self.committer.ask(Submission(caller, spec, key))


def check_for_loop(tx: Transaction, spec: JobSpec) -> None:
    if tx.cluster.id in spec.via:
        raise Refused("the job has come back to a cluster that passed it on; the zones form a loop")


def _submit_all(tx: Transaction, submissions: Sequence[Submission]) -> list[JobView]:
    # All of them first, since a query between two jobs would write each by itself.
    callers = [_caller_of(tx, each) for each in submissions]
    views = []
    for caller, each in zip(callers, submissions, strict=True):
        tx.actor = caller.name
        check_for_loop(tx, each.spec)
        views.append(job_view(tx, submit.submit(tx, caller, each.spec, each.key)))
    return views


def _caller_of(tx: Transaction, submission: Submission) -> Caller:
    caller = submission.caller
    return tx.once(authenticate, caller) if isinstance(caller, str) else caller
