"""The one place that chooses between this cluster and a zone.

A local job is served in the transaction that found it, and by no code of `vmq.federation`. For a
job in a zone that transaction ends first, so that a slow zone never holds the writers' lock.
"""

import asyncio
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from starlette.concurrency import run_in_threadpool

from vmq.control.core.access import Caller, authenticate
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import selection, selection_steps, submit
from vmq.control.jobs.handles import (
    JobHandle,
    LocalJobHandle,
    LocalOperationHandle,
    LocalOutputHandle,
    LocalVmHandle,
    OperationHandle,
    OutputHandle,
    VmHandle,
)
from vmq.control.jobs.lookup import find_job, find_vm
from vmq.control.runtime.submissions import Submitter
from vmq.federation import submitting
from vmq.federation.relay import Relay
from vmq.federation.remote_jobs import RemoteJobHandle, RemoteOperationHandle
from vmq.federation.remote_vms import RemoteVmHandle
from vmq.model.errors import VmqError
from vmq.model.jobs import JobSpec
from vmq.model.operations import JobAction
from vmq.model.roles import Permission
from vmq.model.selectors import Selector
from vmq.model.states import DOWN
from vmq.model.views.jobs import Explanation, JobView
from vmq.store.fair_lock import FairLock
from vmq.store.output import Output
from vmq.store.tables import Job, RemoteOperation


class JobGateway:
    def __init__(self, plane: ControlPlane, output: Output) -> None:
        self._plane = plane
        self._output = output
        self._submitter = Submitter(plane)
        self._dry_runs = FairLock()
        """Each plans the whole queue, and Python would run two no faster than one by one."""

    async def submit(self, secret: str, spec: JobSpec, key: str | None) -> JobView:
        """A local job takes no thread of its own, as its token is checked in its group's commit."""
        if spec.zone is None:
            return await asyncio.wrap_future(self._submitter.submit(secret, spec, key))
        caller = await run_in_threadpool(self._authenticate, secret)
        if job := await run_in_threadpool(submitting.delegate, self._plane, caller, spec, key):
            return job
        return await asyncio.wrap_future(self._submitter.submit(caller, spec, key))

    def _authenticate(self, secret: str) -> Caller:
        with self._plane.read() as tx:
            return authenticate(tx, secret)

    def dry_run(self, caller: Caller, spec: JobSpec) -> Explanation:
        if spec.zone is not None and (answer := submitting.dry_run(self._plane, caller, spec)):
            return answer
        with self._dry_runs, self._plane.read() as tx:
            return submit.dry_run(tx, caller, spec)

    def act_on_selection(
        self, caller: Caller, selector: Selector, verb: JobAction, *, brief: bool = False
    ) -> selection_steps.Done:
        done, in_zones = selection_steps.act(self._plane, caller, selector, verb, brief)
        for job in in_zones:
            try:
                with self.job(caller, str(job), write=True) as handle:
                    done.tickets.append(handle.act(verb))
            except VmqError as error:
                done.refusals.append(selection.refusal(job, error))
        return done

    @contextmanager
    def job(
        self, caller: Caller, ref: str, *, write: bool = False, to: Permission = Permission.CONTROL
    ) -> Iterator[JobHandle]:
        """With `write`, the caller must have the permission `to`. The same holds for `vm`."""
        with self._transaction(caller, write=write) as tx:
            job = find_job(tx, caller, ref, to if write else Permission.SEE)
            if job.zone is None:
                yield LocalJobHandle(tx, caller, job)
                return
            remote = RemoteJobHandle(Relay.of(self._plane, tx, caller, job))
        yield remote

    @contextmanager
    def vm(
        self, caller: Caller, ref: str, *, write: bool = False, to: Permission = Permission.CONTROL
    ) -> Iterator[VmHandle]:
        with self._transaction(caller, write=write) as tx:
            vm = find_vm(tx, caller, ref, to if write else Permission.SEE)
            if vm.job.zone is None:
                yield LocalVmHandle(tx, caller, vm)
                return
            remote = RemoteVmHandle.of(Relay.of(self._plane, tx, caller, vm.job), vm)
        yield remote

    def output(self, caller: Caller, ref: str) -> OutputHandle:
        with self._plane.read() as tx:
            vm = find_vm(tx, caller, ref, Permission.SEE)
            if vm.job.zone is not None:
                return RemoteVmHandle.of(Relay.of(self._plane, tx, caller, vm.job), vm)
            has_exited = vm.exit_status is not None
            return LocalOutputHandle(self._output, vm.job_id, vm.id, vm.state in DOWN, has_exited)

    @contextmanager
    def operation(self, caller: Caller, number: int, timeout_s: float) -> Iterator[OperationHandle]:
        """A zone is given up to `timeout_s` to end its operation before it shows it."""
        with self._plane.read() as tx:
            row = tx.session.get(RemoteOperation, number)
            if row is None or not caller.sees_job(job := tx.session.get_one(Job, row.job_id)):
                yield LocalOperationHandle(tx, caller, number)
                return
            relay = Relay.of(self._plane, tx, caller, job)
            remote = RemoteOperationHandle(relay, number, row.remote_id, timeout_s)
        yield remote

    def _transaction(self, caller: Caller, *, write: bool) -> AbstractContextManager[Transaction]:
        return self._plane.write(caller.name) if write else self._plane.read()
