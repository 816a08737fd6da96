"""The control plane's end of Redis: it publishes orders, and manages the hosts' users."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from celery import Celery
from redis import Redis, ResponseError

from vmq.control.core.broker import HostUser, UserChanges
from vmq.control.runtime import redis_acl
from vmq.messaging.backlog import backlog
from vmq.messaging.calls import TaskCall, discard_call, order_call, resync_call
from vmq.messaging.orders import Discard, Order, Resync
from vmq.messaging.publisher import publish, redis_of
from vmq.messaging.queues import (
    CONTROL_QUEUE,
    PLACE_TASK,
    REPORTS_QUEUE,
)
from vmq.model.errors import Refused


class CeleryBroker:
    def __init__(self, app: Celery, url: str, *, confines_hosts: bool) -> None:
        self._app = app
        self._url = url
        self._confines_hosts = confines_hosts

    def send(self, order: Order, key: str) -> None:
        publish(self._app, order_call(order, key))

    def request_resync(self, host: str, call: Resync, key: str) -> None:
        publish(self._app, resync_call(host, call, key))

    def request_discard(self, host: str, discard: Discard, key: str) -> None:
        publish(self._app, discard_call(host, discard, key))

    def wake_placement(self) -> None:
        publish(self._app, TaskCall(PLACE_TASK, CONTROL_QUEUE))

    def backlog(self) -> int:
        return backlog(self._app, CONTROL_QUEUE)

    def unread_reports(self) -> int:
        with redis_of(self._app) as redis:
            return redis.llen(REPORTS_QUEUE)

    def host_user_names(self) -> set[str]:
        with self._managing_users() as redis:
            return redis_acl.user_names(redis)

    def host_users(self) -> dict[str, HostUser]:
        with self._managing_users() as redis:
            return redis_acl.read_users(redis)

    def check_can_change_users(self) -> None:
        with self._managing_users() as redis:
            redis_acl.check_can_change_users(redis)

    def change_users(self, changes: UserChanges) -> None:
        with self._managing_users() as redis:
            redis_acl.change_users(redis, changes)

    def url_for(self, host: str, password: str) -> str:
        if not self._confines_hosts:
            return self._url
        url = urlsplit(self._url)
        address = url.netloc.rpartition("@")[2]
        user = redis_acl.USER_PREFIX + host
        return url._replace(netloc=f"{user}:{password}@{address}").geturl()

    @contextmanager
    def _managing_users(self) -> Iterator[Redis]:
        with redis_of(self._app) as redis:
            try:
                yield redis
            except ResponseError as error:
                raise Refused(
                    f"Redis will not confine hosts ({error}); that needs Redis 7 and a user that "
                    "may run ACL, or else confine_hosts = false in the settings"
                ) from None
