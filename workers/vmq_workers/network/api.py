"""The host's side of the transfers over HTTP."""

import ssl
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar

import httpx2
import msgspec

from vmq.messaging import retry_after
from vmq.messaging.orders import SentFile
from vmq.messaging.signed_urls import StoreClient
from vmq.messaging.transfers import (
    FILE_PATH,
    FILE_UPLOADS_PATH,
    HOST_PART_PATH,
    HOST_UPLOAD_PATH,
    IMAGE_PATH,
    MIN_DIRECT_BYTES,
    OUTPUT_PATH,
    STORE_AWAY_HEADER,
    STORE_PATH,
    TUNNEL_PATH,
    Chunk,
    SignedRequest,
    UploadInParts,
)
from vmq.model.addresses import Addresses
from vmq.model.errors import (
    TOO_LARGE_FOR_PROXY,
    NotFound,
    StoreAway,
    TooLarge,
    Unreachable,
    VmqError,
)
from vmq.settings.loading import BadSettings
from vmq_workers.network import direct, failover, tunnels
from vmq_workers.virt.hypervisor import GuestStream

_T = TypeVar("_T")

_OUTPUT_TIMEOUT = httpx2.Timeout(5.0)
_TRANSFER_TIMEOUT = httpx2.Timeout(60.0, connect=5.0)
_UPLOAD_TIMEOUT = httpx2.Timeout(60.0, connect=5.0, read=600.0)
"""The API answers an upload only when the file is safe in the store."""
_TRY_AGAIN = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
_SLOW_CHECK_BYTES_S = 10_000_000
"""The API reads back all of a file that went straight to the store."""
_REDIRECT = HTTPStatus.TEMPORARY_REDIRECT
_DIRECT = {"direct": "true"}
_MAX_REASON = 300


