"""Runs one step of one order: behind the fence, in its turn, and to one recorded ending."""

import logging
from enum import Enum, auto

from vmq.messaging.orders import NUMBER_BITS, REPORT, Order, chain_of
from vmq.messaging.reports import Result
from vmq.model.errors import Unreachable, VmqError
from vmq.model.units import MINUTE_S
from vmq_workers.orders.ledger import Ending, Trouble
from vmq_workers.steps import STEPS
from vmq_workers.steps.task import Host, NotYet, Superseded, Task
from vmq_workers.turns import Busy, Duplicate, Turns

_log = logging.getLogger(__name__)

PATIENCE_S = 3 * MINUTE_S
"""How long a step may keep finding libvirt or the API away before its order fails."""
_MAX_ERROR = 500


class Verdict(Enum):
    """What becomes of the chain."""

    GO_ON = auto()
    END = auto()
    REQUEUE = auto()
    """Put this same step, with the rest of its chain, at the back of the queue."""


class StepFailed(VmqError):
    """The order has failed, which is recorded and ends its chain."""


class Runner:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._ledger = host.ledger
        self._clock = host.ports.clock
        self._turns = Turns(self._clock)
        self.epoch = 0
        """Orders of an earlier one come from a database that has been replaced."""

    def is_idle(self) -> bool:
        return not self._turns.taken()

    def run(self, step: str, order: Order) -> Verdict:
        if not self._ledger.admit(order, self._clock.time()):
            return Verdict.END
        if step == REPORT:
            # The step before put the ending in the outbox, so as not to wait its turn in the queue.
            return Verdict.GO_ON
        try:
            with self._turns.take(order.vm.id, order.number):
                # Checked in its turn, so that no older order can follow a moment of idleness.
                if order.number >> NUMBER_BITS < self.epoch:
                    return Verdict.END
                self._act(step, Task(self._host, order))
        except Busy:
            return Verdict.REQUEUE
        except (Duplicate, NotYet, Superseded):
            return Verdict.END
        return Verdict.GO_ON

    def _act(self, step: str, task: Task) -> None:
        order = task.order
        task.check()
        is_last = step == chain_of(order.action)[-2]
        if task.record.ending:
            if is_last:
                self._note(order, owed=True)  # it would not come again if the ending had arrived
            return
        try:
            result = STEPS[step](task)
        except (Busy, Superseded):
            raise
        except NotYet:
            self._clear_trouble(step, task)
            raise
        except Unreachable as error:
            self._bear_with(step, task, error)
            raise NotYet from None
        except (VmqError, OSError) as error:
            raise self._fail(order, _describe(error)) from None
        except Exception as error:
            # The text of an error that we did not foresee may hold anything, even user data.
            self._fail(order, f"a fault in vmq ({type(error).__name__}); see the worker's log")
            raise
        self._clear_trouble(step, task)
        if is_last:
            self._end(order, Ending(result=result or Result()))
            _log.info("%s: done", order, extra=_ids(order))

    def _bear_with(self, step: str, task: Task, error: Unreachable) -> None:
        now = self._clock.time()
        trouble = task.record.trouble or Trouble(step, now)
        if now - trouble.since >= PATIENCE_S:
            raise self._fail(task.order, _describe(error)) from None
        self._note(task.order, trouble=trouble)
        _log.warning("%s: put off: %s", task.order, error, extra=_ids(task.order))

    def _clear_trouble(self, step: str, task: Task) -> None:
        if (trouble := task.record.trouble) and trouble.step == step:
            self._note(task.order, trouble=None)

    def _fail(self, order: Order, error: str) -> StepFailed:
        if password := order.details.password:
            error = error.replace(password, "***")
        self._end(order, Ending(error=error))
        _log.error("%s: failed: %s", order, error, extra=_ids(order))
        return StepFailed(error)

    def _end(self, order: Order, ending: Ending) -> None:
        self._note(order, ending=ending, owed=True, leaving=False)

    def _note(self, order: Order, **changes: object) -> None:
        self._ledger.note_of_order(order.vm.id, order.number, **changes)


def _describe(error: Exception) -> str:
    text = str(error)
    if isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(text.split())[:_MAX_ERROR]


def _ids(order: Order) -> dict[str, object]:
    return {"job": order.vm.job_id, "operation": order.operation, "host": order.host}
