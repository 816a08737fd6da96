"""Runs a worker or beat inside one of vmq's processes."""

import logging
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from celery import Celery, beat
from celery.exceptions import SecurityWarning
from celery.worker import consumer
from celery.worker.state import maybe_shutdown

from vmq.messaging.celery_internals.transport import RECONNECT_EACH_SECOND
from vmq.messaging.log_throttle import once_a_minute
from vmq.messaging.outages import log_outage, reaching_broker
from vmq.model.errors import Unreachable

_log = once_a_minute(logging.getLogger(__name__))

_EVENTS_EVERY_S, _MAX_UNSENT_EVENTS = 0.5, 500


def use_own_consumer(app: Celery) -> None:
    app.conf.worker_consumer = f"{__name__}:_Consumer"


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
            lambda error, _: log_outage(error), callback=maybe_shutdown, **RECONNECT_EACH_SECOND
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
