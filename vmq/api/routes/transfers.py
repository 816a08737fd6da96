"""What hosts fetch and store, with their own tokens."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import FileResponse, RedirectResponse, StreamingResponse

from vmq.api import bodies
from vmq.api.bodies import DeclaredSize, InStore
from vmq.api.calls import ByHost, Id
from vmq.control.core.plane import ControlPlane
from vmq.control.files import staging
from vmq.control.files.checks import MARKER
from vmq.control.hosts import transfers
from vmq.control.jobs import commands
from vmq.messaging.orders import SentFile
from vmq.messaging.transfers import FILE_PATH, IMAGE_PATH, OUTPUT_PATH, STORE_PATH, Chunk
from vmq.model.errors import Invalid, NotFound
from vmq.model.units import MIB

router = APIRouter(tags=["for hosts"])

_BYTES = "application/octet-stream"


class _LargeFile(FileResponse):
    chunk_size = MIB
    media_type = _BYTES


async def _chunks(_: ByHost, request: Request) -> list[Chunk]:
    try:
        return msgspec.json.decode(await request.body(), type=list[Chunk])
    except msgspec.DecodeError as error:
        raise Invalid(f"the body is not a list of chunks: {error}") from None


def _download(plane: ControlPlane, key: str, *, direct: bool) -> Response:
    if (size_bytes := plane.store.size(key)) is None:
        raise NotFound(f"the file {key} is missing from the store; see `vmq doctor`")
    if path := plane.store.path(key):
        return _LargeFile(path)
    if direct and (signer := staging.signer_of(plane)):
        return RedirectResponse(signer.sign_get(key), headers={"Cache-Control": "no-store"})
    headers = {"Content-Length": str(size_bytes)}
    return StreamingResponse(plane.store.read(key), headers=headers, media_type=_BYTES)


@router.get(IMAGE_PATH)
def get_image(call: ByHost, sha256: str, direct: bool = False) -> Response:
    with call.server.plane.read() as tx:
        key = transfers.key_of_image(tx, call.host, sha256)
    return _download(call.server.plane, key, direct=direct)


@router.get(FILE_PATH)
def get_file(call: ByHost, operation: Id, name: str, direct: bool = False) -> Response:
    with call.server.plane.read() as tx:
        key = transfers.key_of_file(tx, call.host, operation, name)
    return _download(call.server.plane, key, direct=direct)


@router.get(STORE_PATH)
def get_marker(call: ByHost, direct: bool = False) -> Response:
    return _download(call.server.plane, MARKER, direct=direct)


@router.put(FILE_PATH)
async def put_file(
    call: ByHost, operation: Id, name: str, size: DeclaredSize, staged: InStore, request: Request
) -> SentFile:
    plane, files, sender = call.server.plane, call.server.files, staging.host(call.host)
    receiver = transfers.store_file(plane, files, call.host, operation, name, size, staged)
    return await bodies.receive(request, staging.instead_of_body(plane, sender, staged, receiver))


@router.post(OUTPUT_PATH)
def post_output(call: ByHost, chunks: Annotated[list[Chunk], Depends(_chunks)]) -> list[int]:
    plane, output = call.server.plane, call.server.output
    with plane.read() as tx:
        transfers.check_output(tx, call.host, chunks)
        writers = commands.jobs_that_wrote(tx, chunks)
    lengths = output.add_all(chunks)
    call.server.waiters.notify(writers)
    call.server.output_hints.send({(chunk.vm, chunk.stream) for chunk in chunks}, writers)
    commands.note_status(plane, output, chunks)
    return lengths
