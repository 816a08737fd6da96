"""Sends a file: straight to the cluster's store if that is offered, and otherwise to the API."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from functools import partial
from typing import TypeVar

from vmq.client.connection import Connection, path
from vmq.client.retry import Unconfirmed
from vmq.messaging.transfers import MIN_DIRECT_BYTES, PlannedUpload, SignedRequest, UploadInParts
from vmq.model.errors import NotFound, Refused, VmqError

_T = TypeVar("_T")


def upload(
    api: Connection,
    plan: PlannedUpload,
    blocks: Iterable[bytes],
    answer: type[_T],
    method: str,
    target: str,
    query: Mapping[str, object],
) -> _T:
    """The last four arguments are the request whose body the blocks are."""
    request = partial(api.call, answer, method, target, no_timeout=True)
    if (begun := _begin(api, plan)) is None:
        return request(query=query, upload=blocks)

    from vmq.messaging.signed_urls import StoreClient  # which would slow every command's start

    def sign_part(number: int) -> SignedRequest:
        return api.post(SignedRequest, path("uploads", begun.id, "parts", number))

    try:
        with closing(StoreClient(api.endpoint.ca_file, use_proxies=api.uses_proxies)) as store:
            sent = store.send(
                blocks, plan.size_bytes, begun.part_bytes, sign_part, api.retrier.read
            )
        staged = {**query, "upload": begun.id, "upload_sha256": sent}
        return _finish(api, partial(request, query=staged))
    except BaseException:
        with suppress(VmqError):  # which frees its room in the quota now
            api.delete(path("uploads", begun.id))
        raise


def _finish(api: Connection, request: Callable[[], _T]) -> _T:
    lost: list[Unconfirmed] = []

    def ask() -> _T:
        try:
            return request()
        except Unconfirmed as failure:
            lost.append(failure)
            raise

    try:
        return api.retrier.read(ask)
    except (NotFound, Refused):  # an earlier request may have ended the upload, or taken its name
        if lost:
            raise lost[-1] from None
        raise


def _begin(api: Connection, plan: PlannedUpload) -> UploadInParts | None:
    if plan.size_bytes >= MIN_DIRECT_BYTES:
        with suppress(NotFound):  # from an older server; any other, the upload gets too
            begin = partial(api.post, UploadInParts | None, path("uploads"), plan)  # type: ignore[arg-type]
            begun: UploadInParts | None = api.retrier.read(begin)
            return begun
    return None
