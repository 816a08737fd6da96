"""Celery as every vmq process uses it: a transport whose messages may be lost or doubled."""

import socket
from urllib.parse import urlsplit

from celery import Celery

from vmq.messaging import sentinel
from vmq.messaging.celery_internals.logs import filter_logs
from vmq.messaging.celery_internals.services import use_own_consumer
from vmq.messaging.celery_internals.transport import follow_sentinels, use_own_transport

_SOCKET_TIMEOUT_S = 5
_KEEPALIVES = {
    socket.TCP_KEEPIDLE: 3,
    socket.TCP_KEEPINTVL: 1,
    socket.TCP_KEEPCNT: 3,
    socket.TCP_USER_TIMEOUT: 6000,
}
"""A connection that only listens, or lies in a pool, ends 6 s after its server has vanished."""


def make_celery(broker_url: str) -> Celery:
    app = Celery("vmq", broker=_verified(broker_url), set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        task_serializer="json",
        task_ignore_result=True,
        result_backend_thread_safe=True,  # or each new thread spends 15 ms looking for a backend
        result_expires=None,  # or beat would ask each night for results to be cleared
        # Unfinished work is sent again from SQL. Celery's own redelivery takes minutes, repeats
        # long tasks, and crashes a worker if Redis restarts under one.
        task_acks_late=False,
        worker_prefetch_multiplier=1,
        # These two matter only to late acknowledgement. Setting them avoids Celery's warnings.
        worker_cancel_long_running_tasks_on_connection_loss=True,
        worker_enable_prefetch_count_reduction=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,  # a Redis that is full or read-only may recover too
        broker_transport_options={
            "socket_timeout": _SOCKET_TIMEOUT_S,
            "socket_connect_timeout": _SOCKET_TIMEOUT_S,
            "socket_keepalive": True,
            "socket_keepalive_options": _KEEPALIVES,
        },
        # Remote control would let anyone with access to the broker stop or redirect a worker.
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
    )
    use_own_transport(app)
    use_own_consumer(app)
    filter_logs()
    if urlsplit(broker_url).scheme in sentinel.SCHEMES:
        follow_sentinels(app, sentinel.SentinelUrl.parse(broker_url))
    return app


def make_publisher(broker_url: str) -> Celery:
    """Publishing must fail at once when Redis is away. Only a consumer waits for it."""
    app = make_celery(broker_url)
    app.conf.broker_transport_options |= {"max_retries": 0}
    app.conf.task_publish_retry_policy = {"max_retries": 1, "interval_start": 0}
    return app


def _verified(broker_url: str) -> str:
    """Unless it is told otherwise, kombu would accept any certificate."""
    url = urlsplit(broker_url)
    if url.scheme != "rediss" or "ssl_cert_reqs=" in url.query:
        return broker_url
    return url._replace(query=f"{url.query}&ssl_cert_reqs=required".lstrip("&")).geturl()
