"""Jobs and the queue. `job` is an id, a name, or `project:name`."""

from itertools import product, starmap
from typing import Annotated

from fastapi import APIRouter, Body, Header, Query, Request, Response
from pydantic import AwareDatetime, WithJsonSchema

from vmq.api.calls import After, ByUser, Id, Server, UsersSecret
from vmq.api.long_answers import each_encoded, json_answer
from vmq.api.long_poll import NoNews, Wait
from vmq.control.jobs import listing, summaries, verbs, views
from vmq.control.jobs.lookup import find_job
from vmq.control.placement import explanations
from vmq.model.commands import STDERR, STDOUT
from vmq.model.jobs import JobSpec
from vmq.model.operations import JobAction, OperationState
from vmq.model.results import Result
from vmq.model.selectors import Selector
from vmq.model.states import State
from vmq.model.units import MAX_SPAN_S
from vmq.model.views.jobs import Explanation, JobView, OperationView, QueueEntry, Ticket

router = APIRouter(tags=["jobs"])

IdempotencyKey = Annotated[str | None, Header(min_length=1, max_length=200)]
VerbName = Annotated[JobAction, WithJsonSchema({"type": "string", "enum": [*verbs.NAMES]})]
_MAX_LIMIT = 2**31


@router.post("/jobs", status_code=201, response_model=JobView)
async def submit_job(
    request: Request,
    secret: UsersSecret,
    spec: JobSpec,
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Repeating a request with the same `Idempotency-Key` gives the same job."""
    server: Server = request.app.state.server
    return json_answer(await server.gateway.submit(secret, spec, idempotency_key), 201)


@router.post("/dry-run")
def dry_run(call: ByUser, spec: JobSpec) -> Explanation:
    return call.server.gateway.dry_run(call.caller, spec)


@router.get("/jobs", response_model=list[JobView])
def list_jobs(
    call: ByUser,
    ended: bool = False,
    project: str | None = None,
    user: str | None = None,
    state: State | None = None,
    host: str | None = None,
    after: After = None,
    limit: Annotated[int | None, Query(ge=1, le=_MAX_LIMIT)] = None,
    name: str | None = None,
    result: Result | None = None,
    since: AwareDatetime | None = None,
    array: str | None = None,
    flat: bool = False,
    latest: bool = False,
    brief: bool = False,
) -> Response:
    """An array is one job. With `array`, list its tasks, of which a page has at most 10,000.

    With `brief`, a job has only the fields that `vmq list` shows, and none that is empty.
    """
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
        if brief:
            return json_answer(summaries.summaries(tx, call.caller, selector, scope))
        jobs = listing.list_jobs(tx, call.caller, selector, scope)
        return json_answer(each_encoded(views.listed_views(tx, jobs)))


@router.get("/queue", response_model=list[QueueEntry])
def show_queue(
    call: ByUser, limit: Annotated[int, Query(ge=1, le=_MAX_LIMIT)] = _MAX_LIMIT
) -> Response:
    with call.read() as tx:
        return json_answer(explanations.queue(tx, call.caller, limit))


@router.get("/jobs/{job}")
def show_job(call: ByUser, job: str) -> JobView:
    with call.job(job) as handle:
        return handle.show()


@router.get("/jobs/{job}/change")
async def await_job(
    call: ByUser, job: str, wait: Wait, revision: int = -1, output_bytes: After = None
) -> JobView:
    """Answer when the job's revision is no longer the one given, or the time is up.

    With `output_bytes`, also once its commands have written more than that in all.
    """

    def look(must_answer: bool) -> JobView | NoNews:
        with call.read() as tx:
            found = find_job(tx, call.caller, job)
            if must_answer or found.revision != revision:
                return views.job_views(tx, [found])[0]
            no_news = NoNews(views.changes_with(found), awaits_output=output_bytes is not None)
            if output_bytes is None:
                return no_news
            streams = list(product([vm.id for vm in found.vms], (STDOUT, STDERR)))
        has_written = sum(starmap(call.server.output.size, streams)) > output_bytes
        return look(True) if has_written else no_news

    return await wait.answer(look)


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
async def show_operation(call: ByUser, operation: Id, wait: Wait) -> OperationView:
    """With a timeout, answer when the operation has ended or the time is up."""

    def look(must_answer: bool) -> OperationView | NoNews:
        with call.server.gateway.operation(call.caller, operation, wait.timeout_s) as handle:
            view = handle.show()
            is_pending = handle.is_local and view.state is OperationState.PENDING
        return NoNews((view.job,)) if is_pending and not must_answer else view

    return await wait.answer(look)
