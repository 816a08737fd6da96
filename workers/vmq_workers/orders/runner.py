"""Runs one step of an order, unless a higher order has come, and records how the order ends."""

import logging
from contextlib import suppress

from vmq.messaging.orders import NUMBER_BITS, REPORT, Action, Order, chain_of
from vmq.messaging.reports import Result
from vmq.model.errors import StoreAway, Unreachable, VmqError
from vmq.model.units import MINUTE_S
from vmq_workers.devices.pool import DevicesUnavailable
from vmq_workers.errors import describe
from vmq_workers.locks import Busy, Duplicate, KeyedLock
from vmq_workers.orders.chain import ChainAction
from vmq_workers.steps import STEPS
from vmq_workers.steps.context import Deferred, Host, StepContext, Superseded, TemplateError
from vmq_workers.storage.ledger import Completion, Outage

_log = logging.getLogger(__name__)

OUTAGE_TIMEOUT_S = 3 * MINUTE_S
"""How long a step may keep finding libvirt, the API or the bucket away before its order fails.
There is no limit while the API says that its store is away."""
_NO_RESULT = Result()
_ARRIVALS = (
    Action.START,
    Action.BUILD_TEMPLATE,
    Action.RESUME,
    Action.IMPORT,
    Action.PREPARE_MIGRATION,
)


class StepFailed(VmqError):
    """The order has failed, which is recorded and ends its chain."""


class Runner:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._ledger = host.ledger
        self._clock = host.ports.clock
        self._vm_locks = KeyedLock(self._clock)
        self.epoch = 0
        """Orders of an earlier epoch come from a database that has been replaced."""

    def is_idle(self) -> bool:
        return not self._vm_locks.held()

    def is_of_old_epoch(self, order: Order) -> bool:
        return order.number >> NUMBER_BITS < self.epoch

    def run(self, step: str, order: Order) -> ChainAction:
        if not self._ledger.admit(order, self._clock.time()):
            return ChainAction.END
        if step == REPORT:
            # The previous step has already put the outcome in the outbox, which is quicker.
            return ChainAction.CONTINUE
        try:
            with self._vm_locks.hold(order.vm.id, order.number):
                # Checked under the lock, so that no old order starts once `is_idle` has held.
                if self.is_of_old_epoch(order):
                    return ChainAction.END
                self._run_locked(step, StepContext(self._host, order))
        except Busy:
            return ChainAction.REQUEUE
        except (Duplicate, Deferred, Superseded):
            return ChainAction.END
        return ChainAction.CONTINUE

    def retry_stalled_guests(self) -> None:
        """A guest that a step is working on is left to that step."""
        for vm in self._host.stalls.due():
            with suppress(Busy), self._vm_locks.hold(vm, object()):
                self._host.stalls.retry(vm)

    def _run_locked(self, step: str, ctx: StepContext) -> None:
        order = ctx.order
        ctx.check()
        is_last = step == chain_of(order.action)[-2]
        if ctx.record.completion:
            if is_last:
                # The order would not have come again if its outcome had arrived.
                self._update(order, unreported=True)
            return
        try:
            result = STEPS[step](ctx)
        except (Busy, Superseded):
            raise
        except Deferred:
            self._clear_outage(step, ctx)
            raise
        except Unreachable as error:
            self._record_outage(step, ctx, error)
            raise Deferred from None
        except DevicesUnavailable as error:
            result = Result(set_aside=error.set_aside)
            raise self._fail(order, describe(error), result=result) from None
        except (VmqError, OSError) as error:
            fault = error.fault if isinstance(error, TemplateError) else None
            problem, result = self._diagnose(order, error), Result(template_fault=fault)
            raise self._fail(order, describe(error), problem, result=result) from None
        except Exception as error:
            # The text of an error that we did not foresee may hold anything, even user data.
            self._fail(order, f"a fault in vmq ({type(error).__name__}); see the worker's log")
            raise
        self._clear_outage(step, ctx)
        if is_last:
            self._end(order, Completion(result=result or _NO_RESULT))
            _log.info("%s: done", order, extra=_ids(order))

    def _record_outage(self, step: str, ctx: StepContext, error: Unreachable) -> None:
        now = self._clock.time()
        # No other host would fare better while the cluster's store is away, so that has no limit.
        outage = (not isinstance(error, StoreAway) and ctx.record.outage) or Outage(step, now)
        if now - outage.since >= OUTAGE_TIMEOUT_S:
            raise self._fail(ctx.order, describe(error), self._diagnose(ctx.order, error)) from None
        self._update(ctx.order, outage=outage)
        _log.warning("%s: deferred: %s", ctx.order, error, extra=_ids(ctx.order))

    def _clear_outage(self, step: str, ctx: StepContext) -> None:
        if (outage := ctx.record.outage) and outage.step == step:
            self._update(ctx.order, outage=None)

    def _diagnose(self, order: Order, error: Exception) -> str | None:
        return self._host.readiness.diagnose(error) if order.action in _ARRIVALS else None

    def _fail(
        self,
        order: Order,
        error: str,
        host_problem: str | None = None,
        *,
        result: Result = _NO_RESULT,
    ) -> StepFailed:
        if password := order.details.password:
            error = error.replace(password, "***")
        self._end(order, Completion(error, result, host_problem=host_problem))
        _log.error("%s: failed: %s", order, error, extra=_ids(order))
        return StepFailed(error)

    def _end(self, order: Order, completion: Completion) -> None:
        self._update(order, completion=completion, unreported=True, leaving=False)

    def _update(self, order: Order, **changes: object) -> None:
        self._ledger.update_for_order(order.vm.id, order.number, **changes)


def _ids(order: Order) -> dict[str, object]:
    return {"job": order.vm.job_id, "operation": order.operation, "host": order.host}
