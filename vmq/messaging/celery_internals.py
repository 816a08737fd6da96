"""Everything in vmq that relies on Celery's or kombu's internals.

`tests/integration/messaging/test_celery_contract.py` has a test for each assumption made here.
Run it before raising the caps on celery and kombu in pyproject.toml.
"""

import logging
import uuid
import warnings
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import msgspec
from celery import Celery, beat
from celery.exceptions import SecurityWarning, TaskPredicate
from celery.worker import consumer
from celery.worker.state import maybe_shutdown
from kombu.transport import TRANSPORT_ALIASES
from kombu.transport import redis as redis_transport
from redis import Redis, ResponseError
from redis.sentinel import (
    SentinelConnectionPool,
    SentinelManagedConnection,
    SentinelManagedSSLConnection,
)

from vmq.messaging.calls import ChainQueue, TaskCall
from vmq.messaging.log_throttle import once_a_minute
from vmq.messaging.outages import BROKER_ERRORS, log_outage, reaching_broker
from vmq.messaging.queues import REPORTS_QUEUE, REPORTS_TASK
from vmq.messaging.sentinel import MasterFinder, SentinelUrl
from vmq.model.errors import Unreachable

_log = once_a_minute(logging.getLogger(__name__))

_RECONNECT_EACH_SECOND = {"interval_start": 1, "interval_step": 0}
_MAY_CONSUME = "vmq_may_consume"
_EVENTS_EVERY_S, _MAX_UNSENT_EVENTS = 0.5, 500


def customize(app: Celery) -> None:
    """Give the app vmq's transport and consumer, and filter the libraries' logs."""
    TRANSPORT_ALIASES.update(dict.fromkeys(("redis", "rediss"), f"{__name__}:_Transport"))
    app.conf.worker_consumer = f"{__name__}:_Consumer"
    app.conf.broker_transport_options |= {
        **_RECONNECT_EACH_SECOND,
        "ack_emulation": False,
        "priority_steps": [0],  # one Redis key for each queue, which an ACL can name
    }
    _filter_logs()


# Queues, as kombu keeps them in Redis


@contextmanager
def pooled_redis(app: Celery) -> Iterator[Redis]:
    pool: Any = app.pool
    with pool.acquire(block=True) as connection:
        redis = connection.default_channel.client
        try:
            yield redis
        except ResponseError:
            # A master that is demoted or cut off refuses writes. A new connection may do better.
            redis.connection_pool.disconnect()
            raise


@contextmanager
def dedicated_redis(app: Celery) -> Iterator[Redis]:
    """A new connection, which is tried only once."""
    connection: Any = app.connection_for_read()
    with connection:
        connection.ensure_connection(max_retries=0)
        yield connection.default_channel.client


def binding_keys(queue: str) -> tuple[str, ...]:
    """The sets that kombu writes when it declares a queue. The queue is the list of its name."""
    return f"_kombu.binding.{queue}", f"_kombu.binding_permanent.{queue}"


def enqueue(redis: Redis, call: TaskCall) -> None:
    redis.lpush(call.queue, _encode(call))


def _encode(call: TaskCall, parent_id: str | None = None, root_id: str | None = None) -> bytes:
    """Version 2 of Celery's protocol, in kombu's envelope, for a fifth of Celery's own CPU time."""
    task_id = str(uuid.uuid4())
    body = msgspec.json.encode([call.arguments, {}, {"chain": _chain(call, call.then)}])
    return msgspec.json.encode(
        {
            "body": b64encode(body).decode(),
            "content-type": "application/json",
            "content-encoding": "utf-8",
            "headers": {
                "task": call.task,
                "id": task_id,
                "root_id": root_id or task_id,
                "parent_id": parent_id,
                "argsrepr": call.shown,
                "kwargsrepr": "{}",
            },
            "properties": {
                "body_encoding": "base64",
                "delivery_tag": task_id,
                "delivery_info": {"exchange": "", "routing_key": call.queue},
            },
        }
    )


def _chain(call: TaskCall, tasks: Sequence[str]) -> list[dict[str, Any]] | None:
    """Celery keeps a chain as signatures, with the next one last."""
    options = {"queue": call.queue, "argsrepr": call.shown}
    link = {"args": call.arguments, "kwargs": {}, "options": options, "immutable": True}
    return [{"task": task, **link} for task in reversed(tasks)] or None


# Validation of what hosts write to the reports queue


class _Headers(msgspec.Struct):
    task: str


class _Message(msgspec.Struct):
    body: bytes
    headers: _Headers
    content_type: Literal["application/json"] = msgspec.field(name="content-type")


_Body = tuple[tuple[str], dict[str, None], dict[str, None]]
"""One argument, no keyword arguments, and no callbacks, chain or chord."""


