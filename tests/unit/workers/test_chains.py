"""Which step of a chain is queued next, and where."""

import pytest

from tests.fakes.chain_queue import FakeChainQueue
from tests.fakes.faults import Moment
from vmq.messaging.orders import Action
from vmq.messaging.queues import step_of
from vmq.model.errors import Unreachable
from vmq.model.operations import OperationKind
from vmq_workers.orders.runner import StepFailed


@pytest.fixture
def queue(rig, host):
    """It holds an order for another VM."""
    return FakeChainQueue([host.call(host.order(OperationKind.PAUSE, rig.vm()))])


def steps_in(queue):
    return [step_of(call.task) for call in queue]


def test_the_next_step_goes_to_the_front(host, vm, queue):
    host.worker.handle_step(host.call(host.order(Action.START, vm)), queue)
    assert steps_in(queue) == ["make_disks", "pause"]


def test_the_next_step_goes_to_the_back_if_the_front_cannot_be_reached(host, vm, queue):
    def refuse(call):
        raise Unreachable("cannot reach the broker")

    queue.push_front = refuse
    host.worker.handle_step(host.call(host.order(Action.START, vm)), queue)
    assert steps_in(queue) == ["pause", "make_disks"]


def test_a_step_that_finds_its_vm_busy_goes_to_the_back_with_its_chain(host, vm, queue):
    start, destroy = (host.call(host.order(each, vm)) for each in (Action.START, Action.DESTROY))
    host.faults.once("api.get_image", Moment.AFTER, lambda: host.worker.handle_step(destroy, queue))
    host.worker.handle_step(start, queue)
    assert steps_in(queue) == ["pause", "remove_domain"]
    assert queue[-1] == destroy


def test_a_deferred_step_queues_nothing(host, vm, queue):
    host.ports.api.is_up = False
    host.worker.handle_step(host.call(host.order(Action.START, vm)), queue)
    assert steps_in(queue) == ["pause"]


def test_a_failed_step_queues_nothing(rig, host, vm, queue):
    rig.api_storage.images.clear()
    with pytest.raises(StepFailed):
        host.worker.handle_step(host.call(host.order(Action.START, vm)), queue)
    assert steps_in(queue) == ["pause"]
