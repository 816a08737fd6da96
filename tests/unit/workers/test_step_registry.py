import pytest

from vmq.messaging.orders import REPORT, Action, chain_of
from vmq_workers.steps import STEPS
from vmq_workers.steps.registry import step


@pytest.mark.parametrize("action", Action)
def test_every_step_of_a_chain_is_registered(action):
    assert set(chain_of(action)) - STEPS.keys() == {REPORT}


def test_a_new_action_needs_only_a_step_of_its_name(host, vm):
    interrupted = []

    @step
    def interrupt_for_a_test(ctx):
        interrupted.append(ctx.vm.id)

    try:
        host.do("interrupt_for_a_test", host.start(vm))
    finally:
        del STEPS["interrupt_for_a_test"]
    assert interrupted == [vm.id]


def test_two_steps_cannot_share_a_name():
    def boot(ctx):
        pass

    with pytest.raises(ValueError, match="two steps are named boot"):
        step(boot)
