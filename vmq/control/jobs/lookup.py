"""Finds the job, task or VM that a request names, among those that the caller may see."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from sqlalchemy import Select, func, select

from vmq.control.core.access import Caller, isolated_projects
from vmq.control.core.loading import jobs_by_id
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import tasks
from vmq.model.errors import NotFound, Refused
from vmq.model.names import Ref
from vmq.model.roles import Permission
from vmq.model.states import ENDED
from vmq.store.tables import Array, Job, Vm

_T = TypeVar("_T")
_ID = re.compile(r"[0-9]{1,18}")
_INDEX = re.compile(r"(\.[0-9]+)?(-[0-9]+)?$")
"""What a task or a VM has after its job's name."""


def find_job(tx: Transaction, caller: Caller, ref: str, to: Permission = Permission.SEE) -> Job:
    """For a task, this may be a row that is not stored: see `tasks.current`."""
    job = _job(tx, caller, ref) or _of_another(tx, caller, ref, _job)
    if job is None:
        raise _not_found("job", ref)
    caller.must(to, job.project, job.user)
    return job


def is_id(ref: str) -> bool:
    return _ID.fullmatch(ref) is not None


def with_ids(tx: Transaction, ids: Collection[int]) -> dict[int, Job]:
    """Those that exist, whoever's they are. A task is as `find_job` gives it."""
    rows, found, array = jobs_by_id(tx.session, ids), {}, None
    for job_id in ids:
        row = rows.get(job_id)
        if row and row.array_id is None:
            found[job_id] = row
        elif array := array if array and job_id in array.task_ids else _array_with(tx, job_id):
            found[job_id] = tasks.with_known_row(tx, array, array.position_of(job_id), row)
    return found


def find_array(tx: Transaction, caller: Caller, ref: str) -> Array:
    job = find_job(tx, caller, ref)
    if not job.is_array:
        raise Refused(f"job {job.name} is not an array")
    return tx.array(job.id)


def find_for(tx: Transaction, caller: Caller, project: str, user: str, text: str) -> Job:
    """For a new job of this project and user, to which a bare name belongs if it can."""
    ref = Ref.parse(text)
    if ref.project is None and not _ID.fullmatch(text):
        is_for_another = ref.owner is None and user != caller.name
        for owner in (user, None) if is_for_another else (ref.owner,):
            if job := _job(tx, caller, str(Ref(project, owner, ref.name))):
                return job
    if job := _job(tx, caller, text):
        return job
    other = find_job(tx, caller, text)  # anyone could have taken the name, to supply the input
    raise NotFound(f"job {text} is user {other.user}'s; say {ref._replace(owner=other.user)}")


def find_vm(tx: Transaction, caller: Caller, ref: str, to: Permission = Permission.SEE) -> Vm:
    vm = _vm(tx, caller, ref) or _of_another(tx, caller, ref, _vm)
    if vm is None:
        raise _not_found("VM", ref)
    caller.must(to, vm.job.project, vm.job.user)
    return vm


def _vm(tx: Transaction, caller: Caller, ref: str) -> Vm | None:
    """By its id, by its job if that has one VM, or by its job and index as in `web-0`."""
    if (vm := tx.session.get(Vm, ref)) and caller.sees_job(vm.job):
        return vm
    whole = _job(tx, caller, ref)
    job_ref, _, index = ref.rpartition("-")
    group = _job(tx, caller, job_ref) if _ID.fullmatch(index) else None
    if group and int(index) < group.spec.count > 1 and (whole is None or whole.state in ENDED):
        return _vms_of(tx, group)[int(index)]
    if whole is None:
        return None
    first, *others = _vms_of(tx, whole)
    if others:
        raise Refused(f"job {whole.name} has {whole.spec.count} VMs; name one, like {first.name}")
    return first


def _vms_of(tx: Transaction, job: Job) -> list[Vm]:
    if job.is_array:
        example = tasks.name_of(tx.array(job.id), 0)
        raise Refused(f"job {job.name} is an array; name one of its tasks, like {example}")
    if not job.vms:
        raise Refused(f"task {job.name} has no VM: {job.reason}")
    return job.vms


