"""Submits several jobs that may await each other: all of them, or none."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from vmq.control.core.access import Caller, find_project, namespace
from vmq.control.core.loading import jobs_by_id
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import submit
from vmq.model.errors import Invalid, Refused, TooLarge, VmqError
from vmq.model.jobs import ANY_ZONE, JobSpec, Quota
from vmq.model.names import Ref
from vmq.model.workflows import MAX_BOOKINGS, MAX_DEPENDENCIES, MAX_VMS, Workflow
from vmq.store.tables import Job


def submit_workflow(
    tx: Transaction, caller: Caller, workflow: Workflow, key: str | None
) -> list[Job]:
    """Return the jobs in the workflow's order."""
    specs, submitted = workflow.jobs, {}
    _check_size(specs, tx.settings.limits.vms_per_job)
    for place in _in_order(tx, caller, specs):
        spec = specs[place]
        try:
            if not stays_here(spec):
                raise Refused("steps and arrays run only in this cluster, so leave out --zone")
            submitted[place] = submit.submit(tx, caller, spec, key and f"{key}/{place}").id
        except VmqError as error:
            if len(specs) == 1:
                raise
            step = spec.name or place + 1
            raise type(error)(f"step {step}: {error}; no step was submitted") from None
    jobs = jobs_by_id(tx.session, submitted.values())  # a later step may have moved a slot
    return [jobs[submitted[place]] for place in range(len(specs))]


def stays_here(spec: JobSpec) -> bool:
    return not spec.via and spec.zone in (None, ANY_ZONE)


def _check_size(specs: Sequence[JobSpec], vms_per_job: int) -> None:
    """A workflow is one transaction, during which nobody else can write."""
    dependencies = sum(len(spec.dependencies) + len(spec.inputs) for spec in specs)
    for what, count, limit in (
        ("VMs", sum(spec.count for spec in specs), max(MAX_VMS, vms_per_job)),
        ("dependencies and inputs", dependencies, MAX_DEPENDENCIES),
        ("steps that book room or cannot be preempted", sum(map(_books, specs)), MAX_BOOKINGS),
    ):
        if count > limit and len(specs) > 1:
            raise TooLarge(
                f"a workflow may have at most {limit:,} {what}, not {count:,}; submit it in parts, "
                "or make an array of steps that are alike"
            )


def _books(spec: JobSpec) -> bool:
    """Such a job is checked against the whole timeline."""
    is_promised = spec.at or spec.now or spec.deadline or spec.quota is Quota.PRIVATE
    return bool(is_promised) or not spec.preemptible


def _in_order(tx: Transaction, caller: Caller, specs: Sequence[JobSpec]) -> list[int]:
    """Each step comes after those that it names, so that their names then mean them."""
    projects = [tx.once(find_project, caller, spec.project).name for spec in specs]

    def key(project: str, user: str | None, name: str) -> Ref:
        return Ref(project, namespace(tx, project, user or caller.name), name)

    places = {key(projects[n], s.user, s.name): n for n, s in enumerate(specs) if s.name}

    def place_of(ref: Ref, project: str, user: str | None) -> int | None:
        array, _, index = ref.name.rpartition(".")
        owners = (ref.owner,) if ref.owner else (user, caller.name)
        names = (ref.name, array) if index.isdigit() else (ref.name,)
        keys = (key(ref.project or project, owner, name) for owner in owners for name in names)
        return next((places[each] for each in keys if each in places), None)

    steps = TopologicalSorter[int](dict.fromkeys(range(len(specs)), ()))
    for place, (spec, project) in enumerate(zip(specs, projects, strict=True)):
        refs = [*(ref for _, ref in spec.dependencies), *spec.input_jobs]
        awaited = (place_of(Ref.parse(ref), project, spec.user) for ref in refs)
        steps.add(place, *(other for other in awaited if other is not None))
    try:
        return list(steps.static_order())
    except CycleError as error:
        cycle = " awaits ".join(str(specs[place].name) for place in reversed(error.args[1]))
        raise Invalid(f"the steps form a cycle: {cycle}") from None
