"""The people in a project, for its managers."""

from fastapi import APIRouter, Request

from vmq.api import bodies
from vmq.api.bodies import DeclaredSize
from vmq.api.calls import ByUser
from vmq.api.routes.data import NoArguments
from vmq.control.accounts import members
from vmq.control.core.access import find_project
from vmq.model.views.accounts import Enrolment, MemberChanges, MemberView, RosterView

router = APIRouter(prefix="/projects/{project}", tags=["projects and users"])


@router.get("/members")
def list_members(call: ByUser, project: str) -> list[MemberView]:
    """With the managers and viewers. A member of an isolated project gets only their own row."""
    with call.read() as tx:
        return members.list_members(tx, call.caller, find_project(tx, call.caller, project).name)


@router.post("/members")
def enrol_members(call: ByUser, project: str, wanted: MemberChanges) -> list[Enrolment]:
    """Put all these users in the project or none, and add those who are unknown."""
    with call.write() as tx:
        found = find_project(tx, call.caller, project)
        return members.enrol(tx, call.caller, found.name, wanted.members, wanted.lifetime_s)


@router.delete("/members/{user}", status_code=204)
def remove_member(call: ByUser, project: str, user: str, _: NoArguments | None = None) -> None:
    with call.write() as tx:
        members.remove(tx, call.caller, find_project(tx, call.caller, project).name, user)


@router.post("/roster")
async def read_roster(
    call: ByUser, project: str, size: DeclaredSize, request: Request
) -> RosterView:
    """The body is a file that `vmq user import` would take. Nothing changes."""
    receiver = members.read_roster(call.server.plane, call.caller, project, size)
    return await bodies.receive(request, receiver)
