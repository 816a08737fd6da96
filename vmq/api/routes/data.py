"""Datasets and caches."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from fastapi import APIRouter, Query, Request

from vmq.api import bodies
from vmq.api.bodies import DeclaredSize, InStore
from vmq.api.calls import ByUser
from vmq.control.catalog import caches, datasets
from vmq.model.views.data import CacheView, DatasetOptions, DatasetView

router = APIRouter(tags=["data"])


@dataclass(frozen=True)
class NoArguments:
    __pydantic_config__: ClassVar = {"extra": "forbid"}


@router.get("/datasets")
def list_datasets(call: ByUser) -> list[DatasetView]:
    with call.read() as tx:
        return datasets.list_datasets(tx, call.caller)


@router.post("/datasets/{dataset}/check", status_code=204)
def check_dataset(call: ByUser, dataset: str, options: DatasetOptions) -> None:
    """Give the refusal that an upload would get, if it is known before any of it is sent."""
    with call.read() as tx:
        datasets.check_new(tx, call.caller, dataset, options)


@router.put("/datasets/{dataset}", status_code=201)
async def upload_dataset(
    call: ByUser,
    dataset: str,
    size_bytes: DeclaredSize,
    staged: InStore,
    request: Request,
    project: Annotated[str | None, Query()] = None,
    shared: bool = False,
) -> DatasetView:
    """The body is a plain tar of what the folder holds."""
    options = DatasetOptions(project=project, shared=shared, size_bytes=size_bytes)
    plane, files = call.server.plane, call.server.files
    receiver = datasets.add(plane, files, call.caller, dataset, options)
    return await bodies.receive(request, call.staged(staged, receiver), converts=True)


@router.delete("/datasets/{dataset}", status_code=204)
def remove_dataset(call: ByUser, dataset: str, _: NoArguments | None = None) -> None:
    with call.write() as tx:
        datasets.remove(tx, call.caller, dataset)


@router.get("/caches")
def list_caches(call: ByUser) -> list[CacheView]:
    with call.read() as tx:
        return caches.list_caches(tx, call.caller)


@router.delete("/caches/{cache}", status_code=204)
def remove_cache(call: ByUser, cache: str, _: NoArguments | None = None) -> None:
    with call.write() as tx:
        caches.remove(tx, call.caller, cache)
