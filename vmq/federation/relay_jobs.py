"""Passes on what is asked of a delegated job, and takes note of the answer."""

from contextlib import suppress
from dataclasses import replace

from vmq.client.retry import LONG_POLL_S
from vmq.control.core.access import Caller, find_job, find_project
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.jobs.identity import check_name_is_free
from vmq.control.jobs.submit import check_time
from vmq.control.jobs.views import job_view
from vmq.control.placement import explanations
from vmq.federation import caps, handover, mirror
from vmq.federation.remote import Remote
from vmq.model.errors import Refused, Unreachable, VmqError
from vmq.model.operations import OperationState, Verb
from vmq.model.resources import Resources
from vmq.model.states import ENDED, State
from vmq.model.views.jobs import Explanation, JobView, OperationView, Ticket
from vmq.store.tables import Delegation, Job, RemoteOperation

_NEED_ROOM = (Verb.START, Verb.RESUME, Verb.RELEASE)
_CLAIM_TIMEOUTS = 4


def find(plane: ControlPlane, caller: Caller, ref: str) -> Remote | None:
    """None if the job is one of this cluster's own."""
    with plane.read() as tx:
        job = find_job(tx, caller, ref)
        return None if job.zone is None else Remote.of(plane, tx, caller, job)


def show(job: Remote) -> JobView:
    """As the zone has it now or, failing that, as it was last seen."""
    seen = None
    with suppress(VmqError), job.asking() as (client, theirs):
        seen = client.jobs.get(theirs.id)
        if seen.revision > theirs.revision:
            with job.plane.write() as tx:
                _note(tx, job, seen)
    with job.plane.read() as tx:
        view = job_view(tx, tx.session.get_one(Job, job.id))
    if seen and seen.in_queue and view.in_queue:  # the zone plans afresh for this answer
        return replace(view, reason=seen.reason, estimated_start=seen.estimated_start)
    return view


def why(job: Remote) -> Explanation:
    """Those ahead of it in the zone are left out: they may be other projects' jobs from here."""
    if not job.can_be_asked:
        with job.plane.read() as tx:
            return explanations.why(tx, job.caller, tx.session.get_one(Job, job.id))
    with job.asking() as (client, theirs):
        answer = client.jobs.why(theirs.id)
    return replace(
        answer,
        job=job.id,
        name=job.name,
        reason=f"in zone {job.zone}, {job.in_our_words(answer.reason)}",
        hosts=tuple(map(job.host, answer.hosts)),
        ahead=(),
    )


def act(job: Remote, verb: Verb) -> Ticket:
    if verb is Verb.DESTROY:
        return _destroy(job)
    if verb not in _NEED_ROOM or not job.can_be_asked:
        return _pass_on(job, verb)
    with job.plane.write(job.caller.name) as tx:
        _claim_room(tx, tx.session.get_one(Delegation, job.id))
    try:
        return _pass_on(job, verb)
    except Refused:
        with job.plane.write() as tx:
            tx.session.get_one(Delegation, job.id).claimed_until = None
        raise


def extend(job: Remote, span_s: float) -> JobView:
    with job.plane.read() as tx:
        row = tx.session.get_one(Job, job.id)
        longer = replace(row.spec, time_s=(row.spec.time_s or 0) + span_s)
        check_time(find_project(tx, job.caller, row.project), longer)
    with job.asking() as (client, theirs):
        seen = client.jobs.extend(theirs.id, span_s)
    with job.plane.write(job.caller.name) as tx:
        return _note(tx, job, seen)


def set_priority(job: Remote, priority: int) -> JobView:
    if priority > max(job.last_seen.priority if job.last_seen else 0, 0):
        job.caller.must_be_admin("raise a job's priority above 0")
    with job.asking() as (client, theirs):
        seen = client.jobs.set_priority(theirs.id, priority)
    with job.plane.write(job.caller.name) as tx:
        return _note(tx, job, seen)


def await_operation(
    plane: ControlPlane, caller: Caller, number: int, timeout_s: float
) -> OperationView | None:
    """None unless the number is that of an operation in a zone, which the caller may see."""
    with plane.read() as tx:
        if (operation := tx.session.get(RemoteOperation, number)) is None:
            return None
        if not caller.sees((row := tx.session.get_one(Job, operation.job_id)).project):
            return None
        job, remote_id = Remote.of(plane, tx, caller, row), operation.remote_id
    wait_s = min(timeout_s, LONG_POLL_S, plane.settings.zones.timeout_s / 2)
    with job.asking() as (client, _):
        theirs = client.operations.get(remote_id, timeout_s=wait_s)
    if theirs.state is not OperationState.PENDING:
        show(job)  # so that whoever has waited finds the effect in the next `list`
    return job.operation_view(number, theirs)


def _pass_on(job: Remote, verb: Verb) -> Ticket:
    with job.asking() as (client, theirs):
        ticket = client.jobs.act(theirs.id, verb)
    with job.plane.write(job.caller.name) as tx:
        delegation = tx.session.get_one(Delegation, job.id)
        if verb in _NEED_ROOM:
            delegation.claimed_until = None
        tx.record("change", f"{verb} of job {job.name} was passed to {job.zone}", delegation.job)
        operations = tuple(job.adopt(tx, operation) for operation in ticket.operations)
        return Ticket(_note(tx, job, ticket.job), operations)


def _destroy(job: Remote) -> Ticket:
    """Unlike other requests, this one is kept until the zone can be told."""
    if job.can_be_asked:
        with suppress(Unreachable):
            return _pass_on(job, Verb.DESTROY)
    with job.plane.write(job.caller.name) as tx:
        delegation = tx.session.get_one(Delegation, job.id)
        if delegation.is_open:
            handover.doom(tx, delegation, job.caller.name)
        view = job_view(tx, delegation.job)
    if view.state is State.CANCELLED:
        return Ticket(view, ())
    if view.state in ENDED:
        raise Refused(f"cannot destroy job {job.name}: it is {view.state}, and out of reach")
    raise Refused(f"zone {job.zone} does not answer; job {job.name} is destroyed once it does")


def _claim_room(tx: Transaction, delegation: Delegation) -> None:
    """If the zone never hears, the claim runs out and the next poll puts it right."""
    job, held = delegation.job, delegation.claim
    if held.cpus:
        return
    if job.state in ENDED:
        check_name_is_free(tx, job.project, job.name)
    full = caps.full_claim(job)
    more = Resources(full.cpus, full.memory_mib, full.disk_mib - held.disk_mib)
    if shortage := caps.Headroom(tx).take(job, more):
        raise Refused(f"job {job.name} cannot go on yet: {shortage}")
    delegation.is_open = True
    delegation.claimed_until = tx.now + _CLAIM_TIMEOUTS * tx.settings.zones.timeout_s
    mirror.set_claim(tx, delegation, full)


def _note(tx: Transaction, job: Remote, seen: JobView) -> JobView:
    delegation = tx.session.get_one(Delegation, job.id)
    if delegation.remote is not None and mirror.is_same_job(delegation.remote, seen):
        mirror.follow(tx, delegation, seen)
    return job_view(tx, delegation.job)
