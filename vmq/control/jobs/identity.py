"""What tells one job from another: its owner, its name, and the key of its request.

Submissions that share a transaction are written together at its end, so each lookup here also goes
through the jobs that the database has not seen yet.
"""

import hashlib
from collections.abc import Iterator

import msgspec
from sqlalchemy import bindparam, select

from vmq.control.core.access import Caller, namespace
from vmq.control.core.transaction import Transaction
from vmq.model.errors import NotFound, Refused
from vmq.model.jobs import JobSpec
from vmq.model.names import MAX_NAME_LENGTH
from vmq.model.roles import Permission, Role
from vmq.store.bulk_inserts import rows_to_insert
from vmq.store.tables import Job, User

_SAME_KEY = select(Job.id).filter_by(user=bindparam("user"), idempotency_key=bindparam("key"))
_SAME_NAME = (
    select(Job.id)
    .filter_by(name=bindparam("name"), project=bindparam("project"), ended_at=None)
    .where(Job.was_submitted)
)
_SAME_NAME_AND_USER = _SAME_NAME.where(Job.user == bindparam("user"))


def unwritten_jobs(tx: Transaction) -> Iterator[Job]:
    rows = (*rows_to_insert(tx.session), *tx.session.new)
    return (row for row in rows if isinstance(row, Job))


def find_owner(tx: Transaction, caller: Caller, project: str, spec: JobSpec) -> str:
    """The user whose job it is to be, if the caller may submit it."""
    caller.must(Permission.SUBMIT, project, owner := spec.user or caller.name)
    if owner != caller.name:
        user = tx.session.get(User, owner)
        if user is None or user.role_in(project) in (None, Role.VIEWER):
            raise NotFound(
                f"project {project} has no member {owner}; see `vmq user list`", field="user"
            )
    return owner


def stored_key(caller: Caller, spec: JobSpec, key: str | None) -> str | None:
    """It is stored with the job's owner, whose own keys it must not clash with."""
    return key if spec.user in (None, caller.name) else key and f"{key} by {caller.name}"


def find_repeated(tx: Transaction, caller: Caller, spec: JobSpec, key: str | None) -> Job | None:
    key = stored_key(caller, spec, key)
    earlier = _submitted_with(tx, spec.user or caller.name, key) if key else None
    if earlier and (earlier.request_digest != digest(spec) or not caller.sees_job(earlier)):
        raise Refused(f"the idempotency key was used for job {earlier.id}, which is different")
    return earlier


def digest(spec: JobSpec) -> str:
    return hashlib.sha256(msgspec.json.encode(spec.given(), order="sorted")).hexdigest()


def check_name_is_free(tx: Transaction, project: str, user: str, name: str) -> None:
    if (other := job_named(tx, project, user, name)) is not None:
        holder = f"user {user}" if namespace(tx, project, user) else f"project {project}"
        raise Refused(
            f"{holder} already has a job {name} (id {other}); pick another name", field="name"
        )


def choose_name(
    tx: Transaction, project: str, user: str, asked: str | None, image: str, job_id: int
) -> str:
    if asked is not None:
        check_name_is_free(tx, project, user, asked)
        return asked
    name = f"{image[: MAX_NAME_LENGTH // 2]}.{job_id}"
    while job_named(tx, project, user, name) is not None:
        name += "x"
    return name


def job_named(tx: Transaction, project: str, user: str, name: str) -> int | None:
    """The job that keeps this user from taking the name."""
    owner = namespace(tx, project, user)
    for job in unwritten_jobs(tx):
        is_namesake = job.name == name and job.project == project and job.was_submitted
        if is_namesake and owner in ("", job.user):
            return job.id
    query = _SAME_NAME_AND_USER if owner else _SAME_NAME
    return tx.session.connection().scalar(query, {"name": name, "project": project, "user": user})


def _submitted_with(tx: Transaction, user: str, key: str) -> Job | None:
    for job in unwritten_jobs(tx):
        if job.idempotency_key == key and job.user == user:
            return job
    job_id = tx.session.connection().scalar(_SAME_KEY, {"user": user, "key": key})
    return None if job_id is None else tx.session.get_one(Job, job_id)