def _sealed_reports(raw: bytes) -> str | None:
    try:
        message = msgspec.json.decode(raw, type=_Message)
        (sealed,), _, _ = msgspec.json.decode(message.body, type=_Body)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    return sealed if message.headers.task == REPORTS_TASK else None


def _validate_reports(popped: Sequence[bytes] | None, **_: object) -> Sequence[bytes] | None:
    """Take only the sealed argument from a host, and build a new message around it.

    Celery runs any task that a message names, publishes its callbacks to any queue, and dies of one
    that is not JSON. The check is made on Redis's reply, since only that names the true queue.
    """
    if not popped or popped[0] != REPORTS_QUEUE.encode():
        return popped
    queue, raw = popped
    if (sealed := _sealed_reports(raw)) is None:
        _log.warning("dropped a message on the queue %s that is not a plain report", REPORTS_QUEUE)
        return None
    return queue, _encode(TaskCall(REPORTS_TASK, REPORTS_QUEUE, (sealed,)))


class _Channel(redis_transport.Channel):
    def _create_client(self, asynchronous: bool = False) -> Any:
        client = super()._create_client(asynchronous)  # type: ignore[misc]
        client.set_response_callback("BRPOP", _validate_reports)
        return client

    def _brpop_start(self, timeout: float | None = None) -> None:
        """The event loop calls this at each turn in which no BRPOP is under way."""
        connection: Any = self.connection.client
        if connection.transport_options.get(_MAY_CONSUME, lambda: True)():
            super()._brpop_start(timeout)  # type: ignore[misc]


class _Transport(redis_transport.Transport):
    Channel = _Channel


# Sentinel


def follow_sentinels(app: Celery, url: SentinelUrl) -> None:
    """kombu's own transport would skip the validation, and ask a dead Sentinel again and again."""
    TRANSPORT_ALIASES["sentinel"] = f"{__name__}:_SentinelTransport"
    app.conf.update(broker_url=url.first_only, broker_use_ssl=dict(url.tls))
    app.conf.broker_transport_options |= {
        "master_finder": MasterFinder(url),
        # Flower reads these two, for its page of queues.
        "master_name": url.master_name,
        "sentinel_kwargs": url.sentinel_options,
    }


class _SentinelChannel(_Channel):
    connection_class = SentinelManagedConnection
    connection_class_ssl = SentinelManagedSSLConnection

    def _get_pool(self: Any, asynchronous: bool = False) -> Any:
        parameters = self._connparams(asynchronous=asynchronous)
        del parameters["host"], parameters["port"]
        self.keyprefix_fanout = self.keyprefix_fanout.format(db=parameters["db"])
        finder = self.connection.client.transport_options["master_finder"]
        pool: Any = SentinelConnectionPool
        return pool(finder.url.master_name, finder, **parameters)


class _SentinelTransport(redis_transport.Transport):
    Channel = _SentinelChannel


# Chains


class ChainFailed(Exception):
    """What Flower shows in place of a task's own error, which may name a job or its files."""


def register_chain_task(
    app: Celery,
    name: str,
    queue: str,
    handle: Callable[[TaskCall, ChainQueue], None],
    throws: tuple[type[Exception], ...] = (),
) -> None:
    """Register a task of one argument, whose chain goes on only as `handle` directs.

    `throws` are the errors that `handle` has logged by the time it raises them.
    """

    @app.task(
        name=name, bind=True, shared=False, lazy=False, max_retries=None, throws=(ChainFailed,)
    )
    def run(task: Any, argument: str) -> None:
        request = task.request
        links, request.chain = request.chain or (), None
        then = [link["task"] for link in reversed(links)]
        call = TaskCall(name, queue, (argument,), vars(request).get("argsrepr", ""), then)
        try:
            handle(call, _CeleryChainQueue(app, task))
        except TaskPredicate:
            raise  # how Celery ends a task that is to be retried
        except Exception as error:  # noqa: BLE001 - it is logged, and replaced
            if not isinstance(error, throws):
                _log.exception("%s failed for %s", name, call.shown)
            raise ChainFailed("see `vmq events` for the job, or the worker's log") from None


class _CeleryChainQueue:
    def __init__(self, app: Celery, task: Any) -> None:
        self._app = app
        self._task = task

    def push_front(self, call: TaskCall) -> None:
        request = self._task.request
        with reaching_broker(), pooled_redis(self._app) as redis:
            redis.rpush(call.queue, _encode(call, request.id, request.root_id))

    def push_back(self, call: TaskCall) -> None:
        """Celery sends what `request.chain` holds when the task returns."""
        self._task.request.chain = _chain(call, (call.task, *call.then))

    def retry(self, call: TaskCall) -> None:
        self._task.request.chain = _chain(call, call.then)
        raise self._task.retry(countdown=0, queue=call.queue, argsrepr=call.shown)


