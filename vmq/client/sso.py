"""Signing in without a token, by a code that a person approves in a browser."""

import time
from collections.abc import Callable
from contextlib import closing

from vmq.client.connection import TIMEOUT_S, Connection, path
from vmq.client.discovery import Endpoint
from vmq.client.retry import Retrier
from vmq.model.errors import NotFound, Refused, Unreachable
from vmq.model.views.accounts import IssuedToken
from vmq.model.views.sso import DeviceAnswer, DeviceCode

_SLOW_DOWN_S = 5
_MIN_INTERVAL_S = 1


def sign_in(
    url: str, show: Callable[[DeviceCode], None], *, ca_file: str | None = None
) -> IssuedToken:
    """Call `show` with what the person must do, wait until they have, and return their session."""
    retrier = Retrier(0, lambda _: None)
    with closing(Connection(Endpoint(url, "", ca_file), TIMEOUT_S, retrier)) as api:
        try:
            code = api.post(DeviceCode, path("sso", "device"))
        except NotFound:
            raise Refused(f"{url} has no single sign-on; ask an admin for a token") from None
        show(code)
        return _wait_for_approval(api, code)


def _wait_for_approval(api: Connection, code: DeviceCode) -> IssuedToken:
    """An outage of the cluster or the provider is waited out for as long as the code lasts."""
    deadline = time.monotonic() + code.expires_in_s
    interval_s = max(code.interval_s, _MIN_INTERVAL_S)
    body = {"device_code": code.device_code}
    while True:
        time.sleep(interval_s)
        is_last_try = time.monotonic() >= deadline
        try:
            answer = api.post(DeviceAnswer, path("sso", "device", "token"), body)
        except Unreachable:
            if is_last_try:
                raise
            continue
        if answer.session:
            return answer.session
        if is_last_try:
            raise Refused("the code expired before the sign-in was approved; start again")
        if answer.slow_down:
            interval_s += _SLOW_DOWN_S
