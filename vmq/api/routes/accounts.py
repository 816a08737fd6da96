"""Projects, users and tokens."""

from typing import Annotated, Any

from fastapi import APIRouter, Body

from vmq.api.calls import ByAdmin, ByUser, Id
from vmq.control.accounts import projects, tokens, users
from vmq.control.core.access import find_project
from vmq.model.projects import Terms
from vmq.model.units import MAX_SPAN_S
from vmq.model.views.accounts import (
    MAX_USERS_AT_ONCE,
    IssuedToken,
    ProjectView,
    TokenView,
    UserChange,
    UserView,
)

router = APIRouter(tags=["projects and users"])

_Lifetime = Annotated[float | None, Body(embed=True, gt=0, le=MAX_SPAN_S)]


@router.get("/projects")
def list_projects(call: ByUser) -> list[ProjectView]:
    with call.read() as tx:
        return projects.list_projects(tx, call.caller)


@router.post("/projects/{project}", status_code=201)
def add_project(call: ByAdmin, project: str, terms: Terms) -> ProjectView:
    with call.write() as tx:
        return projects.views(tx, [projects.add(tx, project, terms)])[0]


@router.patch("/projects/{project}")
def change_project(call: ByAdmin, project: str, terms: dict[str, Any]) -> ProjectView:
    """Only the terms that are given change."""
    with call.write() as tx:
        found = find_project(tx, call.caller, project)
        projects.change(tx, found, terms)
        return projects.views(tx, [found])[0]


@router.delete("/projects/{project}", status_code=204)
def remove_project(call: ByAdmin, project: str) -> None:
    with call.write() as tx:
        projects.remove(tx, find_project(tx, call.caller, project))


@router.get("/users")
def list_users(call: ByAdmin) -> list[UserView]:
    with call.read() as tx:
        return users.list_users(tx)


@router.post("/users", status_code=201)
def add_users(
    call: ByAdmin,
    wanted: Annotated[list[UserView], Body(alias="users", max_length=MAX_USERS_AT_ONCE)],
    lifetime_s: _Lifetime = None,
) -> list[IssuedToken]:
    """All are added, or none."""
    with call.write() as tx:
        return users.add(tx, wanted, lifetime_s)


@router.patch("/users/{user}")
def change_user(call: ByAdmin, user: str, change: UserChange) -> UserView:
    with call.write() as tx:
        found = users.find(tx, call.caller, user)
        users.change(tx, found, change)
        return users.view(found)


@router.delete("/users/{user}", status_code=204)
def remove_user(call: ByAdmin, user: str) -> None:
    with call.write() as tx:
        users.remove(tx, users.find(tx, call.caller, user))


@router.get("/users/{user}/tokens")
def list_tokens(call: ByUser, user: str) -> list[TokenView]:
    with call.read() as tx:
        return tokens.list_tokens(tx, call.caller, user)


@router.post("/users/{user}/tokens", status_code=201)
def issue_token(call: ByUser, user: str, lifetime_s: _Lifetime = None) -> IssuedToken:
    """Unless an admin asks, it lasts no longer and reaches no further than the caller's."""
    with call.write() as tx:
        return tokens.issue_for(tx, call.caller, user, lifetime_s)


@router.delete("/users/{user}/tokens/{token}", status_code=204)
def revoke_token(call: ByUser, user: str, token: Id) -> None:
    with call.write() as tx:
        tokens.revoke(tx, call.caller, user, token)
