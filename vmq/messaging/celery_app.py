"""Celery as every vmq process uses it: a carrier of messages that may be lost or doubled."""

from celery import Celery

_SOCKET_TIMEOUT_S = 5


def make_celery(broker_url: str) -> Celery:
    app = Celery("vmq", broker=broker_url, set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        task_serializer="json",
        task_ignore_result=True,
        # Unfinished work is sent again from SQL. Celery's own redelivery takes minutes, repeats
        # long tasks, and crashes a worker if Redis restarts under one.
        task_acks_late=False,
        worker_prefetch_multiplier=1,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={
            "ack_emulation": False,
            "priority_steps": [0],  # one Redis key a queue, which an ACL can name
            "socket_timeout": _SOCKET_TIMEOUT_S,
            "socket_connect_timeout": _SOCKET_TIMEOUT_S,
        },
        # Remote control would let anyone with access to the broker stop or redirect a worker.
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
    )
    return app
