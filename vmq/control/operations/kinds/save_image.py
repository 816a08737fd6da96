"""Makes an image of the project's from the disk of a VM that is off."""

from dataclasses import dataclass, replace

from sqlalchemy import select

from vmq.control.core import storage
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle.causes import dirty_disk_warning
from vmq.control.operations import orders
from vmq.control.operations.checks import check_host_is_up, check_ready
from vmq.control.operations.registry import handler_of
from vmq.control.operations.single_order import SingleOrder
from vmq.messaging.orders import Details
from vmq.messaging.reports import Outcome
from vmq.model.errors import Refused
from vmq.model.hosts import Feature
from vmq.model.operations import OperationKind, OperationState
from vmq.model.states import State
from vmq.model.vms import ImageRef
from vmq.store.tables import Image, Job, Operation, Vm


@dataclass(frozen=True)
class SaveImage(SingleOrder):
    kind = OperationKind.SAVE_IMAGE
    states = (State.STOPPED, State.DONE, State.FAILED)

    name: str
    upload: ImageRef | None = None
    """Set by the API, once it has checked and stored the host's file."""
    clean: bool = False

    def details(self) -> Details:
        return Details(clean=self.clean)

    def check(self, tx: Transaction, vm: Vm) -> None:
        states = self.states if vm.has_disks else (State.STOPPED,)
        check_ready(vm.job, [vm], states, "save an image of")
        if not vm.has_disks:
            raise Refused(f"{vm.name} has never run, so it has no disk to save")
        check_host_is_up(tx, vm)
        if not storage.fits(tx, vm.job.project, 1):  # only its host knows the image's size
            raise Refused(storage.describe_room(tx, vm.job.project))

    def begin(self, tx: Transaction, vm: Vm) -> Operation:
        if warning := dirty_disk_warning(vm):
            tx.record("warning", f"image {self.name}: {warning}", vm.job, vm=vm.name, host=vm.host)
        return super().begin(tx, vm)

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        job, upload = operation.vm.job, self.upload
        sent = [file.sha256 for file in outcome.result.files]
        if outcome.error or upload is None or sent != [upload.sha256]:
            orders.finish(tx, operation, outcome.error or "the image did not arrive whole")
            return
        if full := storage.refusal(tx, job.project, upload.size_bytes, f"image {self.name}"):
            orders.finish(tx, operation, full)
            return
        image = Image(
            name=self.name,
            project=job.project,
            shared=False,
            ref=upload,
            arch=job.arch,
            disk_mib=job.spec.disk_mib or 0,
            memory_mib=job.size.memory_mib,
            platform=replace(operation.vm.platform, video=False, channels=0, warm=False),
            added_at=tx.now,
            not_cleaned=self._not_cleaned(tx, operation.host, outcome),
        )
        tx.session.add(image)
        if self.clean and image.not_cleaned:
            operation.result = "\n".join(image.not_cleaned)
            message = f"image {self.name} was not cleaned of {'; '.join(image.not_cleaned)}"
            tx.record("warning", message, job, vm=operation.vm.name, host=operation.host)
        orders.finish(tx, operation)

    def images(self) -> tuple[ImageRef, ...]:
        return (self.upload,) if self.upload else ()

    def _not_cleaned(self, tx: Transaction, host: str, outcome: Outcome) -> tuple[str, ...]:
        if not self.clean:
            return ("anything, since it was saved with --no-clean",)
        if Feature.CLEAN_IMAGES not in tx.host(host).capabilities.features:
            return (f"anything, since the worker of {host} is too old to clean images",)
        return outcome.result.not_cleaned


def note_upload(operation: Operation, upload: ImageRef) -> None:
    handler = handler_of(operation)
    assert isinstance(handler, SaveImage)
    replace(handler, upload=upload).store(operation)


def names_being_saved(tx: Transaction, project: str) -> set[str]:
    pending = select(Operation).filter_by(state=OperationState.PENDING, kind=SaveImage.kind)
    pending = pending.join(Operation.vm).join(Vm.job).where(Job.project == project)
    handlers = map(handler_of, tx.session.scalars(pending))
    return {handler.name for handler in handlers if isinstance(handler, SaveImage)}
