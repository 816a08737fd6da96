"""Passes the events that owners care about to the notification hooks, at least once each."""

import logging

from sqlalchemy import select

from vmq.control.core.plane import ControlPlane
from vmq.control.placement import forecasts
from vmq.model.states import State
from vmq.model.units import HOUR_S, MINUTE_S, format_time
from vmq.settings.hooks import HookFailed
from vmq.store.tables import Event, Job

log = logging.getLogger(__name__)

_RETRY_S = MINUTE_S
_GIVE_UP_S = HOUR_S


def send_notifications(plane: ControlPlane) -> None:
    while plane.settings.hooks.notify and (claimed := _claim(plane)):
        event_id, facts = claimed
        if facts["event"] == "suspended":
            facts |= _resumption(plane, facts)
        failures = 0
        for hook in plane.settings.hooks.notify:
            try:
                hook.run(facts)
            except HookFailed as error:
                failures += 1
                log.warning("notification not sent: %s", error, extra={"job": facts["job"]})
        with plane.write() as tx:
            event = tx.session.get(Event, event_id)
            if event and (not failures or event.at < tx.now - _GIVE_UP_S):
                event.notify_at = None


def _resumption(plane: ControlPlane, facts: dict[str, object]) -> dict[str, object]:
    """Tell the owner of a job that had to make way when it will go on."""
    with plane.read() as tx:
        job = tx.session.get_one(Job, facts["job"])
        if not (job.in_queue and job.state is State.SUSPENDED):
            return {}
        start = forecasts.forecast(tx).estimate_of(job.id).start
    if start is None:
        return {"message": f"{facts['message']}; it will resume when there is room"}
    when = format_time(start)
    return {"message": f"{facts['message']}; it should resume at {when}", "estimated_start": when}


def _claim(plane: ControlPlane) -> tuple[int, dict[str, object]] | None:
    """Postpone the next notification, so that no other process takes it unless this one fails."""
    with plane.write() as tx:
        due = select(Event, Job).join(Job, Job.id == Event.job_id).where(Event.notify_at <= tx.now)
        found = tx.session.execute(due.order_by(Event.notify_at, Event.id).limit(1)).first()
        if found is None:
            return None
        event, job = found
        event.notify_at = tx.now + _RETRY_S + sum(h.timeout_s for h in tx.settings.hooks.notify)
        return event.id, {
            "id": event.id,
            "event": event.notification,
            "time": format_time(event.at),
            "message": event.message,
            "job": job.id,
            "name": job.name,
            "project": job.project,
            "user": job.user,
            "result": job.result,
            "command": job.spec.command.argv if job.spec.command else (),
            "exit_status": job.exit_status,
        }
