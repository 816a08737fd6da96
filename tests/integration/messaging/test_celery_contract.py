"""Each assumption that `celery_internals` makes, against the installed Celery and a real Redis."""

import inspect
import json
from base64 import b64decode
from importlib import import_module

import pytest
from celery import Celery, chain
from celery.beat import Scheduler
from celery.worker.consumer import Consumer
from kombu.transport.redis import Channel

from tests.integration.messaging.probe import QUEUE, STEPS, UNABLE
from tests.lab.waiting import wait_for
from vmq.control.runtime.beat import takes_turn
from vmq.messaging.backlog import backlog
from vmq.messaging.calls import TaskCall
from vmq.messaging.celery_app import make_celery
from vmq.messaging.celery_internals import logs, transport
from vmq.messaging.celery_internals.queues import (
    binding_keys,
    dedicated_redis,
    enqueue,
    pooled_redis,
)
from vmq.messaging.outages import reaching_broker
from vmq.messaging.publisher import publish
from vmq.messaging.queues import REPORTS_QUEUE, REPORTS_TASK
from vmq.model.errors import Unreachable

HIDDEN = "dropped a message that is not a valid call of a task"


def chain_call(how):
    return TaskCall(STEPS[0], QUEUE, (how,), "as shown", STEPS[1:])


def whole_chain(how):
    return [f"{step} {how}" for step in STEPS]


def queue_ahead_of_others(worker, call):
    """In one transaction, so that the others are waiting when the call runs."""
    with worker.client.pipeline() as pipeline:
        for each in (call, *[TaskCall("first", QUEUE, ("other",))] * 10):
            enqueue(pipeline, each)
        pipeline.execute()


# Hooks


@pytest.mark.parametrize(
    ("base", "method", "parameters"),
    [
        (Channel, "_create_client", ["asynchronous"]),
        (Channel, "_brpop_start", ["timeout"]),
        (Channel, "_get_pool", ["asynchronous"]),
        (Channel, "_connparams", ["asynchronous"]),
        (Consumer, "ensure_connected", ["conn"]),
        (Consumer, "register_with_event_loop", ["hub"]),
        (Consumer, "on_send_event_buffered", []),
        (Scheduler, "apply_entry", ["entry", "producer"]),
    ],
)
def test_an_overridden_method_still_has_its_parameters(base, method, parameters):
    assert list(inspect.signature(getattr(base, method)).parameters) == ["self", *parameters]


def test_the_dispatcher_of_events_keeps_its_limit_in_an_attribute(lab):
    assert lab.app.events.Dispatcher(enabled=False, buffer_limit=7).buffer_limit == 7


@pytest.mark.parametrize("scheme", ["redis", "rediss"])
def test_an_alias_selects_our_transport(scheme):
    with make_celery(f"{scheme}://127.0.0.1:1/0") as app:  # which never connects
        assert app.connection().get_transport_cls().__module__ == transport.__name__


# Queues


@pytest.mark.parametrize("connect", [pooled_redis, dedicated_redis])
def test_a_channel_exposes_its_redis_client(lab, connect):
    with connect(lab.app) as redis:
        redis.set("key", "value")
    assert lab.client.get("key") == b"value"


def test_a_queue_is_one_list_of_its_name_beside_its_binding_keys(lab):
    for priority in (None, 9):
        lab.app.send_task("first", queue=QUEUE, priority=priority)
    assert backlog(lab.app, QUEUE) == 2
    assert {key.decode() for key in lab.client.scan_iter()} == {QUEUE, *binding_keys(QUEUE)}


def test_an_outage_is_raised_as_an_error_that_we_know(lab):
    lab.kill()
    for attempt in (
        lambda: backlog(lab.app, QUEUE),
        lambda: publish(lab.app, chain_call("end")),
        lambda: lab.app.send_task("first", queue=QUEUE),
    ):
        with pytest.raises(Unreachable, match="cannot reach the broker"), reaching_broker():
            attempt()


