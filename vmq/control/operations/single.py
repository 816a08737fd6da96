"""The operations that are one order to one host and leave the VM where it is."""

from vmq.control.catalog import images
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle.reconcile import touch
from vmq.control.operations import orders
from vmq.messaging.orders import Action, Details
from vmq.messaging.reports import Outcome
from vmq.model.operations import OperationKind
from vmq.model.views.cluster import ImageOptions
from vmq.store.tables import Operation, Vm

_NO_DETAILS = Details()


def begin(
    tx: Transaction,
    vm: Vm,
    kind: OperationKind,
    details: Details = _NO_DETAILS,
    host: str | None = None,
) -> Operation:
    operation = orders.open_operation(tx, vm, kind)
    touch(tx, vm.job)
    return orders.order(tx, operation, kind.value, host or orders.home_of(vm), details)


def advance(tx: Transaction, operation: Operation, outcome: Outcome) -> None:
    """A change of state, as for a pause, follows from the outcome's sighting."""
    operation.result = outcome.result.text
    if operation.action == Action.CHANGE_CDROM and not outcome.error:
        operation.vm.cdrom = operation.image
    orders.finish(tx, operation, outcome.error)


def advance_prefetch(tx: Transaction, operation: Operation, outcome: Outcome) -> None:
    host, sha256 = tx.host(operation.host), operation.vm.job.image.sha256
    if outcome.error:
        operation.vm.unmoved_until = tx.now + tx.settings.timing.resend_s
    elif sha256 not in host.images:
        host.images += (sha256,)
    orders.finish(tx, operation, outcome.error)
    tx.wake_placement()


def advance_save_image(tx: Transaction, operation: Operation, outcome: Outcome) -> None:
    """The API put the upload among the images, and noted it on the operation."""
    job, saved, name = operation.vm.job, operation.image, operation.image_name
    sent = [file.sha256 for file in outcome.result.files]
    if outcome.error or not saved or not name or sent != [saved.sha256]:
        orders.finish(tx, operation, outcome.error or "the image did not arrive whole")
        return
    file = images.ImageFile(saved, job.spec.disk_mib or 0)
    options = ImageOptions(arch=job.arch, memory_mib=job.size.memory_mib)
    tx.session.add(images.new_row(tx, name, job.project, file, options))
    orders.finish(tx, operation)
