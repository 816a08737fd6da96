"""Takes a host's request from one of the API's addresses to the next."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http import HTTPStatus
from typing import Any

import httpx2

from vmq.messaging.keepalive import KEEP_ALIVE
from vmq.model.addresses import Addresses

_AWAY = (HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.GATEWAY_TIMEOUT)
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout)
_READ_BEFORE_NEXT = httpx2.Timeout(10.0, connect=2.0)


@contextmanager
def stream(
    client: httpx2.Client, addresses: Addresses, method: str, path: str, **options: Any
) -> Iterator[httpx2.Response]:
    """Like `client.stream`. All that a host asks is safe to repeat, but a stream can be read once.

    What is not repeated here fails as an outage, and its step is run again at the next address.
    """
    is_repeatable = isinstance(options.get("content", b""), bytes)
    urls = addresses.in_turn()
    for url in urls:
        has_next, answer = url != urls[-1], None
        patience: dict[str, Any] = {}
        if has_next and method == "GET":
            patience["timeout"] = _READ_BEFORE_NEXT
        request = client.stream(method, url + path, extensions=KEEP_ALIVE, **patience | options)
        with ExitStack() as stack:
            try:
                answer = stack.enter_context(request)
                if answer.status_code in _AWAY:
                    addresses.note_failure(url)
                    if has_next and is_repeatable:
                        continue
                yield answer
                return
            except httpx2.TransportError as error:
                addresses.note_failure(url)
                may_repeat = answer is None and (is_repeatable or isinstance(error, _NEVER_SENT))
                if not (has_next and may_repeat):
                    raise
