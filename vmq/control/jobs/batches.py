"""What a submission needs for arrays, retries and dependencies."""

from collections.abc import Sequence

from sqlalchemy import select

from vmq.control.core.access import Caller, namespace
from vmq.control.core.loading import NOT_ENDED
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import lookup
from vmq.control.lifecycle import dependencies
from vmq.control.placement.admission import max_reserved_hours
from vmq.model.dependencies import Condition
from vmq.model.errors import Invalid, Refused, TooLarge, concerning
from vmq.model.indices import check_size
from vmq.model.jobs import JobSpec, Quota
from vmq.model.names import Ref
from vmq.store.tables import Dependency, Job, Project

_MAX_ENTRY_LENGTH = 16_000


def check(asked: JobSpec, project: Project, caller: Caller, owner: str) -> None:
    if asked.is_array:
        _check_array(asked)
    elif asked.throttle is not None or asked.after_each:
        option = "--after-each" if asked.after_each else "--throttle"
        raise Invalid(f"{option} is for arrays; give --array or --each-line too")
    if (asked.keep or asked.install) and (asked.is_array or asked.retries):
        raise Invalid("an array or a job with --retries cannot --keep its disk; use --fetch")
    if asked.is_array or asked.retries or asked.dependencies or asked.inputs:
        _check_needs_no_booking(asked, project, caller, owner)


def count_array(tx: Transaction, user: str, spec: JobSpec) -> None:
    """Refuse one too many. Each pass reads the arrays that wait, with a byte for each task."""
    sizes, limits = tx.once(_sizes_of_open_arrays, user), tx.settings.limits
    for what, count, limit in (
        ("arrays", len(sizes) + 1, limits.arrays_per_user),
        ("tasks in arrays", sum(sizes) + len(spec.indices), limits.tasks_per_user),
    ):
        if count > limit:
            raise TooLarge(
                f"user {user} would have {count:,} {what} that have not ended, and the limit is "
                f"{limit:,}; wait for an array to end"
            )
    sizes.append(len(spec.indices))  # for the next in this transaction


def _sizes_of_open_arrays(tx: Transaction, user: str) -> list[int]:
    query = select(Job.spec).where(Job.user == user, NOT_ENDED, Job.is_array)
    return [len(spec.indices) for (spec,) in tx.query(query)]


def find_dependencies(tx: Transaction, caller: Caller, job: Job) -> Sequence[Dependency]:
    def find(ref: str) -> Job:
        with concerning("after"):
            return lookup.find_for(tx, caller, job.project, job.user, ref)

    awaited = [(condition, find(ref)) for condition, ref in job.spec.dependencies]
    named = {other.id for _, other in awaited}
    for source in map(find, job.spec.input_jobs):
        if named.isdisjoint((source.id, source.array_id)):
            awaited.append((Condition.SUCCESS, source))
    found = {}
    for condition, other in awaited:
        if condition is Condition.EACH:
            _check_counterparts(job, other)
        name = _name_for_owner(tx, caller, job, other)
        found[condition, other.id] = dependencies.new(tx, condition, other, name)
    return list(found.values())


def _name_for_owner(tx: Transaction, caller: Caller, job: Job, other: Job) -> str:
    """If a manager has linked two users' jobs, the owner may have no right to the other's name."""
    if other.user != job.user and caller.name != job.user:
        return str(other.id)
    project = None if other.project == job.project else other.project
    owner = None if other.user == job.user else namespace(tx, other.project, other.user) or None
    return str(Ref(project, owner, other.name))


def _check_array(spec: JobSpec) -> None:
    if spec.command is None:
        raise Invalid("an array needs a command; for identical VMs, use --count")
    if spec.array is not None and spec.entries:
        raise Invalid("an array has either --array or --each-line, not both")
    if spec.array is not None:
        with concerning("array"):
            spec.indices.check_distinct()
    check_size(len(spec.entries))
    for index, entry in enumerate(spec.entries):
        if len(entry) > _MAX_ENTRY_LENGTH:
            raise TooLarge(f"the entry of task {index} has over {_MAX_ENTRY_LENGTH:,} characters")
        if "\0" in entry:
            raise Invalid(f"the entry of task {index} holds a null character")


def _check_needs_no_booking(spec: JobSpec, project: Project, caller: Caller, owner: str) -> None:
    """Nobody knows when such a job will want room, or how often."""
    users_hours = max_reserved_hours(caller, project, owner)
    is_rationed = (project.terms.max_reserved_cpu_hours, users_hours) != (None, None)
    options = {
        "--at": spec.at,
        "--now": spec.now,
        "--deadline": spec.deadline,
        "--reservation": spec.reservation,
        "--quota private": spec.quota is Quota.PRIVATE,
        "--no-preempt": is_rationed and not spec.preemptible,
    }
    if option := next((name for name, is_given in options.items() if is_given), None):
        kind = "an array" if spec.is_array else "--retries" if spec.retries else "a dependency"
        raise Refused(f"{option} books room in advance, so it cannot go with {kind}")


def _check_counterparts(job: Job, other: Job) -> None:
    if not other.is_array:
        raise Refused(f"job {other.name} is not an array, so await it with --after")
    if not job.spec.indices.is_same_as(other.spec.indices):
        raise Refused(
            f"--after-each needs the indices that {other.name} has, which are "
            f"{(other.spec.array or '')[:80]}"
        )
