"""Images and networks."""

from typing import Annotated

from fastapi import APIRouter, Body, Depends, Request

from vmq.api import bodies
from vmq.api.bodies import DeclaredSize, InStore
from vmq.api.calls import ByAdmin, ByUser
from vmq.control.catalog import folders, images, networks, uploads
from vmq.model.views.cluster import ImageOptions, ImageView, NetworkView
from vmq.model.views.data import FolderDigest, PlannedImage
from vmq.store.receivers import feed

router = APIRouter(tags=["images and networks"])

_Options = Annotated[ImageOptions, Depends()]


@router.get("/images")
def list_images(call: ByUser) -> list[ImageView]:
    with call.read() as tx:
        return images.list_images(tx, call.caller)


@router.post("/images/{image}/check", status_code=204)
def check_image(call: ByUser, image: str, planned: PlannedImage) -> None:
    """Give the refusal that an upload would get, if it is known before any of it is sent."""
    options = ImageOptions(project=planned.project)
    with call.read() as tx:
        uploads.check_new(tx, call.caller, image, options, planned.size_bytes)


@router.put("/images/{image}", status_code=201)
async def upload_image(
    call: ByUser,
    image: str,
    options: _Options,
    size: DeclaredSize,
    staged: InStore,
    request: Request,
) -> ImageView:
    """The body is a raw, qcow2, VMDK, VHDX or VDI file: plain, or in xz, gzip or zstd."""
    plane, files = call.server.plane, call.server.files
    receiver = uploads.add_image(plane, files, call.caller, image, options, size)
    return await bodies.receive(request, call.staged(staged, receiver), converts=True)


@router.post("/images/{image}/fetch", status_code=201, dependencies=[bodies.Converts])
def fetch_image(
    call: ByAdmin, image: str, options: _Options, url: Annotated[str, Body(embed=True)]
) -> ImageView:
    plane, files = call.server.plane, call.server.files
    return feed(uploads.add_image(plane, files, call.caller, image, options), uploads.download(url))


@router.post("/images/{image}/share")
def share_image(
    call: ByUser, image: str, shared: Annotated[bool, Body(embed=True)] = True
) -> ImageView:
    with call.write() as tx:
        found = images.find_to_change(tx, call.caller, image)
        images.share(tx, found, shared=shared)
        return images.view(found)


@router.delete("/images/{image}", status_code=204)
def remove_image(call: ByUser, image: str) -> None:
    with call.write() as tx:
        images.remove(tx, images.find_to_change(tx, call.caller, image))


@router.post("/folders", status_code=201)
async def upload_folder(
    call: ByUser, size: DeclaredSize, staged: InStore, request: Request, project: str | None = None
) -> str:
    """The body is a tar of a folder named `work`. The answer is the id for a command's `folder`."""
    plane, files = call.server.plane, call.server.files
    receiver = folders.store(plane, files, call.caller, project, size)
    return await bodies.receive(request, call.staged(staged, receiver))


@router.post("/folders/reuse")
def reuse_folder(call: ByUser, digest: FolderDigest) -> str | None:
    """The id of this tar, if the caller has sent it lately. It is then good for another day."""
    return folders.reuse(call.server.plane, call.caller, digest)


@router.get("/networks")
def list_networks(call: ByUser) -> list[NetworkView]:
    with call.read() as tx:
        return networks.list_networks(tx, call.caller)


@router.post("/networks", status_code=201)
def add_network(call: ByAdmin, network: NetworkView) -> NetworkView:
    with call.write() as tx:
        return networks.view(networks.add(tx, network))


@router.patch("/networks/{network}")
def allow_network(
    call: ByAdmin,
    network: str,
    projects: Annotated[tuple[str, ...] | None, Body(embed=True)] = None,
) -> NetworkView:
    with call.write() as tx:
        found = networks.find(tx, network)
        networks.allow(tx, found, projects)
        return networks.view(found)


@router.delete("/networks/{network}", status_code=204)
def remove_network(call: ByAdmin, network: str) -> None:
    with call.write() as tx:
        networks.remove(tx, networks.find(tx, network))