def test_a_worker_runs_our_messages_oldest_first(worker):
    for number in range(5):
        publish(worker.app, TaskCall("first", QUEUE, (str(number),)))
    assert worker.drain() == [f"first {number}" for number in range(5)]


# Chains


def test_a_step_that_is_pushed_to_the_front_overtakes_what_waits(worker):
    queue_ahead_of_others(worker, chain_call("front"))
    ran = worker.await_runs(13)
    assert [run for run in ran[:-1] if "front" in run] == whole_chain("front")


def test_celery_sends_the_chain_that_a_task_leaves_in_its_request(worker):
    queue_ahead_of_others(worker, chain_call("back"))
    first, *rest = whole_chain("back")
    assert worker.await_runs(13) == [first, *["first other"] * 10, *rest]


def test_a_chain_ends_when_its_task_clears_it(worker):
    publish(worker.app, chain_call("end"))
    worker.drain()  # a next step would be queued by now, and so run by the end of the second
    assert worker.drain() == ["first end"]


def test_a_retry_goes_to_the_back_with_its_chain(worker):
    queue_ahead_of_others(worker, chain_call("retry"))
    assert worker.await_runs(14) == ["first retry", *["first other"] * 10, *whole_chain("retry")]


def test_a_chain_that_celery_built_is_read_in_its_order(worker):
    links = (worker.app.signature(step, ("front",), queue=QUEUE, immutable=True) for step in STEPS)
    chain(*links, app=worker.app).apply_async()
    assert worker.await_runs(3) == whole_chain("front")


@pytest.fixture
def events(worker):
    """A function that returns the events so far that have the given fields."""
    received = []

    def events(**fields):
        while message := subscription.get_message():
            if message["type"] == "pmessage":
                body = json.loads(b64decode(json.loads(message["data"])["body"]))
                received.extend(body if isinstance(body, list) else [body])
        return [event for event in received if fields.items() <= event.items()]

    with worker.client.pubsub() as subscription:
        subscription.psubscribe("/*.celeryev/*")  # the channels that a host's ACL allows
        wait_for(subscription.get_message, "the subscription")
        yield events


@pytest.mark.parametrize("how", ["front", "back"])
def test_events_arrive_and_show_a_linked_chain_without_its_arguments(worker, events, how):
    publish(worker.app, TaskCall(STEPS[0], QUEUE, (how,), f"shown {how}", STEPS[1:]))
    wait_for(lambda: len(events(args=f"shown {how}")) == len(STEPS), "an event for each step")
    found = events(args=f"shown {how}")
    ids = [event["uuid"] for event in found]
    assert [event["parent_id"] for event in found] == [None, *ids[:-1]]
    assert {event["root_id"] for event in found} == {ids[0]}


def test_the_text_of_a_tasks_error_goes_to_the_log_and_into_no_event(worker, events):
    publish(worker.app, chain_call("fail"))
    wait_for(lambda: events(type="task-failed"), "the failure's event")
    assert "private job" not in str(events())
    assert "ValueError: failed for a private job" in worker.probe_log()


# What a worker refuses


def test_every_message_on_the_reports_queue_passes_our_validation(worker):
    worker.client.lpush(REPORTS_QUEUE, "not JSON")
    publish(worker.app, TaskCall("first", REPORTS_QUEUE, ("another task",)))
    publish(worker.app, TaskCall(REPORTS_TASK, REPORTS_QUEUE, ("a chain",), then=("first",)))
    worker.app.send_task(REPORTS_TASK, ("plain",), queue=REPORTS_QUEUE)
    worker.await_runs(1)
    assert worker.drain() == [f"{REPORTS_TASK} plain"]


