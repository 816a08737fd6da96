"""Boots a VM on the host that the planner chose, or clones it from a template there."""

from dataclasses import dataclass, replace

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings, jobs, profile_keys, results, templates
from vmq.control.operations import orders, template_builds
from vmq.control.operations.kinds.clean_up import CleanUp
from vmq.control.operations.kinds.shutdown import Shutdown
from vmq.control.operations.launch import MAX_ATTEMPTS, Launch, notify_of_giving_up
from vmq.messaging.orders import Action, Details
from vmq.messaging.reports import Outcome, Power, TemplateFault
from vmq.model.hosts import HostState
from vmq.model.operations import OperationKind
from vmq.model.results import Result
from vmq.model.states import ALIVE, State
from vmq.store.tables import Operation, Template, Vm

_MAX_REBUILDS = 3


@dataclass(frozen=True)
class Start(Launch):
    kind = OperationKind.START
    action = Action.START
    state = State.STARTING

    keep_disks: bool
    """The job has run before, so a failure must not discard its disks."""
    is_warm: bool = False
    rebuilds: int = 0
    """How often its template has turned out to be unusable."""

    def open(self, tx: Transaction, vm: Vm) -> Operation:
        return orders.open_operation(tx, vm, self, *self._next_order(tx, vm))

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        fault, error = outcome.result.template_fault, outcome.error
        if operation.action != Action.BUILD_TEMPLATE and fault is None:
            super().advance(tx, operation, outcome)
            return
        # Whatever the host has done so far, it has not begun the job.
        template = tx.session.get(Template, operation.details.template)
        tx.changed_jobs.add(operation.vm.job)  # its reason goes by the current order
        if error is None:
            self._after_build(tx, operation, template, outcome)
        elif fault is None or outcome.host_problem or self.rebuilds == _MAX_REBUILDS:
            self.fail(tx, operation, error)
        elif fault is TemplateFault.UNUSABLE and not (template and template.is_second_try):
            self._build_again(tx, operation, template, error)
        else:
            self._fail_build(tx, operation, template, outcome)

    def begin(self, tx: Transaction, vm: Vm) -> Operation:
        if not vm.has_booted:
            profile_keys.copy_to(tx, vm)
        return super().begin(tx, vm)

    def succeed(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        bookings.free_memory_file(operation.vm)
        if (cloned := operation.details.template) and (
            template := tx.session.get(Template, cloned)
        ):
            templates.note_clone(tx, template)
        super().succeed(tx, operation, outcome)

    def is_lost(self, tx: Transaction, power: Power) -> bool:
        """On a host that was fenced, the guest may have run."""
        return tx.host(self.host).health is HostState.FENCED

    def roll_back(self, tx: Transaction, vm: Vm, *, is_attempt: bool) -> None:
        """One VM that fails to start takes the others with it, to the queue or to the end."""
        job = vm.job
        if is_attempt:
            job.failed_on += (self.host,)
        if len(job.failed_on) < MAX_ATTEMPTS:
            target_state = State.QUEUED
        elif self.keep_disks and job.spec.keep:
            target_state = State.STOPPED
            notify_of_giving_up(tx, job, target_state)
            results.note_interruption(job, Result.LOST)
        else:
            target_state = State.FAILED
        stop = (Shutdown if self.keep_disks else CleanUp)(target_state, self.keep_disks)
        for each in job.vms:
            if each.state is State.STARTING or each.state in ALIVE:
                stop.begin(tx, each)

    def _next_order(self, tx: Transaction, vm: Vm) -> tuple[Action, str, Details]:
        template = template_builds.choose(tx, vm.job, self.host) if self.is_warm else None
        if template is None:
            return Action.START, self.host, orders.NO_DETAILS
        action, details = template_builds.first_order(vm.job, template)
        return action, self.host, details

    def _after_build(
        self, tx: Transaction, operation: Operation, template: Template | None, outcome: Outcome
    ) -> None:
        template_builds.charge_for_build(tx, operation)
        if obstacle := outcome.result.text:
            jobs.set_cold_reason(operation.vm.job, f"on {self.host}, {obstacle}")
        if template and obstacle:
            templates.remove(tx, template)
        elif template:
            templates.note_ready(tx, template, outcome.result.size_mib, outcome.serial)
        handler = replace(self, is_warm=not obstacle)
        handler.store(operation)
        orders.give_order(tx, operation, *handler._next_order(tx, operation.vm))

    def _build_again(
        self, tx: Transaction, operation: Operation, template: Template | None, error: str
    ) -> None:
        vm = operation.vm
        if failure := templates.failure_since(tx, vm.job, operation.created_at):
            template_builds.fail(tx, vm.job, failure)  # its clone was begun beside another's
            return
        if template:
            templates.remove(tx, template)
        tx.record("template", f"job {vm.job.name}: {error}", vm.job, vm=vm.name, host=self.host)
        replace(self, rebuilds=self.rebuilds + 1).store(operation)
        orders.give_order(tx, operation, *self._next_order(tx, vm))
        if template and (successor := templates.on_host(tx, vm.job, self.host)):
            successor.is_second_try = True

    def _fail_build(
        self, tx: Transaction, operation: Operation, template: Template | None, outcome: Outcome
    ) -> None:
        """If another host has built it, the fault lies here, and the job may yet start there."""
        job = operation.vm.job
        if template and not templates.is_ready_somewhere(tx, job, but_on=self.host):
            template_builds.fail_all(tx, operation, template, outcome)
            return
        if template and template.is_ready:
            templates.remove(tx, template)
        self.fail(tx, operation, outcome.error or "")
