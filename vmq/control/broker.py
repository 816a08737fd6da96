"""The control plane's end of Redis: chains out, and each host's access rules."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from celery import Celery, chain
from redis import ResponseError

from vmq.messaging.backlog import backlog
from vmq.messaging.complaints import reaching_broker
from vmq.messaging.envelopes import seal
from vmq.messaging.orders import CHAINS, Order, RollCall
from vmq.messaging.queues import (
    CONTROL_QUEUE,
    PLACE_TASK,
    REPORTS_QUEUE,
    ROLL_CALL_TASK,
    host_queue,
    step_task,
)
from vmq.model.errors import Refused

_USER_PREFIX = "vmq-host."
_ONE_RETRY: Any = {"max_retries": 1, "interval_start": 0}
"""Enough to replace a connection that has died. After that, the state table takes over."""


def _rules(host: str, digest: str) -> list[str]:
    """A host may use its own queue, add to the reports, and publish task events for Flower."""
    own = host_queue(host)
    return [
        *("reset", "on", f"#{digest}", "+ping", "+select", "+multi", "+exec"),
        *("+publish", "&/*.celeryev/*"),
        f"(+brpop +rpop +lpush +llen +exists ~{own})",
        f"(+lpush +llen ~{REPORTS_QUEUE})",
        # Apart from the queues: SADD would turn an empty one into a set, which nobody can pop.
        f"(+sadd +smembers {_bindings(own)} {_bindings(REPORTS_QUEUE)})",
    ]


def _bindings(queue: str) -> str:
    return f"~_kombu.binding.{queue} ~_kombu.binding_permanent.{queue}"


class CeleryBroker:
    def __init__(self, app: Celery, url: str, *, confines_hosts: bool) -> None:
        self._app = app
        self._url = url
        self._confines_hosts = confines_hosts

    def send(self, order: Order, key: str) -> None:
        message = seal(order.host, key, order)
        options = {"queue": host_queue(order.host), "argsrepr": str(order), "ignore_result": True}
        steps = [
            self._app.signature(step_task(step), (message,), immutable=True, **options)
            for step in CHAINS[order.action]
        ]
        with reaching_broker():
            chain(*steps, app=self._app).apply_async(retry_policy=_ONE_RETRY)

    def call_roll(self, host: str, call: RollCall, key: str) -> None:
        with reaching_broker():
            self._app.send_task(
                ROLL_CALL_TASK,
                (seal(host, key, call),),
                queue=host_queue(host),
                argsrepr=str(call),
                ignore_result=True,
                retry_policy=_ONE_RETRY,
            )

    def wake_placement(self) -> None:
        with reaching_broker():
            self._app.send_task(
                PLACE_TASK, queue=CONTROL_QUEUE, ignore_result=True, retry_policy=_ONE_RETRY
            )

    def backlog(self) -> int:
        return backlog(self._app, CONTROL_QUEUE)

    def admit(self, hosts: Mapping[str, str]) -> None:
        for host, digest in hosts.items():
            self.expel(host)  # a new password alone would not end the old one's connections
            self._acl("SETUSER", _USER_PREFIX + host, *_rules(host, digest))

    def expel(self, host: str) -> None:
        self._acl("DELUSER", _USER_PREFIX + host)

    def admitted(self) -> set[str]:
        users = (user.decode() for user in self._acl("USERS") or ())
        return {user.removeprefix(_USER_PREFIX) for user in users if user.startswith(_USER_PREFIX)}

    def url_for(self, host: str, password: str) -> str:
        if not self._confines_hosts:
            return self._url
        url = urlsplit(self._url)
        address = url.netloc.rpartition("@")[2]
        return url._replace(netloc=f"{_USER_PREFIX}{host}:{password}@{address}").geturl()

    def _acl(self, *words: str) -> Any:
        if not self._confines_hosts:
            return None
        pool: Any = self._app.pool
        with reaching_broker(), pool.acquire(block=True) as connection:
            try:
                return connection.default_channel.client.execute_command("ACL", *words)
            except ResponseError as error:
                raise Refused(
                    f"Redis will not confine hosts ({error}); that needs Redis 7 and a user that "
                    "may run ACL, or else confine_hosts = false in the settings"
                ) from None
