"""Asks each zone how it is, and how the jobs that it was given are."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from sqlalchemy import exists, select

from vmq.client import Client
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.federation import mirror, zones
from vmq.federation.link import Link, side_by_side
from vmq.model.errors import NotFound, Refused, VmqError
from vmq.model.states import State
from vmq.model.views.jobs import JobView
from vmq.store.tables import Zone


@dataclass(frozen=True)
class _Question:
    link: Link
    jobs: Mapping[int, JobView]
    """As the zone last showed them, by their ids here."""


def poll_due(plane: ControlPlane) -> None:
    with plane.read() as tx:
        if not tx.session.scalar(select(exists().where(Zone.poll_at <= tx.now))):
            return
    with plane.write() as tx:
        due = tx.session.scalars(select(Zone).where(Zone.poll_at <= tx.now)).all()
        questions = [_question(tx, zone) for zone in due]
    side_by_side(partial(_poll, plane), questions)


def _question(tx: Transaction, zone: Zone) -> _Question:
    # Beats come only so often, and one that is a moment early should not be missed.
    zone.poll_at = tx.now + tx.settings.zones.poll_s - tx.settings.timing.tick_s / 2
    given = mirror.open_in(tx, zone.cluster_id)
    return _Question(Link.to(tx, zone), {each.job_id: each.remote for each in given if each.remote})


def _poll(plane: ControlPlane, question: _Question) -> None:
    link = question.link
    try:
        with link.client() as client:
            summary = client.zones.summary()
            if summary.cluster_id != link.cluster_id:
                raise Refused(f"another cluster now answers at {link.url}")
            jobs = _fetch(client, summary.user, question.jobs)
    except VmqError as error:
        with plane.write() as tx:
            if zone := tx.session.get(Zone, link.cluster_id):
                zones.note_failure(tx, zone, str(error).removeprefix(f"zone {link.name}: "))
        return
    with plane.write() as tx:
        if zone := tx.session.get(Zone, link.cluster_id):
            zones.note_success(tx, zone, summary)
            _apply(tx, question, jobs)


def _fetch(client: Client, user: str, known: Mapping[int, JobView]) -> dict[int, JobView | None]:
    """One request for those that go on, and one for each that has ended since the last poll."""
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


def _apply(tx: Transaction, question: _Question, jobs: Mapping[int, JobView | None]) -> None:
    zone = question.link
    for delegation in mirror.open_in(tx, zone.cluster_id):
        if remote := jobs.get(delegation.job_id):
            if remote.revision < question.jobs[delegation.job_id].revision:
                delegation.remote = None  # no late answer: the zone was restored from a backup
            mirror.follow(tx, delegation, remote)
        elif delegation.job_id in jobs:
            mirror.close(tx, delegation, State.FAILED, f"zone {zone.name} no longer has the job")