def _job(tx: Transaction, caller: Caller, ref: str) -> Job | None:
    if not _ID.fullmatch(ref):
        return _named(tx, caller, ref) or _task_named(tx, caller, ref)
    job = jobs_by_id(tx.session, [int(ref)]).get(int(ref))
    if job is None or job.array_id is not None:
        job = _task_with_id(tx, int(ref))
    return job if job and caller.sees_job(job) else None


def _named(tx: Transaction, caller: Caller, text: str) -> Job | None:
    """A name means the job that has not ended, or else the latest that has.

    Among the jobs of an isolated project, this finds only the caller's unless it names a user.
    """
    ref = Ref.parse(text)
    named = _visible(caller, ref).where(Job.name == ref.name)
    if ref.owner is None and (isolated := isolated_projects(tx, caller)):
        named = named.where(Job.project.not_in(sorted(isolated)) | (Job.user == caller.name))
    # A job can lose its name to a newer one just before it is retried by itself.
    found = tx.session.scalars(named.where(Job.ended_at.is_(None)).order_by(Job.id))
    by_owner = {(job.project, job.user): job for job in found}
    # Several users have the name only if the project was isolated once.
    live = [
        job for job in by_owner.values() if by_owner.get((job.project, caller.name), job) is job
    ]
    own = [job for job in live if job.project in caller.projects] or live
    if len(own) > 1:
        raise _ambiguous(ref, [(job.project, job.user) for job in own])
    return own[0] if own else tx.session.scalar(named.order_by(Job.id.desc()).limit(1))


def _of_another(
    tx: Transaction,
    caller: Caller,
    text: str,
    find: Callable[[Transaction, Caller, str], _T | None],
) -> _T | None:
    """A name that means nothing else to the caller may be that of a single member's job."""
    ref = Ref.parse(text)
    if ref.owner is not None or not (isolated := isolated_projects(tx, caller)):
        return None
    visible = _visible(caller, ref).where(Job.project.in_(sorted(isolated)))
    owners = visible.with_only_columns(Job.project, Job.user).distinct()
    for name in dict.fromkeys((ref.name, _INDEX.sub("", ref.name))):
        found = tx.query(owners.where(Job.name == name).order_by(Job.project, Job.user).limit(3))
        if len(found) > 1:
            raise _ambiguous(ref, found)
        if found:
            return find(tx, caller, str(Ref(found[0].project, found[0].user, ref.name)))
    return None


def _visible(caller: Caller, ref: Ref) -> Select[Job]:
    jobs = select(Job).where(caller.sees_owned(Job.project, Job.user), Job.was_submitted)
    if ref.project:
        jobs = jobs.where(Job.project == ref.project)
    return jobs if ref.owner is None else jobs.where(Job.user == ref.owner)


def _ambiguous(ref: Ref, owners: Sequence[tuple[str, str]]) -> Refused:
    """`owners` are projects and users."""
    by_project = len(dict(owners)) == len(owners)
    refs = (Ref(project, None if by_project else user, ref.name) for project, user in owners[:3])
    return Refused(
        f"several {'projects' if by_project else 'users'} have a job {ref.name}; "
        f"say {' or '.join(map(str, refs))}, or give its id"
    )


def _not_found(kind: str, ref: str) -> NotFound:
    return NotFound(f"there is no {kind} {ref!r}; see `vmq list --all`")


def _task_named(tx: Transaction, caller: Caller, ref: str) -> Job | None:
    array_ref, _, index = ref.rpartition(".")
    job = _job(tx, caller, array_ref) if _ID.fullmatch(index) and ref.count(".") < 50 else None
    if job is None or not job.is_array:
        return None
    position = job.spec.indices.position_of(int(index))
    return None if position is None else tasks.current(tx, tx.array(job.id), position)


def _task_with_id(tx: Transaction, task_id: int) -> Job | None:
    array = _array_with(tx, task_id)
    return tasks.current(tx, array, array.position_of(task_id)) if array else None


def _array_with(tx: Transaction, task_id: int) -> Array | None:
    if task_id > tx.cluster.last_job:
        return None
    array_id = tx.session.scalar(select(func.max(Array.job_id)).where(Array.job_id < task_id))
    if array_id is None:
        return None
    array = tx.array(array_id)
    return array if task_id in array.task_ids else None
