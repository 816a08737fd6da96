"""Polls each zone for its summary and for the state of the jobs that were delegated to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from sqlalchemy import exists, select

from vmq.client import Client
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.federation import mirror, zones
from vmq.federation.link import Link, in_parallel
from vmq.model.errors import NotFound, Refused, VmqError
from vmq.model.states import State
from vmq.model.views.jobs import JobView
from vmq.store.tables import Zone


@dataclass(frozen=True)
class _Poll:
    link: Link
    jobs: Mapping[int, JobView]
    """The jobs as the zone last showed them, by their local ids."""


def poll_due(plane: ControlPlane) -> None:
    with plane.read() as tx:
        if not tx.session.scalar(select(exists().where(Zone.poll_at <= tx.now))):
            return
    with plane.write() as tx:
        due = tx.session.scalars(select(Zone).where(Zone.poll_at <= tx.now)).all()
        polls = [_begin_poll(tx, zone) for zone in due]
    in_parallel(partial(_poll, plane), polls)


def _begin_poll(tx: Transaction, zone: Zone) -> _Poll:
    # Half a tick early, so that a tick that comes a moment too soon does not skip the poll.
    zone.poll_at = tx.now + tx.settings.zones.poll_s - tx.settings.timing.tick_s / 2
    given = mirror.open_delegations(tx, zone.cluster_id)
    return _Poll(Link.to(tx, zone), {each.job_id: each.remote for each in given if each.remote})


def _poll(plane: ControlPlane, poll: _Poll) -> None:
    link = poll.link
    try:
        with link.client() as client:
            summary = client.zones.summary()
            if summary.cluster_id != link.cluster_id:
                raise Refused(f"another cluster now answers at {link.url}")
            jobs = _fetch(client, summary.user, poll.jobs)
    except VmqError as error:
        with plane.write() as tx:
            if zone := tx.session.get(Zone, link.cluster_id):
                zones.note_failure(tx, zone, str(error).removeprefix(f"zone {link.name}: "))
        return
    with plane.write() as tx:
        if zone := tx.session.get(Zone, link.cluster_id):
            zones.note_success(tx, zone, summary)
            _apply(tx, poll, jobs)


def _fetch(client: Client, user: str, known: Mapping[int, JobView]) -> dict[int, JobView | None]:
    """One request lists the unfinished jobs. Each job that has just ended takes one more."""
    listed = {job.id: job for job in client.jobs.list(user=user)} if known else {}
    found: dict[int, JobView | None] = {}
    for job_id, last in known.items():
        try:
            seen = listed.get(last.id) or client.jobs.get(last.id)
        except NotFound:
            found[job_id] = None
        else:
            found[job_id] = seen if mirror.is_same_job(last, seen) else None
    return found


def _apply(tx: Transaction, poll: _Poll, jobs: Mapping[int, JobView | None]) -> None:
    zone = poll.link
    for delegation in mirror.open_delegations(tx, zone.cluster_id):
        if remote := jobs.get(delegation.job_id):
            if remote.revision < poll.jobs[delegation.job_id].revision:
                delegation.remote = None  # not a late answer: the zone was restored from a backup
            mirror.update(tx, delegation, remote)
        elif delegation.job_id in jobs:
            mirror.close(tx, delegation, State.FAILED, f"zone {zone.name} no longer has the job")
