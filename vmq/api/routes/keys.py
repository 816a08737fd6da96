"""The ssh keys in users' profiles."""

from dataclasses import dataclass
from typing import ClassVar

from fastapi import APIRouter

from vmq.api.calls import ByUser, Id
from vmq.api.routes.data import NoArguments
from vmq.control.accounts import keys, users
from vmq.model.views.accounts import KeyChange, KeyView

router = APIRouter(tags=["projects and users"])


@dataclass(frozen=True)
class NewKeys:
    __pydantic_config__: ClassVar = {"extra": "forbid"}

    keys: str
    """The text of a `.pub` or an `authorized_keys` file."""


@router.get("/users/{user}/keys")
def list_keys(call: ByUser, user: str) -> list[KeyView]:
    with call.read() as tx:
        return keys.list_keys(call.caller, users.find(tx, call.caller, user))


@router.post("/users/{user}/keys", status_code=201)
def add_keys(call: ByUser, user: str, new: NewKeys) -> KeyChange:
    """All are added, or none."""
    with call.write() as tx:
        return keys.add(tx, call.caller, users.find(tx, call.caller, user), new.keys)


@router.delete("/users/{user}/keys/{key}")
def remove_key(call: ByUser, user: str, key: Id, _: NoArguments | None = None) -> KeyChange:
    with call.write() as tx:
        return keys.remove(tx, call.caller, users.find(tx, call.caller, user), key)
