"""The one list of periodic work. Zones add their tasks in `vmq.federation.periodic_tasks`.

Each tick from beat goes to one of the control workers. An API ticks itself, so its tasks go on
while the broker is away. A task that is one transaction needs nothing more to run in several.
"""

from collections.abc import Callable
from functools import partial

from sqlalchemy import exists, select

from vmq.control.catalog import caches, folders, templates
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.files import checks, cleanup
from vmq.control.hosts import broker_users, evacuation, fencing, health
from vmq.control.jobs import commands, idleness, inputs, notifications, selection_steps, timers
from vmq.control.lifecycle.results import LATE_STATUS_S
from vmq.control.operations import dispatch
from vmq.control.placement import standing
from vmq.control.recovery import rounds
from vmq.control.runtime.periodic_runner import PeriodicTask
from vmq.control.runtime.task_monitor import Service
from vmq.model.units import DAY_S, HOUR_S, MINUTE_S
from vmq.store.tables import Zone


def _writing(step: Callable[[Transaction], None]) -> Callable[[ControlPlane], None]:
    """Give the step a transaction of its own, so that its failure undoes no other step."""

    def run(plane: ControlPlane) -> None:
        with plane.write() as tx:
            step(tx)

    return run


def if_there_are_zones(run: Callable[[ControlPlane], None]) -> Callable[[ControlPlane], None]:
    def run_if_needed(plane: ControlPlane) -> None:
        with plane.read() as tx:
            has_zones = tx.session.scalar(select(exists(Zone.name)))
        if has_zones:
            run(plane)

    return run_if_needed


def _expire_caches(plane: ControlPlane) -> None:
    caches.expire(plane, plane.files)


def _pack_inputs(plane: ControlPlane) -> None:
    inputs.pack_awaited(plane, plane.files, plane.output)


def _save_caches(plane: ControlPlane) -> None:
    caches.save_sent_folders(plane, plane.files, plane.output)


_for_each_api = partial(PeriodicTask, service=Service.API)
_for_one_api = partial(_for_each_api, exclusive=True)
_clean_up = partial(_for_one_api, thread="clean-up")

PERIODIC_TASKS = (
    PeriodicTask("record_tick", _writing(health.note_tick)),
    PeriodicTask("mark_silent_hosts", _writing(health.mark_silent_hosts), needs_fresh_reports=True),
    PeriodicTask("advance_recovery", _writing(rounds.advance)),
    PeriodicTask("warn_of_expiry", _writing(timers.warn_of_expiry)),
    PeriodicTask("enforce_time_limits", _writing(timers.enforce_time_limits)),
    PeriodicTask("advance_reservations", _writing(standing.advance)),
    PeriodicTask(
        "suspend_idle_jobs", _writing(idleness.suspend_idle_jobs), needs_fresh_reports=True
    ),
    PeriodicTask("expire_disks", _writing(timers.expire_disks)),
    PeriodicTask("expire_secrets", _writing(timers.expire_secrets)),
    PeriodicTask("settle_builds", _writing(templates.settle_builds)),
    PeriodicTask("evacuate_hosts", _writing(evacuation.evacuate)),
    PeriodicTask("answer_for_fenced_hosts", _writing(fencing.answer_for_fenced_hosts)),
    PeriodicTask("resend_orders", _writing(dispatch.resend_due), needs_fresh_reports=True),
    PeriodicTask("prune_history", _writing(timers.prune_history)),
    PeriodicTask("expire_folders", _writing(folders.forget_old), interval_s=MINUTE_S),
    PeriodicTask("finish_selections", selection_steps.finish_abandoned, thread="selections"),
    # These wait for Redis or for a site's hook.
    PeriodicTask("add_missing_broker_users", broker_users.add_missing, thread="broker"),
    PeriodicTask("reconcile_broker_users", broker_users.reconcile, thread="broker", interval_s=15),
    PeriodicTask(
        "send_notifications", notifications.send_notifications, thread="notify", exclusive=True
    ),
    PeriodicTask("fence_silent_hosts", fencing.fence_overdue, thread="fence"),
    # Only the API can reach the store.
    _for_each_api("check_store", checks.check_store, thread="store", interval_s=5),
    _for_each_api("delete_scratch_files", cleanup.delete_scratch_files, interval_s=MINUTE_S),
    _clean_up(
        "delete_unused_files",
        cleanup.delete_unused_files,
        interval_s=5,
        bucket_interval_s=MINUTE_S,
    ),
    _clean_up("delete_abandoned_uploads", cleanup.delete_abandoned_uploads, interval_s=MINUTE_S),
    _clean_up("expire_caches", _expire_caches, interval_s=MINUTE_S),
    _clean_up("prune_output", cleanup.prune_output, interval_s=HOUR_S, bucket_interval_s=DAY_S),
    _for_one_api("pack_inputs", _pack_inputs, thread="inputs"),
    _for_one_api("save_caches", _save_caches, thread="caches"),
    # A guest's answer comes through the API, so its absence counts only while the API listens.
    # The delay lets hosts send what they could not while the API was away.
    PeriodicTask(
        "fail_unanswered_commands",
        _writing(checks.unless_store_has_failed(commands.fail_unanswered)),
        service=Service.API,
        interval_s=5,
        start_delay_s=10,
    ),
    PeriodicTask(
        "give_up_on_statuses",
        _writing(checks.unless_store_has_failed(timers.give_up_on_statuses)),
        service=Service.API,
        interval_s=5,
        start_delay_s=LATE_STATUS_S,
    ),
)
