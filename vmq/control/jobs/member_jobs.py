"""`vmq submit --each-member`: gives a job of their own to every member who lacks it."""

from dataclasses import replace

from vmq.control.accounts import members
from vmq.control.core.access import Caller, find_project
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import identity, submit, views, workflows
from vmq.model.errors import Invalid, Refused, TooLarge
from vmq.model.jobs import JobSpec
from vmq.model.roles import Permission, Role
from vmq.model.views.selections import MemberJobs
from vmq.store.tables import Job, Project


def submit_for_each(tx: Transaction, caller: Caller, spec: JobSpec, key: str | None) -> MemberJobs:
    """A member whose job is refused, as for a limit of theirs, holds up nobody else."""
    project = find_project(tx, caller, spec.project)
    caller.must(Permission.SUBMIT, project.name)
    _check(spec)
    submitted, existing, refused = [], [], {}
    for user in _members(tx, project):
        name = spec.name if project.terms.isolated else f"{spec.name}-{user}"
        try:
            own = replace(spec, name=name, user=user)
        except Invalid as error:
            raise Invalid(f"for user {user}, {error}") from None
        if not identity.find_repeated(tx, caller, own, key) and (job := _held(tx, project, own)):
            existing.append(job)
            continue
        try:
            with tx.savepoint():
                submitted.append(submit.submit(tx, caller, own, key))
        except (Refused, TooLarge) as refusal:
            refused[user] = str(refusal)
    if not submitted and not existing:
        raise Refused(next(iter(refused.values())))
    return MemberJobs(
        submitted=tuple(views.job_views(tx, submitted)),
        existing=tuple(views.job_views(tx, existing)),
        refused=refused,
    )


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
