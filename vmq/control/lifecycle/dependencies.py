"""Keeps each dependency up to date with the job that it awaits."""

from collections.abc import Sequence

from sqlalchemy import select

from vmq.control.core.transaction import Transaction
from vmq.model.dependencies import Condition
from vmq.model.results import Result, describe
from vmq.store.tables import Dependency, Job

_TO = {Condition.SUCCESS: "succeed", Condition.ANY: "end", Condition.FAILURE: "fail"}


def new(tx: Transaction, condition: Condition, awaited: Job, name: str) -> Dependency:
    """One that is not yet stored. A task is awaited through its array, as it may have no row."""
    dependency = Dependency(
        condition=condition, awaited_id=awaited.id, awaited_name=name, result=awaited.result
    )
    if awaited.array_id is not None:
        dependency.awaited_id = awaited.array_id
        dependency.position = tx.array(awaited.array_id).position_of(awaited.id)
    return dependency


def add(tx: Transaction, job: Job, dependencies: Sequence[Dependency]) -> None:
    for each in dependencies:
        job.has_dependencies = tx.session.get_one(Job, each.awaited_id).is_awaited = True
        each.job = job
        tx.session.add(each)


def of(tx: Transaction, job: Job) -> Sequence[Dependency]:
    """They are fixed when the job is submitted, so a transaction reads them once."""
    return tx.once(_read, job) if job.has_dependencies else ()


def note_result(tx: Transaction, awaited: Job) -> None:
    """The job's result has changed, or that of one of its tasks."""
    if not awaited.is_awaited:
        return
    dependencies = select(Dependency).filter_by(awaited_id=awaited.id).order_by("id")
    for each in tx.session.scalars(dependencies).all():
        result = each.result if each.is_met else _result_now(tx, each, awaited)
        if result is not each.result or each.condition is Condition.EACH:
            each.result = result
            tx.changed_jobs.add(each.job)


def wait_reason(dependencies: Sequence[Dependency]) -> str | None:
    """Name a dependency that has failed, if there is one, since waiting will not mend it."""
    unmet = [d for d in dependencies if not d.is_met and d.condition is not Condition.EACH]
    if not unmet:
        return None
    first = next((each for each in unmet if each.result), unmet[0])
    name, others = first.awaited_name, len(unmet) - 1
    waits = f"it waits for job {name} to {_TO[first.condition]}"
    if first.result is None:
        return f"{waits}, and for {others} more" if others else waits
    if first.result is Result.SUCCEEDED:
        return f"{waits}, but that succeeded; it will never start, so destroy it"
    return f"{waits}, but that {describe(first.result)}; `vmq retry {name}` may still release it"


def _read(tx: Transaction, job: Job) -> Sequence[Dependency]:
    return tx.session.scalars(select(Dependency).filter_by(job_id=job.id).order_by("id")).all()


def _result_now(tx: Transaction, dependency: Dependency, awaited: Job) -> Result | None:
    if dependency.position is None:
        return awaited.result
    return tx.array(awaited.id).tasks.result_at(dependency.position)
