"""Moves bytes to and from the store by signed URLs, for hosts and clients.

Whoever has such a URL can use it, so none is put in a message or a log.
"""

import hashlib
import logging
import re
import ssl
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from http import HTTPStatus
from pathlib import Path

import httpx2

from vmq.messaging.keepalive import KEEP_ALIVE
from vmq.messaging.transfers import SignedRequest
from vmq.model.errors import Invalid, Unreachable, VmqError

_TIMEOUT = httpx2.Timeout(60.0, connect=5.0)
_CODE = re.compile(rb"<Code>(\w{1,60})</Code>")
_MAX_ERROR_BYTES = 4096
_WORTH_REPEATING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class UrlRefused(VmqError):
    """The URL may have expired on its way."""


def _hide_signatures(record: logging.LogRecord) -> bool:
    """httpx2 logs each URL, in a program that has asked for such lines."""
    if "X-Amz-Signature=" in (message := record.getMessage()):
        record.msg, record.args = re.sub(r"\?\S+", "", message), ()
    return True


logging.getLogger("httpx2").addFilter(_hide_signatures)


class StoreClient:
    """It has no token of vmq's, and follows no redirect."""

    def __init__(self, ca_file: Path | str | None, *, use_proxies: bool = False) -> None:
        """It trusts the system's certificates, and those in `ca_file`."""
        self._ca_file, self._use_proxies = ca_file, use_proxies
        self._opened = ExitStack()

    @cached_property
    def _http(self) -> httpx2.Client:
        """Loading certificates is slow, and most clusters have no bucket."""
        trust = ssl.create_default_context()
        if self._ca_file:
            trust.load_verify_locations(self._ca_file)
        client = httpx2.Client(
            headers={"Accept-Encoding": "identity"},
            verify=trust,
            timeout=_TIMEOUT,
            trust_env=self._use_proxies,
        )
        return self._opened.enter_context(client)

    def close(self) -> None:
        self._opened.close()

    def get(self, url: str, offset: int = 0) -> Iterator[bytes]:
        with self._ask("GET", url, {"Range": f"bytes={offset}-"} if offset else {}) as answer:
            if offset and answer.status_code != HTTPStatus.PARTIAL_CONTENT:
                raise VmqError(f"the store at {_origin(url)} cannot resume a download")
            yield from answer.iter_raw()

    def send(
        self,
        blocks: Iterable[bytes],
        size_bytes: int,
        part_bytes: int,
        sign_part: Callable[[int], SignedRequest],
        repeat: Callable[[Callable[[], None]], None],
    ) -> str:
        """Return the SHA-256. `repeat` is given each part's sending, to ride out an outage."""
        checksum = hashlib.sha256()
        for number, part in enumerate(_parts(blocks, size_bytes, part_bytes), start=1):
            checksum.update(part)
            repeat(partial(self._send_part, partial(sign_part, number), part))
        return checksum.hexdigest()

    def _send_part(self, sign: Callable[[], SignedRequest], part: bytes) -> None:
        try:
            self.put(sign(), part)
        except UrlRefused:
            self.put(sign(), part)

    def put(self, request: SignedRequest, data: bytes) -> None:
        with self._ask("PUT", request.url, request.headers, data) as answer:
            answer.read()

    @contextmanager
    def _ask(
        self, method: str, url: str, headers: dict[str, str], body: bytes | None = None
    ) -> Iterator[httpx2.Response]:
        try:
            with self._http.stream(
                method, url, headers=headers, content=body, extensions=KEEP_ALIVE
            ) as answer:
                if not answer.is_success:
                    raise _refusal(url, answer)
                yield answer
        except httpx2.TransportError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            if "CERTIFICATE_VERIFY_FAILED" in cause:
                raise VmqError(
                    f"the certificate of the store at {_origin(url)} is not trusted; add the CA "
                    "that signed it to the CA file that vmq is given for the cluster"
                ) from None
            raise Unreachable(f"cannot reach the store at {_origin(url)} ({cause})") from None


def _parts(blocks: Iterable[bytes], size_bytes: int, part_bytes: int) -> Iterator[bytes]:
    waiting, total_bytes = bytearray(), 0
    for block in blocks:
        if (total_bytes := total_bytes + len(block)) > size_bytes:
            break
        waiting += block
        while len(waiting) >= part_bytes:
            yield bytes(memoryview(waiting)[:part_bytes])
            del waiting[:part_bytes]
    if total_bytes != size_bytes:
        raise Invalid(f"the file does not have the {size_bytes} bytes that it had; send it again")
    if waiting:
        yield bytes(waiting)


def _refusal(url: str, answer: httpx2.Response) -> VmqError:
    """The rest of the store's answer may quote the signature."""
    status, code = answer.status_code, _CODE.search(answer.read()[:_MAX_ERROR_BYTES])
    text = f"the store at {_origin(url)} answered {status} {code[1].decode() if code else ''}"
    if answer.is_server_error or status in _WORTH_REPEATING:
        return Unreachable(text.strip())
    kind = UrlRefused if status == HTTPStatus.FORBIDDEN else VmqError
    return kind(f"{text.strip()}; an admin can check it with `vmq doctor`")


def _origin(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])
