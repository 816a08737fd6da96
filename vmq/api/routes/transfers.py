"""What hosts fetch and store, with their own tokens."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, Request
from fastapi.responses import FileResponse

from vmq.api import bodies
from vmq.api.bodies import DeclaredSize
from vmq.api.calls import ByHost, Id
from vmq.control.hosts import transfers
from vmq.control.jobs import commands
from vmq.messaging.orders import SentFile
from vmq.messaging.transfers import FILE_PATH, IMAGE_PATH, OUTPUT_PATH, Chunk
from vmq.model.errors import Invalid
from vmq.model.units import MIB

router = APIRouter(tags=["for hosts"])


class _LargeFile(FileResponse):
    chunk_size = MIB
    media_type = "application/octet-stream"


async def _chunks(_: ByHost, request: Request) -> list[Chunk]:
    try:
        return msgspec.json.decode(await request.body(), type=list[Chunk])
    except msgspec.DecodeError as error:
        raise Invalid(f"the body is not a list of chunks: {error}") from None


@router.get(IMAGE_PATH)
def get_image(call: ByHost, sha256: str) -> _LargeFile:
    with call.server.plane.read() as tx:
        return _LargeFile(transfers.image_path(tx, call.server.files, call.host, sha256))


@router.get(FILE_PATH)
def get_file(call: ByHost, operation: Id, name: str) -> _LargeFile:
    with call.server.plane.read() as tx:
        return _LargeFile(transfers.file_path(tx, call.server.files, call.host, operation, name))


@router.put(FILE_PATH)
async def put_file(
    call: ByHost, operation: Id, name: str, size: DeclaredSize, request: Request
) -> SentFile:
    plane, files = call.server.plane, call.server.files
    receiver = transfers.store_file(plane, files, call.host, operation, name, size)
    return await bodies.receive(request, receiver)


@router.post(OUTPUT_PATH)
def post_output(call: ByHost, chunks: Annotated[list[Chunk], Depends(_chunks)]) -> list[int]:
    plane, output = call.server.plane, call.server.output
    with plane.read() as tx:
        lengths = transfers.store_output(tx, output, call.host, chunks)
        writers = commands.jobs_that_wrote(tx, chunks)
    call.server.waiters.notify(writers)
    commands.note_status(plane, output, chunks)
    return lengths
