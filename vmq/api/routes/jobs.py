"""Jobs and the queue. `job` is an id, a name, or `project:name`."""

from typing import Annotated

from fastapi import APIRouter, Body, Header, Query
from starlette.concurrency import run_in_threadpool

from vmq.api.calls import After, ByUser, Id
from vmq.api.polling import Timeout, poll
from vmq.control.core.access import find_job
from vmq.control.jobs import verbs, views
from vmq.control.placement import explanations
from vmq.federation import relay_jobs, submitting
from vmq.model.jobs import JobSpec
from vmq.model.operations import Verb
from vmq.model.states import State
from vmq.model.units import MAX_SPAN_S
from vmq.model.views.jobs import Explanation, JobView, OperationView, QueueEntry, Ticket

router = APIRouter(tags=["jobs"])

_MAX_PAGE = 10_000


@router.post("/jobs", status_code=201)
async def submit_job(
    call: ByUser,
    spec: JobSpec,
    idempotency_key: Annotated[str | None, Header(min_length=1, max_length=200)] = None,
) -> JobView:
    """Repeating a request with the same `Idempotency-Key` gives the same job."""
    # For a plain function, FastAPI would go to a thread once more, to check the answer.
    return await run_in_threadpool(call.server.intake.submit, call.caller, spec, idempotency_key)


@router.post("/dry-run")
def dry_run(call: ByUser, spec: JobSpec) -> Explanation:
    return submitting.dry_run(call.server.plane, call.caller, spec)


@router.get("/jobs")
def list_jobs(
    call: ByUser,
    ended: bool = False,
    project: str | None = None,
    user: str | None = None,
    state: State | None = None,
    host: str | None = None,
    after: After = None,
    limit: Annotated[int | None, Query(ge=1, le=2**31)] = None,
) -> list[JobView]:
    which = views.JobFilter(ended=ended, project=project, user=user, state=state, host=host)
    with call.read() as tx:
        return views.list_jobs(tx, call.caller, which, after or 0, limit)


@router.get("/queue")
def show_queue(
    call: ByUser, limit: Annotated[int, Query(ge=1, le=_MAX_PAGE)] = _MAX_PAGE
) -> list[QueueEntry]:
    with call.read() as tx:
        return explanations.queue(tx, call.caller, limit)


@router.get("/jobs/{job}")
def show_job(call: ByUser, job: str) -> JobView:
    if remote := call.job_in_zone(job):
        return relay_jobs.show(remote)
    with call.read() as tx:
        return views.current_view(tx, call.caller, find_job(tx, call.caller, job))


@router.get("/jobs/{job}/change")
async def await_job(call: ByUser, job: str, revision: int = -1, timeout_s: Timeout = 0) -> JobView:
    """Answer when the job's revision is no longer the one given, or the time is up."""
    return await poll(
        call,
        lambda tx: views.job_view(tx, find_job(tx, call.caller, job)),
        lambda tx, view: views.revision_of(tx, view.id) != revision,
        timeout_s,
    )


@router.get("/jobs/{job}/why")
def explain_job(call: ByUser, job: str) -> Explanation:
    if remote := call.job_in_zone(job):
        return relay_jobs.why(remote)
    with call.read() as tx:
        return explanations.why(tx, call.caller, find_job(tx, call.caller, job))


@router.post("/jobs/{job}/extend")
def extend_job(
    call: ByUser, job: str, span_s: Annotated[float, Body(embed=True, ge=1, le=MAX_SPAN_S)]
) -> JobView:
    if remote := call.job_in_zone(job):
        return relay_jobs.extend(remote, span_s)
    with call.write() as tx:
        found = find_job(tx, call.caller, job)
        verbs.extend(tx, call.caller, found, span_s)
        return views.job_view(tx, found)


@router.post("/jobs/{job}/priority")
def set_priority(call: ByUser, job: str, priority: Annotated[int, Body(embed=True)]) -> JobView:
    if remote := call.job_in_zone(job):
        return relay_jobs.set_priority(remote, priority)
    with call.write() as tx:
        found = find_job(tx, call.caller, job)
        verbs.set_priority(tx, call.caller, found, priority)
        return views.job_view(tx, found)


@router.post("/jobs/{job}/{verb}", status_code=202)
def act_on_job(call: ByUser, job: str, verb: Verb) -> Ticket:
    if remote := call.job_in_zone(job):
        return relay_jobs.act(remote, verb)
    with call.write() as tx:
        found = find_job(tx, call.caller, job)
        operations = verbs.act(tx, call.caller, found, verb)
        shown = tuple(views.operation_view(each, call.caller) for each in operations)
        return Ticket(views.job_view(tx, found), shown)


@router.get("/operations/{operation}")
async def show_operation(call: ByUser, operation: Id, timeout_s: Timeout = 0) -> OperationView:
    """With a timeout, answer when the operation has ended or the time is up."""
    asked = (call.server.plane, call.caller, operation, timeout_s)
    if in_zone := await run_in_threadpool(relay_jobs.await_operation, *asked):
        return in_zone
    return await poll(
        call,
        lambda tx: views.operation_view(
            views.find_operation(tx, call.caller, operation), call.caller
        ),
        lambda tx, _: views.has_ended(tx, operation),
        timeout_s,
    )
