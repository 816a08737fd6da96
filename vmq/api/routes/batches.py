"""Requests about many jobs at once."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import TypeAdapter, ValidationError

from vmq.api import bodies
from vmq.api.calls import ByUser
from vmq.api.long_answers import each_encoded, json_answer
from vmq.api.routes.jobs import IdempotencyKey, VerbName
from vmq.control.jobs import member_jobs, selection, views, workflows
from vmq.model.jobs import JobSpec
from vmq.model.selectors import Selector
from vmq.model.views.jobs import JobView, Ticket
from vmq.model.views.selections import Matches, MemberJobs, SelectionTicket
from vmq.model.views.summaries import JobStatus
from vmq.model.workflows import Workflow
from vmq.store.receivers import gather

router = APIRouter(tags=["jobs"])

_WORKFLOW = TypeAdapter(Workflow)
_WORKFLOW_SCHEMA = {
    "type": "object",
    "required": ["jobs"],
    "additionalProperties": False,
    "properties": {"jobs": {"type": "array", "items": {"$ref": "#/components/schemas/JobSpec"}}},
}
_WORKFLOW_BODY = {"required": True, "content": {"application/json": {"schema": _WORKFLOW_SCHEMA}}}


async def _large_body(call: ByUser, request: Request) -> bytes:
    """FastAPI would read the body before it has checked the token."""
    settings = call.server.plane.settings
    return await bodies.receive(request, gather(settings.data_dir), settings.limits.workflow_mib)


@router.post("/workflows", status_code=201, openapi_extra={"requestBody": _WORKFLOW_BODY})
def submit_workflow(
    call: ByUser,
    body: Annotated[bytes, Depends(_large_body)],
    idempotency_key: IdempotencyKey = None,
) -> list[JobView]:
    """Submit all of these jobs or none. The body may be large enough for an array's entries."""
    workflow = _parse_workflow(body)
    with call.write() as tx:
        jobs = workflows.submit_workflow(tx, call.caller, workflow, idempotency_key)
        return [views.job_view(tx, job) for job in jobs]


@router.post("/member-jobs", status_code=201)
def submit_for_each_member(
    call: ByUser, spec: JobSpec, idempotency_key: IdempotencyKey = None
) -> MemberJobs:
    """Submit this job for every member of its project who does not have it yet."""
    return member_jobs.submit_for_each(call.server.plane, call.caller, spec, idempotency_key)


@router.post("/selection/{verb}", status_code=202, response_model=SelectionTicket)
def act_on_selection(
    call: ByUser, verb: VerbName, selector: Selector, brief: bool = False
) -> Response:
    """A job that refuses is reported and skipped.

    With `brief`, the answer has `jobs` in place of `tickets`, with only what says how each stands.
    """
    done = call.server.gateway.act_on_selection(call.caller, selector, verb, brief=brief)
    if brief:
        jobs = [each.job if isinstance(each, Ticket) else each for each in done.tickets]
        statuses = msgspec.convert(jobs, list[JobStatus], from_attributes=True)
        return json_answer({"jobs": statuses, "refusals": done.refusals}, 202)
    return json_answer({"tickets": each_encoded(done.tickets), "refusals": done.refusals}, 202)


@router.post("/selection/{verb}/count")
def count_selection(call: ByUser, verb: VerbName, selector: Selector) -> Matches:
    """How many jobs the verb would be asked of. Nothing changes."""
    with call.read() as tx:
        return selection.count(tx, call.caller, selector, verb)


def _parse_workflow(body: bytes) -> Workflow:
    try:
        return _WORKFLOW.validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        raise RequestValidationError([{**first, "loc": ("body", *first["loc"])}]) from None
