"""Submits several jobs that may await each other: all of them, or none."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from vmq.control.core.access import Caller, find_project
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import submit
from vmq.model.errors import Invalid, Refused, VmqError
from vmq.model.jobs import ANY_ZONE, JobSpec
from vmq.model.workflows import Workflow
from vmq.store.tables import Job


def submit_workflow(
    tx: Transaction, caller: Caller, workflow: Workflow, key: str | None
) -> list[Job]:
    """Return the jobs in the workflow's order."""
    specs, submitted = workflow.jobs, {}
    for place in _in_order(tx, caller, specs):
        spec = specs[place]
        try:
            if spec.via or spec.zone not in (None, ANY_ZONE):
                raise Refused("steps and arrays run only in this cluster, so leave out --zone")
            submitted[place] = submit.submit(tx, caller, spec, key and f"{key}/{place}")
        except VmqError as error:
            if len(specs) == 1:
                raise
            step = spec.name or place + 1
            raise type(error)(f"step {step}: {error}; no step was submitted") from None
    return [submitted[place] for place in range(len(specs))]


def _in_order(tx: Transaction, caller: Caller, specs: Sequence[JobSpec]) -> list[int]:
    """Each step comes after those that it names, so that their names then mean them."""
    projects = [tx.once(find_project, caller, spec.project).name for spec in specs]
    places = {f"{projects[n]}:{spec.name}": n for n, spec in enumerate(specs) if spec.name}

    def place_of(ref: str, project: str) -> int | None:
        name = ref if ":" in ref else f"{project}:{ref}"
        array, _, index = name.rpartition(".")
        return places.get(name, places.get(array) if index.isdigit() else None)

    steps = TopologicalSorter[int](dict.fromkeys(range(len(specs)), ()))
    for place, (spec, project) in enumerate(zip(specs, projects, strict=True)):
        refs = [*(ref for _, ref in spec.dependencies), *spec.input_jobs]
        awaited = (place_of(ref, project) for ref in refs)
        steps.add(place, *(other for other in awaited if other is not None))
    try:
        return list(steps.static_order())
    except CycleError as error:
        cycle = " awaits ".join(str(specs[place].name) for place in reversed(error.args[1]))
        raise Invalid(f"the steps form a cycle: {cycle}") from None
