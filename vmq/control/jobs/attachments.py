"""Finds what a new job names with --dataset, --input and --cache, among what the caller sees."""

from vmq.control.catalog import datasets
from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import lookup
from vmq.model.data import DataKind, DataRequest
from vmq.model.errors import Refused
from vmq.model.jobs import JobSpec
from vmq.model.vms import Attachment, InputSource


def find_all(
    tx: Transaction, caller: Caller, project: str, user: str, spec: JobSpec
) -> tuple[Attachment, ...] | None:
    """In the order in which a guest takes them: a mount may lie in a folder that is unpacked."""

    def asked(kind: DataKind) -> list[DataRequest]:
        return [request for request in requests if request.kind is kind]

    if not (requests := spec.data):
        return None
    found = [Attachment(DataKind.CACHE, each.ref, each.path) for each in asked(DataKind.CACHE)]
    found += _inputs(tx, caller, project, user, spec, asked(DataKind.INPUT))
    for request in asked(DataKind.DATASET):
        dataset = datasets.find_for(tx, caller, project, request.ref)
        found.append(Attachment(DataKind.DATASET, dataset.name, request.path, dataset.ref))
    return tuple(found)


def _inputs(
    tx: Transaction,
    caller: Caller,
    project: str,
    user: str,
    spec: JobSpec,
    requests: list[DataRequest],
) -> list[Attachment]:
    """All share one disk, but for those of which each task gets only its counterpart's files."""
    counterparts = {lookup.find_for(tx, caller, project, user, ref).id for ref in spec.after_each}
    reader = None if user == caller.name else caller.name
    sources: dict[bool, list[InputSource]] = {False: [], True: []}
    for request in requests:
        job = lookup.find_for(tx, caller, project, user, request.ref)
        if job.zone is not None:
            raise Refused(f"job {job.name} is in zone {job.zone}, so it cannot be an --input")
        if not (job.spec.command and job.spec.command.results):
            raise Refused(f"job {job.name} was not given --fetch, so it has no files for --input")
        sources[job.id in counterparts].append(InputSource(job.id, request.path, reader))
    return [
        Attachment(DataKind.INPUT, "", "/", sources=tuple(some), is_per_task=is_per_task)
        for is_per_task, some in sources.items()
        if some
    ]
