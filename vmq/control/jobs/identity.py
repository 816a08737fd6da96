"""What tells one job from another: its name, and the key that makes a request safe to repeat.

Submissions that share a transaction are written together at its end, so each lookup here also goes
through the jobs that the database has not seen yet.
"""

import hashlib
from collections.abc import Iterator

import msgspec
from sqlalchemy import bindparam, select

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.model.errors import Refused
from vmq.model.jobs import JobSpec
from vmq.model.names import MAX_NAME_LENGTH
from vmq.store.tables import Job

_SAME_KEY = select(Job.id).filter_by(user=bindparam("user"), idempotency_key=bindparam("key"))
_SAME_NAME = (
    select(Job.id)
    .filter_by(name=bindparam("name"), project=bindparam("project"), ended_at=None)
    .where(Job.was_submitted)
)


def unwritten_jobs(tx: Transaction) -> Iterator[Job]:
    return (row for row in tx.session.new if isinstance(row, Job))


def find_repeated(tx: Transaction, caller: Caller, spec: JobSpec, key: str | None) -> Job | None:
    earlier = _submitted_with(tx, caller.name, key) if key else None
    if earlier and (earlier.request_digest != digest(spec) or not caller.sees_job(earlier)):
        raise Refused(f"the idempotency key was used for job {earlier.id}, which is different")
    return earlier


def digest(spec: JobSpec) -> str:
    return hashlib.sha256(msgspec.json.encode(spec.given(), order="sorted")).hexdigest()


def check_name_is_free(tx: Transaction, project: str, name: str) -> None:
    if (other := _job_named(tx, project, name)) is not None:
        raise Refused(
            f"project {project} already has a job {name} (id {other}); pick another name",
            field="name",
        )


def choose_name(tx: Transaction, project: str, asked: str | None, image: str, job_id: int) -> str:
    if asked is not None:
        check_name_is_free(tx, project, asked)
        return asked
    name = f"{image[: MAX_NAME_LENGTH // 2]}.{job_id}"
    while _job_named(tx, project, name) is not None:
        name += "x"
    return name


def _submitted_with(tx: Transaction, user: str, key: str) -> Job | None:
    for job in unwritten_jobs(tx):
        if job.idempotency_key == key and job.user == user:
            return job
    job_id = tx.session.connection().scalar(_SAME_KEY, {"user": user, "key": key})
    return None if job_id is None else tx.session.get_one(Job, job_id)


def _job_named(tx: Transaction, project: str, name: str) -> int | None:
    for job in unwritten_jobs(tx):
        if job.name == name and job.project == project and job.was_submitted:
            return job.id
    return tx.session.connection().scalar(_SAME_NAME, {"name": name, "project": project})
