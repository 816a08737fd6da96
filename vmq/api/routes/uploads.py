"""Uploads that go straight to the store. Each ends with the request whose body it replaces."""

from typing import Annotated

from fastapi import APIRouter, Path

from vmq.api.calls import ByHost, ByUser, Id
from vmq.api.routes.data import NoArguments
from vmq.control.files import staging
from vmq.control.hosts import transfers
from vmq.messaging.transfers import (
    FILE_UPLOADS_PATH,
    HOST_PART_PATH,
    HOST_UPLOAD_PATH,
    PlannedFile,
    PlannedUpload,
    SignedRequest,
    UploadInParts,
)

router = APIRouter(tags=["uploads"])

_Upload = Annotated[str, Path(pattern="^[0-9a-f]{32}$")]


@router.post("/v1/uploads")
def begin_upload(call: ByUser, plan: PlannedUpload) -> UploadInParts | None:
    """The answer is null if the file is to be sent as a request's body."""
    return staging.begin_for_user(call.server.plane, call.caller, plan)


@router.post("/v1/uploads/{upload}/parts/{number}")
def sign_part(
    call: ByUser, upload: _Upload, number: Id, _: NoArguments | None = None
) -> SignedRequest:
    """PUT the part to this URL, with these headers and without the token. The first is number 1."""
    return staging.sign_part(call.server.plane, staging.user(call.caller.name), upload, number)


@router.delete("/v1/uploads/{upload}", status_code=204)
def cancel_upload(call: ByUser, upload: _Upload, _: NoArguments | None = None) -> None:
    staging.cancel(call.server.plane, staging.user(call.caller.name), upload)


@router.post(FILE_UPLOADS_PATH)
def begin_hosts_upload(
    call: ByHost, operation: Id, name: str, plan: PlannedFile
) -> UploadInParts | None:
    return transfers.begin_upload(call.server.plane, call.host, operation, name, plan.size_bytes)


@router.post(HOST_PART_PATH)
def sign_hosts_part(
    call: ByHost, upload: _Upload, number: Id, _: NoArguments | None = None
) -> SignedRequest:
    return staging.sign_part(call.server.plane, staging.host(call.host), upload, number)


@router.delete(HOST_UPLOAD_PATH, status_code=204)
def cancel_hosts_upload(call: ByHost, upload: _Upload, _: NoArguments | None = None) -> None:
    staging.cancel(call.server.plane, staging.host(call.host), upload)
