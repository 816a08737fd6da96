"""The control plane's end of Redis: chains out, and each host's access rules."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from celery import Celery
from redis import ResponseError

from vmq.messaging.backlog import backlog
from vmq.messaging.calls import TaskCall, order_call, resync_call
from vmq.messaging.celery_internals import binding_keys
from vmq.messaging.orders import Order, Resync
from vmq.messaging.publisher import publish, redis_of
from vmq.messaging.queues import (
    CONTROL_QUEUE,
    PLACE_TASK,
    REPORTS_QUEUE,
    host_queue,
)
from vmq.model.errors import Refused

_USER_PREFIX = "vmq-host."


def _rules(host: str, digest: str) -> list[str]:
    """A host may use its own queue, add to the reports, and publish task events for Flower."""
    own = host_queue(host)
    return [
        *("reset", "on", f"#{digest}", "+ping", "+select", "+multi", "+exec"),
        *("+publish", "&/*.celeryev/*"),
        f"(+brpop +rpop +lpush +rpush +llen +exists ~{own})",
        f"(+lpush +llen ~{REPORTS_QUEUE})",
        # Apart from the queues: SADD would turn an empty one into a set, which nobody can pop.
        f"(+sadd +smembers {_bindings(own)} {_bindings(REPORTS_QUEUE)})",
    ]


def _bindings(queue: str) -> str:
    return " ".join(f"~{key}" for key in binding_keys(queue))


class CeleryBroker:
    def __init__(self, app: Celery, url: str, *, confines_hosts: bool) -> None:
        self._app = app
        self._url = url
        self._confines_hosts = confines_hosts

    def send(self, order: Order, key: str) -> None:
        publish(self._app, order_call(order, key))

    def request_resync(self, host: str, call: Resync, key: str) -> None:
        publish(self._app, resync_call(host, call, key))

    def wake_placement(self) -> None:
        publish(self._app, TaskCall(PLACE_TASK, CONTROL_QUEUE))

    def backlog(self) -> int:
        return backlog(self._app, CONTROL_QUEUE)

    def unread_reports(self) -> int:
        with redis_of(self._app) as redis:
            return redis.llen(REPORTS_QUEUE)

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
        with redis_of(self._app) as redis:
            try:
                return redis.execute_command("ACL", *words)  # type: ignore[no-untyped-call]
            except ResponseError as error:
                raise Refused(
                    f"Redis will not confine hosts ({error}); that needs Redis 7 and a user that "
                    "may run ACL, or else confine_hosts = false in the settings"
                ) from None
