"""Closing a project."""

from fastapi import APIRouter

from vmq.api.calls import ByUser
from vmq.control.closing import steps
from vmq.model.operations import Verb
from vmq.model.selectors import Selector
from vmq.model.views.closing import ClosingOptions, ClosingView

router = APIRouter(tags=["projects and users"])


@router.get("/projects/{project}/closing")
def preview_closing(call: ByUser, project: str, keep_users: bool = False) -> ClosingView:
    """What would go. Nothing changes."""
    with call.read() as tx:
        return steps.preview(tx, call.caller, project, ClosingOptions(keep_users=keep_users))


@router.post("/projects/{project}/closing")
def advance_closing(call: ByUser, project: str, options: ClosingOptions) -> ClosingView:
    """Remove some of what the project has, and say what is left. Repeat it until `closed`."""
    with call.write() as tx:
        view, in_zones = steps.advance(tx, call.caller, project, options)
    if in_zones:
        jobs = Selector(jobs=tuple(map(str, in_zones)))
        call.server.gateway.act_on_selection(call.caller, jobs, Verb.DESTROY)
    return view