# Workers and beat


def consume_only_while(app: Celery, is_able: Callable[[], bool]) -> None:
    """Have the app's worker leave its messages in Redis, for another worker or for later."""
    app.conf.broker_transport_options |= {_MAY_CONSUME: is_able}


def run_worker(app: Celery, name: str, queues: Sequence[str], threads: int, log_level: str) -> None:
    """Run the registered tasks until SIGTERM or SIGINT, which Celery handles."""
    # Celery warns against running as root because of pickle, and vmq accepts only JSON.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    # Without a level, Celery would raise the root logger's to WARNING.
    _start(app, app.Worker, name, queues, threads, quiet=True, loglevel=log_level.upper())


def run_embedded_worker(
    app: Celery, name: str, queues: Sequence[str], threads: int, *, events: bool = True
) -> None:
    """Run the registered tasks for ever, in any thread. Signals are left to the caller."""
    app.set_default()  # the pool's threads look for their tasks there
    _start(app, app.WorkController, name, queues, threads, task_events=events)


def _start(
    app: Celery, kind: Any, name: str, queues: Sequence[str], threads: int, **options: object
) -> None:
    for builtin in [task for task in app.tasks if task.startswith("celery.")]:
        app.tasks.unregister(builtin)  # some of them run or publish whatever they are given
    usual = {"task_events": True, "without_mingle": True, "without_gossip": True}
    kind(
        hostname=name,
        queues=list(queues),
        pool_cls="threads",
        concurrency=threads,
        **usual | options,
    ).start()


class _Consumer(consumer.Consumer):
    event_dispatcher: Any

    def ensure_connected(self, conn: Any) -> Any:
        """Celery's own pauses grow to half a minute, and it logs three lines for each."""
        return conn.ensure_connection(
            lambda error, _: log_outage(error), callback=maybe_shutdown, **_RECONNECT_EACH_SECOND
        )

    def register_with_event_loop(self, hub: Any) -> None:
        super().register_with_event_loop(hub)
        self.event_dispatcher.buffer_limit = _MAX_UNSENT_EVENTS
        hub.call_repeatedly(_EVENTS_EVERY_S, self._send_events)

    def on_send_event_buffered(self) -> None:  # type: ignore[override]
        """Celery would send Flower each event at once, and hold up the next step meanwhile."""

    def _send_events(self) -> None:
        if self.event_dispatcher:
            self.event_dispatcher.flush()


def run_beat(app: Celery, is_own_turn: Callable[[str], bool] = lambda _: True) -> None:
    """Send what `app.conf.beat_schedule` lists, skipping whatever falls due in an outage."""
    app.conf.vmq_is_own_turn = is_own_turn
    beat.Service(app, scheduler_cls=_Scheduler).start()


class _Scheduler(beat.Scheduler):
    producer: Any = None  # Celery's own would block until the broker is back

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        try:
            with reaching_broker():
                if self.app.conf.vmq_is_own_turn(entry.task):
                    self.app.send_task(entry.task, entry.args, **entry.options)
        except Unreachable as error:
            _log.warning("%s; trying again", error)


# Logs

_CONSUMER_LOG = "celery.worker.consumer.consumer"
_LOGS_OF_OUTAGES = (
    _CONSUMER_LOG,
    "celery.app.trace",
    "celery.bootsteps",
    "celery.worker.request",
    "kombu.asynchronous.hub",
)
"""These write a traceback for each task and timer that finds the broker away."""
_LOGS_OF_EACH_TASK = (
    "celery.app.trace",
    "celery.beat",
    "celery.worker.request",
    "celery.worker.strategy",
)
"""These write a line at INFO for each task that is sent, received, finished or expired."""


def _filter_logs() -> None:
    for name in _LOGS_OF_OUTAGES:
        logging.getLogger(name).addFilter(_shorten_outage)
    for name in _LOGS_OF_EACH_TASK:
        logging.getLogger(name).setLevel(logging.WARNING)
    logging.getLogger(_CONSUMER_LOG).addFilter(_hide_body)


def _shorten_outage(record: logging.LogRecord) -> bool:
    error = record.exc_info[1] if record.exc_info else None
    error = getattr(error, "exc", error)  # a task's error comes wrapped with its traceback
    if not isinstance(error, BROKER_ERRORS):
        return True
    log_outage(error)
    return False


def _hide_body(record: logging.LogRecord) -> bool:
    """Celery logs in full a message that it cannot use, and orders hold user data."""
    if "The full contents of the message body" in str(record.msg):
        record.msg, record.args = "dropped a message that is not a valid call of a task", ()
        record.exc_info = None
    return True
