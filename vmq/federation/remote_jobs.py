"""The `JobHandle` and `OperationHandle` for a job in a zone. Each answer updates the local copy."""

from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from typing import ClassVar

from vmq.client.retry import LONG_POLL_S
from vmq.control.core.access import find_project
from vmq.control.core.transaction import Transaction
from vmq.control.jobs.identity import check_name_is_free
from vmq.control.jobs.submit import check_time
from vmq.control.jobs.views import job_view
from vmq.control.placement import admission, explanations
from vmq.federation import caps, handover, mirror
from vmq.federation.relay import Relay
from vmq.model.errors import Refused, Unreachable, VmqError
from vmq.model.operations import JobAction, OperationState, Verb
from vmq.model.states import ENDED, State
from vmq.model.views.jobs import Explanation, JobView, OperationView, Ticket
from vmq.store.tables import Delegation, Job

_NEED_ROOM = (Verb.START, Verb.RESUME, Verb.RELEASE)
_CLAIM_TIMEOUTS = 4


@dataclass(frozen=True)
class RemoteJobHandle:
    relay: Relay

    def show(self) -> JobView:
        """The job as the zone has it now or, failing that, as it was last seen."""
        relay, seen = self.relay, None
        with suppress(VmqError), relay.connect() as (client, theirs):
            seen = client.jobs.get(theirs.id)
            if seen.revision > theirs.revision:
                with relay.plane.write() as tx:
                    self._update(tx, seen)
        with relay.plane.read() as tx:
            view = job_view(tx, self._job(tx))
        if seen is None:
            return view
        if seen.in_queue and view.in_queue:  # the zone plans afresh for this answer
            view = replace(view, reason=seen.reason, wait_reason=seen.reason)
        return replace(
            view,
            estimated_start=seen.estimated_start,
            estimate_is_rough=seen.estimate_is_rough,
            estimated_suspension=seen.estimated_suspension,
        )

    def why(self) -> Explanation:
        """The jobs ahead in the zone are left out, since they may be other projects' jobs."""
        relay = self.relay
        if not relay.can_connect:
            with relay.plane.read() as tx:
                return explanations.why(tx, relay.caller, self._job(tx))
        with relay.connect() as (client, theirs):
            answer = client.jobs.why(theirs.id)
        return replace(
            answer,
            job=relay.job_id,
            name=relay.job_name,
            reason=f"in zone {relay.zone}, {relay.with_local_name(answer.reason)}",
            stop_reason=answer.stop_reason and relay.with_local_name(answer.stop_reason),
            hosts=tuple(map(relay.qualified_host, answer.hosts)),
            ahead=(),
        )

    def act(self, verb: JobAction) -> Ticket:
        if verb is Verb.DESTROY:
            return self._destroy()
        if verb is Verb.RETRY:
            name, zone = self.relay.job_name, self.relay.zone
            raise Refused(f"job {name} ran in zone {zone}, so cannot be retried; submit it again")
        if verb not in _NEED_ROOM or not self.relay.can_connect:
            return self._forward(verb)
        with self._write() as tx:
            _claim_room(tx, self._delegation(tx))
        try:
            return self._forward(verb)
        except Refused:
            with self.relay.plane.write() as tx:
                self._delegation(tx).claimed_until = None
            raise

    def extend(self, span_s: float) -> JobView:
        with self.relay.plane.read() as tx:
            job = self._job(tx)
            longer = replace(job.spec, time_s=(job.spec.time_s or 0) + span_s)
            check_time(find_project(tx, self.relay.caller, job.project), longer)
            admission.check_more_reserved_time(tx, self.relay.caller, job, span_s)
        with self.relay.connect() as (client, theirs):
            seen = client.jobs.extend(theirs.id, span_s)
        with self._write() as tx:
            return self._update(tx, seen)

    def set_priority(self, priority: int) -> JobView:
        relay = self.relay
        if priority > max(relay.last_seen.priority if relay.last_seen else 0, 0):
            relay.caller.must_be_admin("raise a job's priority above 0")
        with relay.connect() as (client, theirs):
            seen = client.jobs.set_priority(theirs.id, priority)
        with self._write() as tx:
            return self._update(tx, seen)

    def _forward(self, verb: JobAction) -> Ticket:
        relay = self.relay
        with relay.connect() as (client, theirs):
            ticket = client.jobs.act(theirs.id, verb)
        with self._write() as tx:
            delegation = self._delegation(tx)
            if verb in _NEED_ROOM:
                delegation.claimed_until = None
            message = f"{verb} of job {relay.job_name} was passed to {relay.zone}"
            tx.record("change", message, delegation.job)
            operations = tuple(relay.register_operation(tx, each) for each in ticket.operations)
            return Ticket(self._update(tx, ticket.job), operations)

    def _destroy(self) -> Ticket:
        """Unlike other requests, this one is stored and retried until the zone answers."""
        relay, name = self.relay, self.relay.job_name
        if relay.can_connect:
            with suppress(Unreachable):
                return self._forward(Verb.DESTROY)
        with self._write() as tx:
            delegation = self._delegation(tx)
            if delegation.is_open:
                handover.request_cancel(tx, delegation, relay.caller.name)
            view = job_view(tx, delegation.job)
        if view.state is State.CANCELLED:
            return Ticket(view, ())
        if view.state in ENDED:
            raise Refused(f"cannot destroy job {name}: it is {view.state}, and out of reach")
        raise Refused(f"zone {relay.zone} does not answer; job {name} is destroyed once it does")

    def _update(self, tx: Transaction, seen: JobView) -> JobView:
        delegation = self._delegation(tx)
        if delegation.remote is not None and mirror.is_same_job(delegation.remote, seen):
            mirror.update(tx, delegation, seen)
        return job_view(tx, delegation.job)

    def _write(self) -> AbstractContextManager[Transaction]:
        return self.relay.plane.write(self.relay.caller.name)

    def _job(self, tx: Transaction) -> Job:
        return tx.session.get_one(Job, self.relay.job_id)

    def _delegation(self, tx: Transaction) -> Delegation:
        return tx.session.get_one(Delegation, self.relay.job_id)


@dataclass(frozen=True)
class RemoteOperationHandle:
    relay: Relay
    id: int
    remote_id: int
    timeout_s: float
    is_local: ClassVar = False

    def show(self) -> OperationView:
        relay = self.relay
        wait_s = min(self.timeout_s, LONG_POLL_S, relay.plane.settings.zones.timeout_s / 2)
        with relay.connect() as (client, _):
            theirs = client.operations.get(self.remote_id, timeout_s=wait_s)
        if theirs.state is not OperationState.PENDING:
            RemoteJobHandle(relay).show()  # so that the caller's next `list` shows the effect
        return relay.operation_view(self.id, theirs)


def _claim_room(tx: Transaction, delegation: Delegation) -> None:
    """If the request never reaches the zone, the claim expires and the next poll corrects it."""
    job, held = delegation.job, delegation.claim
    if held.cpus:
        return
    if job.state in ENDED:
        check_name_is_free(tx, job.project, job.user, job.name)
    full = caps.full_claim(job)
    more = replace(full, disk_mib=full.disk_mib - held.disk_mib)
    if shortage := caps.Headroom(tx).take(job, more):
        raise Refused(f"job {job.name} cannot go on yet: {shortage.text}")
    delegation.is_open = True
    delegation.claimed_until = tx.now + _CLAIM_TIMEOUTS * tx.settings.zones.timeout_s
    mirror.set_claim(tx, delegation, full)
