"""Finds the job, task or VM that a request names, among those that the caller may see."""

import re

from sqlalchemy import func, select, true

from vmq.control.core.access import Caller
from vmq.control.core.loading import jobs_by_id
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import tasks
from vmq.model.errors import NotFound, Refused
from vmq.model.roles import Action
from vmq.model.states import ENDED
from vmq.store.tables import Array, Job, Vm

_ID = re.compile(r"[0-9]{1,18}")


def find_job(tx: Transaction, caller: Caller, ref: str, to: Action = Action.SEE) -> Job:
    """For a task, this may be a row that is not stored: see `tasks.current`."""
    job = _job(tx, caller, ref)
    if job is None:
        raise NotFound(f"there is no job {ref!r}; see `vmq list --all`")
    caller.must(to, job.project, job.user)
    return job


def find_array(tx: Transaction, caller: Caller, ref: str) -> Array:
    job = find_job(tx, caller, ref)
    if not job.is_array:
        raise Refused(f"job {job.name} is not an array")
    return tx.array(job.id)


def find_for(tx: Transaction, caller: Caller, project: str, ref: str) -> Job:
    """For a new job of this project, to which a bare name belongs if it can."""
    is_bare_name = ":" not in ref and not _ID.fullmatch(ref)
    own = _job(tx, caller, f"{project}:{ref}") if is_bare_name else None
    return own or find_job(tx, caller, ref)


def find_vm(tx: Transaction, caller: Caller, ref: str, to: Action = Action.SEE) -> Vm:
    vm = _vm(tx, caller, ref)
    caller.must(to, vm.job.project, vm.job.user)
    return vm


def _vm(tx: Transaction, caller: Caller, ref: str) -> Vm:
    """By its id, by its job if that has one VM, or by its job and index as in `web-0`."""
    if (vm := tx.session.get(Vm, ref)) and caller.sees_job(vm.job):
        return vm
    whole = _job(tx, caller, ref)
    job_ref, _, index = ref.rpartition("-")
    group = _job(tx, caller, job_ref) if _ID.fullmatch(index) else None
    if group and int(index) < group.spec.count > 1 and (whole is None or whole.state in ENDED):
        return _vms_of(tx, group)[int(index)]
    if whole is None:
        raise NotFound(f"there is no VM {ref!r}; see `vmq list --all`")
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


def _named(tx: Transaction, caller: Caller, ref: str) -> Job | None:
    """A name means the job that has not ended, or else the latest that has."""
    visible = select(Job).where(caller.sees_owned(Job.project, Job.user), Job.was_submitted)
    project, _, name = ref.rpartition(":")
    named = visible.where(Job.name == name, Job.project == project if project else true())
    # A job can lose its name to a newer one just before it is retried by itself.
    found = tx.session.scalars(named.where(Job.ended_at.is_(None)).order_by(Job.id))
    live = list({job.project: job for job in found}.values())
    own = [job for job in live if job.project in caller.projects] or live
    if len(own) > 1:
        choices = " or ".join(f"{job.project}:{name}" for job in own[:3])
        raise Refused(f"several projects have a job {name}; say {choices}, or give its id")
    return own[0] if own else tx.session.scalar(named.order_by(Job.id.desc()).limit(1))


def _task_named(tx: Transaction, caller: Caller, ref: str) -> Job | None:
    array_ref, _, index = ref.rpartition(".")
    job = _job(tx, caller, array_ref) if _ID.fullmatch(index) and ref.count(".") < 50 else None
    if job is None or not job.is_array:
        return None
    position = job.spec.indices.position_of(int(index))
    return None if position is None else tasks.current(tx, tx.array(job.id), position)


def _task_with_id(tx: Transaction, task_id: int) -> Job | None:
    if task_id > tx.cluster.last_job:
        return None
    array_id = tx.session.scalar(select(func.max(Array.job_id)).where(Array.job_id < task_id))
    if array_id is None:
        return None
    array = tx.array(array_id)
    position = array.position_of(task_id)
    return tasks.current(tx, array, position) if position < len(array.tasks) else None
