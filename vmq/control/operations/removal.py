"""Takes a host's answer to an order that removes a VM's domain, or its files too."""

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings
from vmq.control.operations import orders
from vmq.control.operations.orders import IN_MEMORY
from vmq.messaging.orders import Action
from vmq.messaging.reports import Outcome
from vmq.store.tables import Operation

MAX_FAILURES = 30
"""How often the removal of files is tried, which takes some five minutes."""


def apply_outcome(tx: Transaction, operation: Operation, outcome: Outcome) -> bool:
    """Free what the host no longer holds. Return False if the order is to be tried again.

    Files that cannot be removed are in the end left as a stray.
    """
    vm = operation.vm
    if outcome.observed.power not in IN_MEMORY:
        bookings.free_compute(tx, vm, operation.host)
    if retry_if_unfinished(tx, operation, outcome):
        return False
    if outcome.error:
        message = f"could not clean up after {vm.name}: {outcome.error}"
        tx.record("warning", message, vm.job, host=operation.host)
    if operation.action == Action.DESTROY:
        bookings.free_all(tx, vm, operation.host)
    return True


def retry_if_unfinished(tx: Transaction, operation: Operation, outcome: Outcome) -> bool:
    """For a guest that is still in memory, there is no limit to the tries."""
    in_memory = outcome.observed.power in IN_MEMORY
    if in_memory or (outcome.error and operation.failures + 1 < MAX_FAILURES):
        orders.repeat_order(tx, operation, outcome.error or "the guest is still on")
        return True
    return False
