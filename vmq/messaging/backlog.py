"""Asks the broker how long a queue is, which also shows that it answers."""

from typing import Any

from celery import Celery

from vmq.messaging.outages import reaching_broker


def backlog(app: Celery, queue: str) -> int:
    """On a connection of its own, so that the answer says nothing about a stale one."""
    connection: Any = app.connection_for_read()
    with reaching_broker(), connection:
        connection.ensure_connection(max_retries=0)
        return int(connection.default_channel.client.llen(queue))
