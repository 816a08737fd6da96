"""Carries out a verb on a selection of any size, without holding the writers' lock for long.

What one transaction cannot take is stored in that transaction, and done in steps. The request takes
the steps itself. If its process dies, a periodic task takes the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
from sqlalchemy import delete, func, select

from vmq.control.core.access import Caller
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import bulk_verbs, selection, views
from vmq.control.planner_input import withheld
from vmq.model.errors import Unreachable, VmqError
from vmq.model.operations import JobAction, OperationKind, Verb
from vmq.model.selectors import Selector
from vmq.model.views.jobs import Ticket
from vmq.model.views.selections import Refusal
from vmq.model.views.summaries import JobStatus
from vmq.store.tables import Selection

ABANDONED_S = 10.0
"""After so long without a step, the request is taken to have died."""


@dataclass(frozen=True)
class Done:
    tickets: list[Ticket | JobStatus]
    refusals: list[Refusal]


def act(
    plane: ControlPlane, caller: Caller, selector: Selector, verb: JobAction, brief: bool = False
) -> tuple[Done, list[int]]:
    """Also return the jobs that are in zones, which the caller must ask itself.

    If `brief`, a simple job gets a status in place of a ticket.
    """
    with plane.read() as tx:
        found = selection.find(tx, caller, selector, verb)
        bounds = withheld.bounds_of(selection.not_to_start(tx, caller, found, verb))
    ids = [job.id for job in found.jobs if job.zone is None]
    tickets: dict[int, Ticket | JobStatus] = {}
    errors: dict[int, VmqError] = {}
    position, number = 0, None
    while position < len(ids):
        with plane.write(caller.name) as tx:
            stored = None if number is None else _resumed(tx, number, position)
            outcomes = bulk_verbs.act_on_first(tx, caller, verb, ids[position:], selector)
            tickets |= _tickets(tx, caller, outcomes.begun)
            position += len(outcomes)
            if stored:
                _note_step(tx, stored, position)
            elif position < len(ids):
                number = _store(tx, caller, selector, verb, ids, bounds, position)
        if brief:
            tickets |= {job.id: views.simple_status(job) for job, _ in outcomes.simple}
        else:
            with plane.read() as tx:  # a fifth of the work, during which others can have the lock
                tickets |= _tickets(tx, caller, outcomes.simple)
        errors |= outcomes.refused
    refusals = [selection.refusal(job, errors[job]) for job in ids if job in errors]
    done = Done([tickets[job] for job in ids if job in tickets], found.refusals + refusals)
    return done, [job.id for job in found.jobs if job.zone is not None]


def finish_abandoned(plane: ControlPlane) -> None:
    """One that fails for any reason but an outage is given up, or its jobs could never start."""
    with plane.read() as tx:
        is_abandoned = func.abs(Selection.stepped_at - tx.now) >= ABANDONED_S
        query = select(Selection.id, Selection.caller).where(is_abandoned).order_by(Selection.id)
        found = tx.query(query)
    for number, stored_caller in found:
        caller = msgspec.json.decode(stored_caller, type=Caller)
        try:
            while _take_step(plane, caller, number):
                pass
        except Unreachable:
            raise
        except Exception:
            with plane.write() as tx:
                tx.session.execute(delete(Selection).filter_by(id=number))
                message = f"a request of {caller.name} about many jobs failed midway; ask again"
                tx.record("warning", message)
                tx.wake_placement()
            raise


def _take_step(plane: ControlPlane, caller: Caller, number: int) -> bool:
    """Return whether there was one to take."""
    with plane.write(caller.name) as tx:
        stored = tx.session.get(Selection, number)
        if stored is None or tx.cluster.recovering:
            return False
        verb = Verb(stored.verb) if stored.verb in list(Verb) else OperationKind(stored.verb)
        selector = Selector(state=stored.state, result=stored.result)
        ids = stored.job_ids[stored.position :]
        outcomes = bulk_verbs.act_on_first(tx, caller, verb, ids, selector)
        _note_step(tx, stored, stored.position + len(outcomes))
    return True


def _tickets(tx: Transaction, caller: Caller, begun: bulk_verbs.Begun) -> dict[int, Ticket]:
    return {job.id: views.ticket(tx, caller, job, operations) for job, operations in begun}


def _store(
    tx: Transaction,
    caller: Caller,
    selector: Selector,
    verb: JobAction,
    ids: Sequence[int],
    bounds: Sequence[int],
    position: int,
) -> int:
    stored = Selection(
        verb=verb,
        caller=msgspec.json.encode(caller).decode(),
        state=selector.state,
        result=selector.result,
        job_ids=ids,
        withheld=bounds,
        position=position,
        stepped_at=tx.now,
    )
    tx.session.add(stored)
    tx.session.flush()
    return stored.id


def _resumed(tx: Transaction, number: int, position: int) -> Selection:
    stored = tx.session.get(Selection, number)
    if stored is None or stored.position != position:
        raise Unreachable(
            "the request was held up, and the cluster carries it out by itself, except on any jobs "
            "in zones; see `vmq list`"
        )
    return stored


def _note_step(tx: Transaction, stored: Selection, position: int) -> None:
    stored.position, stored.stepped_at = position, tx.now
    if position == len(stored.job_ids):
        tx.session.delete(stored)
        if stored.withheld:
            tx.wake_placement()