def test_a_worker_that_is_unable_leaves_its_messages_in_redis_until_it_is_able(worker):
    def asked():
        return int(worker.client.get(UNABLE))

    worker.client.set(UNABLE, 0)
    wait_for(asked, "the worker's last BRPOP to end")
    publish(worker.app, TaskCall("first", QUEUE, ("end",)))
    before = asked()
    wait_for(lambda: asked() > before + 1, "the worker to ask again")
    assert (worker.client.llen(QUEUE), worker.ran()) == (1, [])

    worker.client.delete(UNABLE)
    assert worker.await_runs(1) == ["first end"]


def test_of_two_beats_one_sends_each_task_until_its_turn_is_over(lab):
    def senders(task):
        return [name for name in "aba" if takes_turn(lab.app, task, name, tick_s=3600)]

    assert senders("tick") == senders("place") == ["a", "a"]
    assert 0 < lab.client.ttl("vmq.beat.tick") < 3600
    lab.client.delete("vmq.beat.tick")
    assert takes_turn(lab.app, "tick", "b", tick_s=3600)


def test_all_of_celerys_builtin_tasks_are_named_with_its_prefix():
    with Celery(set_as_current=False) as app:
        builtin = [name for name, task in app.tasks.items() if "celery.app" in task.__module__]
    assert {name.partition(".")[0] for name in builtin} == {"celery"}


def test_a_builtin_task_is_refused_and_its_body_is_not_logged(worker):
    worker.app.send_task("celery.accumulate", ("secret",), argsrepr="", queue=QUEUE)
    worker.drain()
    assert HIDDEN in worker.probe_log()
    assert "secret" not in worker.probe_log()


def test_the_body_of_a_message_that_is_no_task_is_not_logged(worker):
    with worker.app.producer_or_acquire() as producer:
        producer.publish({"user_data": "secret"}, routing_key=QUEUE)
    worker.drain()
    assert HIDDEN in worker.probe_log()
    assert "secret" not in worker.probe_log()


# Logs and outages


@pytest.mark.parametrize("name", sorted({*logs._LOGS_OF_OUTAGES, *logs._LOGS_OF_EACH_TASK}))
def test_a_filtered_logger_is_still_that_of_its_module(name):
    assert import_module(name).logger.name == name


def test_a_task_that_succeeds_or_expires_logs_nothing(worker):
    worker.app.send_task("first", ("expired",), queue=QUEUE, expires=0.000001)
    assert (worker.drain(), worker.probe_log()) == ([], "")


def test_a_task_that_loses_the_broker_logs_one_line(worker):
    publish(worker.app, TaskCall("lose_broker", QUEUE))
    worker.drain()
    (line,) = worker.probe_log().splitlines()
    assert line.endswith("cannot reach the broker: lost in a task; trying again")


@pytest.mark.parametrize("kind", ["embedded", "worker"])
def test_a_worker_waits_out_an_outage_without_tracebacks(lab, kind):
    with lab.running(kind):
        lab.drain()
        lab.kill()
        wait_for(lambda: "refused; trying again" in lab.probe_log(), "the outage to be logged")
        lab.start()
        lab.drain()
    assert "Traceback" not in lab.probe_log()


def test_a_worker_of_its_own_keeps_our_log_level_and_ends_on_sigterm(lab):
    with lab.running("worker"):
        publish(lab.app, TaskCall(REPORTS_TASK, REPORTS_QUEUE, ("plain",)))
        lab.await_runs(1)
        lab.probe.popen.terminate()
        assert lab.probe.popen.wait(60) == 0
    assert "INFO probe: recording" in lab.probe_log()
    assert "SecurityWarning" not in lab.probe_log()


def test_beat_skips_what_falls_due_in_an_outage_and_then_goes_on(lab):
    lab.kill()
    with lab.running("beat"):
        wait_for(lambda: "trying again" in lab.probe_log(), "the outage to be logged")
        lab.start()
        wait_for(lambda: lab.client.llen(QUEUE) > 1, "two ticks")
    assert "Traceback" not in lab.probe_log()
    assert "Sending due task" not in lab.probe_log()
