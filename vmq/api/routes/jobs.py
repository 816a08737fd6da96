"""Jobs and the queue. `job` is an id, a name, or `project:name`."""

from typing import Annotated

from fastapi import APIRouter, Body, Header, Query
from pydantic import AwareDatetime, WithJsonSchema
from starlette.concurrency import run_in_threadpool

from vmq.api.calls import After, ByUser, Id
from vmq.api.long_poll import Timeout, long_poll
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import listing, verbs, views
from vmq.control.jobs.lookup import find_job
from vmq.control.placement import explanations
from vmq.model.commands import STDERR, STDOUT
from vmq.model.jobs import JobSpec
from vmq.model.operations import JobAction
from vmq.model.results import Result
from vmq.model.selectors import Selector
from vmq.model.states import State
from vmq.model.units import MAX_SPAN_S
from vmq.model.views.jobs import Explanation, JobView, OperationView, QueueEntry, Ticket

router = APIRouter(tags=["jobs"])

IdempotencyKey = Annotated[str | None, Header(min_length=1, max_length=200)]
VerbName = Annotated[JobAction, WithJsonSchema({"type": "string", "enum": [*verbs.NAMES]})]
_MAX_PAGE = 10_000


@router.post("/jobs", status_code=201)
async def submit_job(
    call: ByUser,
    spec: JobSpec,
    idempotency_key: IdempotencyKey = None,
) -> JobView:
    """Repeating a request with the same `Idempotency-Key` gives the same job."""
    # Async for speed: FastAPI validates a sync route's response in a second trip to a thread.
    return await run_in_threadpool(call.server.gateway.submit, call.caller, spec, idempotency_key)


@router.post("/dry-run")
def dry_run(call: ByUser, spec: JobSpec) -> Explanation:
    return call.server.gateway.dry_run(call.caller, spec)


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
    name: str | None = None,
    result: Result | None = None,
    since: AwareDatetime | None = None,
    array: str | None = None,
    flat: bool = False,
    latest: bool = False,
) -> list[JobView]:
    """An array is one job. With `array`, list its tasks, of which a page has at most 10,000."""
    selector = Selector(
        array=array,
        name=name,
        user=user or None,
        project=project or None,
        state=state,
        result=result,
        since=since,
    )
    scope = listing.Scope(
        ended=ended, host=host, flat=flat, latest=latest, after=after or 0, limit=limit
    )
    with call.read() as tx:
        return views.job_views(tx, listing.list_jobs(tx, call.caller, selector, scope))


@router.get("/queue")
def show_queue(
    call: ByUser, limit: Annotated[int, Query(ge=1, le=_MAX_PAGE)] = _MAX_PAGE
) -> list[QueueEntry]:
    with call.read() as tx:
        return explanations.queue(tx, call.caller, limit)


@router.get("/jobs/{job}")
def show_job(call: ByUser, job: str) -> JobView:
    with call.job(job) as handle:
        return handle.show()


@router.get("/jobs/{job}/change")
async def await_job(
    call: ByUser,
    job: str,
    revision: int = -1,
    timeout_s: Timeout = 0,
    output_bytes: After = None,
) -> JobView:
    """Answer when the job's revision is no longer the one given, or the time is up.

    With `output_bytes`, also once its first VM's command has written more than that in all.
    """

    def has_changed(tx: Transaction, view: JobView) -> bool:
        if output_bytes is not None and view.vms:
            sizes = (call.server.output.size(view.vms[0].id, each) for each in (STDOUT, STDERR))
            if sum(sizes) > output_bytes:
                return True
        return views.revision_of(tx, view) != revision

    return await long_poll(
        call.server.waiters,
        call.read,
        lambda tx: views.job_views(tx, [find_job(tx, call.caller, job)])[0],
        has_changed,
        timeout_s,
    )


@router.get("/jobs/{job}/why")
def explain_job(call: ByUser, job: str) -> Explanation:
    with call.job(job) as handle:
        return handle.why()


@router.post("/jobs/{job}/extend")
def extend_job(
    call: ByUser, job: str, span_s: Annotated[float, Body(embed=True, ge=1, le=MAX_SPAN_S)]
) -> JobView:
    with call.job(job, write=True) as handle:
        return handle.extend(span_s)


@router.post("/jobs/{job}/priority")
def set_priority(call: ByUser, job: str, priority: Annotated[int, Body(embed=True)]) -> JobView:
    with call.job(job, write=True) as handle:
        return handle.set_priority(priority)


@router.post("/jobs/{job}/{verb}", status_code=202)
def act_on_job(call: ByUser, job: str, verb: VerbName) -> Ticket:
    """A verb takes no arguments, and any body is ignored."""
    with call.job(job, write=True) as handle:
        return handle.act(verb)


@router.get("/operations/{operation}")
async def show_operation(call: ByUser, operation: Id, timeout_s: Timeout = 0) -> OperationView:
    """With a timeout, answer when the operation has ended or the time is up."""
    return await long_poll(
        call.server.waiters,
        lambda: call.server.gateway.operation(call.caller, operation, timeout_s),
        lambda handle: handle.show(),
        lambda handle, _: handle.has_changed(),
        timeout_s,
    )
