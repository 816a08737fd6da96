"""`vmq submit --each-member`: gives a job of their own to every member who lacks it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from vmq.control.accounts import members
from vmq.control.core.access import Caller, find_project
from vmq.control.core.loading import jobs_by_id
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import identity, submit, views, workflows
from vmq.model.errors import Invalid, Refused, TooLarge
from vmq.model.jobs import JobSpec
from vmq.model.roles import Permission, Role
from vmq.model.views.jobs import JobView
from vmq.model.views.selections import MemberJobs
from vmq.store.tables import Job, Project

_VMS_AT_ONCE = 50
"""In one transaction, so that others can write between two."""


@dataclass
class _Outcome:
    submitted: list[int] = field(default_factory=list)
    existing: list[int] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)


def submit_for_each(
    plane: ControlPlane, caller: Caller, spec: JobSpec, key: str | None
) -> MemberJobs:
    """A member whose job is refused, as for a limit of theirs, holds up nobody else."""
    with plane.read() as tx:
        project = find_project(tx, caller, spec.project)
        caller.must(Permission.SUBMIT, project.name)
        _check(spec)
        specs = [_for_member(spec, project, user) for user in _members(tx, project)]
    outcome, step = _Outcome(), max(_VMS_AT_ONCE // spec.count, 1)
    for first in range(0, len(specs), step):
        with plane.write(caller.name) as tx:
            for own in specs[first : first + step]:
                _submit(tx, caller, own, key, outcome)
    if not outcome.submitted and not outcome.existing:
        raise Refused(next(iter(outcome.refused.values())))
    with plane.read() as tx:
        submitted, existing = _views(tx, outcome.submitted), _views(tx, outcome.existing)
    return MemberJobs(submitted=submitted, existing=existing, refused=outcome.refused)


def _for_member(spec: JobSpec, project: Project, user: str) -> JobSpec:
    name = spec.name if project.terms.isolated else f"{spec.name}-{user}"
    try:
        return replace(spec, name=name, user=user)
    except Invalid as error:
        raise Invalid(f"for user {user}, {error}") from None


def _submit(
    tx: Transaction, caller: Caller, own: JobSpec, key: str | None, outcome: _Outcome
) -> None:
    project = tx.once(find_project, caller, own.project)
    if not identity.find_repeated(tx, caller, own, key) and (job := _held(tx, project, own)):
        outcome.existing.append(job.id)
        return
    try:
        with tx.savepoint():
            outcome.submitted.append(submit.submit(tx, caller, own, key).id)
    except (Refused, TooLarge) as refusal:
        outcome.refused[own.user or ""] = str(refusal)


def _views(tx: Transaction, ids: Sequence[int]) -> tuple[JobView, ...]:
    jobs = jobs_by_id(tx.session, ids)
    return tuple(views.job_views(tx, [jobs[each] for each in ids]))


def _check(spec: JobSpec) -> None:
    if spec.name is None:
        raise Invalid("--each-member needs a --name, by which it knows who has the job already")
    if spec.user is not None:
        raise Invalid("a job is either for one --user or for --each-member, not both")
    if not workflows.stays_here(spec):
        raise Refused("--each-member works only in this cluster, so leave out --zone")


def _members(tx: Transaction, project: Project) -> list[str]:
    found = [each.name for each in members.of(tx, project.name) if each.role is Role.MEMBER]
    if not found:
        raise Refused(f"project {project.name} has no members; see `vmq user import`")
    return found


def _held(tx: Transaction, project: Project, spec: JobSpec) -> Job | None:
    """The user's job of this name, unless it has ended."""
    job_id = identity.job_named(tx, project.name, spec.user or "", spec.name or "")
    job = None if job_id is None else tx.session.get_one(Job, job_id)
    return job if job and job.user == spec.user else None