class HttpApi:
    def __init__(self, url: str, token: str, ca_file: Path | None) -> None:
        if not url.startswith(("http://", "https://")):
            raise BadSettings(f"api_url: {url!r} does not begin with http:// or https://")
        self._addresses = Addresses(url)
        try:
            trust = ssl.create_default_context(cafile=ca_file)
        except OSError as error:
            raise BadSettings(f"ca_file: cannot use {ca_file}: {error.strerror}") from None
        self._url, self._token, self._trust = url, token, trust
        self._paused_until = 0.0
        self._client = httpx2.Client(
            headers={"Authorization": f"Bearer {token}", "Accept-Encoding": "identity"},
            verify=trust,
            timeout=_TRANSFER_TIMEOUT,
            trust_env=False,  # a proxy meant for the internet must not see the token
        )
        self._store = StoreClient(ca_file)

    def close(self) -> None:
        self._client.close()
        self._store.close()

    def get_image(self, sha256: str) -> Iterator[bytes]:
        return self._get(IMAGE_PATH.format(sha256=sha256))

    def get_file(self, operation: int, name: str) -> Iterator[bytes]:
        return self._get(FILE_PATH.format(operation=operation, name=name))

    def put_file(
        self, operation: int, name: str, size_bytes: int, blocks: Iterable[bytes]
    ) -> SentFile:
        path = FILE_PATH.format(operation=operation, name=name)
        if size_bytes >= MIN_DIRECT_BYTES and (upload := self._begin(operation, name, size_bytes)):
            return self._put_directly(path, upload, size_bytes, blocks)
        headers = {"Content-Length": str(size_bytes), "Content-Type": "application/octet-stream"}
        with self._ask(
            "PUT", path, content=blocks, headers=headers, timeout=_UPLOAD_TIMEOUT
        ) as answer:
            return _decode(answer, SentFile)

    def post_output(self, chunks: Sequence[Chunk]) -> list[int]:
        body, headers = msgspec.json.encode(chunks), {"Content-Type": "application/json"}
        with self._ask(
            "POST", OUTPUT_PATH, content=body, headers=headers, timeout=_OUTPUT_TIMEOUT
        ) as answer:
            return _decode(answer, list[int])

    def relay(self, operation: int, stream: GuestStream) -> None:
        path = TUNNEL_PATH.format(operation=operation)
        tunnels.relay(stream, self._addresses, path, self._token, self._trust)

    def try_store(self) -> None:
        b"".join(self._get(STORE_PATH))

    def _get(self, path: str) -> Iterator[bytes]:
        with self._ask("GET", path, params=_DIRECT) as answer:
            if answer.status_code != _REDIRECT:
                yield from answer.iter_raw()
                return
            url = _location(answer)
        yield from direct.download(self._store, url, partial(self._signed_url, path))

    def _signed_url(self, path: str) -> str:
        with self._ask("GET", path, params=_DIRECT) as answer:
            return _location(answer)

    def _begin(self, operation: int, name: str, size_bytes: int) -> UploadInParts | None:
        path = FILE_UPLOADS_PATH.format(operation=operation, name=name)
        with suppress(NotFound), self._ask("POST", path, json={"size_bytes": size_bytes}) as answer:
            return _decode(answer, UploadInParts | None)  # type: ignore[arg-type]
        return None  # an older API has no such route

    def _put_directly(
        self, path: str, upload: UploadInParts, size_bytes: int, blocks: Iterable[bytes]
    ) -> SentFile:
        def sign_part(number: int) -> SignedRequest:
            with self._ask(
                "POST", HOST_PART_PATH.format(upload=upload.id, number=number)
            ) as answer:
                return _decode(answer, SignedRequest)

        def finish(sha256: str) -> SentFile:
            query = {"size_bytes": size_bytes, "upload": upload.id, "upload_sha256": sha256}
            wait = httpx2.Timeout(60.0, connect=5.0, read=600 + size_bytes / _SLOW_CHECK_BYTES_S)
            with self._ask("PUT", path, params=query, timeout=wait) as answer:
                return _decode(answer, SentFile)

        try:
            sent = self._store.send(blocks, size_bytes, upload.part_bytes, sign_part, direct.repeat)
            return direct.repeat(partial(finish, sent))
        except NotFound as error:  # as when the answer that ended it was lost; the step runs again
            raise Unreachable(str(error)) from None
        except Exception:
            with suppress(VmqError), self._ask("DELETE", HOST_UPLOAD_PATH.format(upload=upload.id)):
                pass
            raise

    @contextmanager
    def _ask(self, method: str, path: str, **options: Any) -> Iterator[httpx2.Response]:
        """After a 429 nothing is sent for a while. Every caller tries again, so no thread waits."""
        if time.monotonic() < self._paused_until:
            raise Unreachable(f"the API at {self._url} is busy, and has asked for a pause")
        try:
            with failover.stream(self._client, self._addresses, method, path, **options) as answer:
                is_signed = options.get("params") is _DIRECT and answer.status_code == _REDIRECT
                if not (answer.is_success or is_signed):
                    if answer.status_code == HTTPStatus.TOO_MANY_REQUESTS:
                        self._paused_until = time.monotonic() + retry_after.pause_s(answer.headers)
                    raise _refusal(answer)
                yield answer
        except httpx2.TransportError as error:
            cause = str(error) or type(error).__name__
            if "CERTIFICATE_VERIFY_FAILED" in cause:
                cause += "; name the CA that signed its certificate in the setting ca_file"
            raise Unreachable(f"cannot reach the API at {self._url}: {cause}") from None


def _refusal(answer: httpx2.Response) -> VmqError:
    status, request = answer.status_code, answer.request
    reason = " ".join(answer.read()[:_MAX_REASON].decode(errors="replace").split())
    is_transient = answer.is_server_error or status in _TRY_AGAIN
    kind = Unreachable if is_transient and status != HTTPStatus.INSUFFICIENT_STORAGE else VmqError
    if STORE_AWAY_HEADER in answer.headers:
        kind = StoreAway
    if status == HTTPStatus.NOT_FOUND:
        kind = NotFound
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        kind = TooLarge
        if answer.headers.get("Content-Type") != "application/json":
            reason = TOO_LARGE_FOR_PROXY
    return kind(f"the API answered {request.method} {request.url.path} with {status}: {reason}")


def _location(answer: httpx2.Response) -> str:
    if "Location" not in answer.headers:
        raise Unreachable("the API no longer gives signed URLs")
    answer.read()  # so that the connection can be used again
    return answer.headers["Location"]


def _decode(answer: httpx2.Response, kind: type[_T]) -> _T:
    try:
        return msgspec.json.decode(answer.read(), type=kind)
    except msgspec.DecodeError as error:
        raise VmqError(f"{answer.request.url} does not answer as vmq's API does: {error}") from None
