"""A quick set of seeds, and proof that the simulation can fail. `make soak` runs 10,000."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pytest

from tests.faults.simulation import lessons, nodes
from tests.faults.simulation.cluster import IMAGE, SimulatedCluster
from tests.faults.simulation.idle_users import IDLE_PROMISE
from tests.faults.simulation.promises import Auditor
from tests.faults.simulation.runner import run_seed
from tests.lab.transactions import without_cache
from vmq.control.hosts import heartbeats, known_vms
from vmq.control.lifecycle import attachments, attempts, dependencies, profile_keys
from vmq.control.placement import forecasts, passes
from vmq.control.placement.forecasts import Forecast, InQueue
from vmq.control.planner_input import demand, snapshots, supply
from vmq.control.runtime import periodic_tasks
from vmq.model.roles import Rule
from vmq.scheduling.reservations import serving
from vmq_workers.devices.pool import DevicePool
from vmq_workers.reporting.activity import ActivityMonitor
from vmq_workers.storage.ledger import Ledger

_QUICK_SEEDS = 24
_MAX_SEEDS = 200


@pytest.mark.parametrize("seed", range(_QUICK_SEEDS))
def test_no_promise_is_broken(seed):
    result = run_seed(seed)
    assert result.failure is None, f"{result.trace}\n{result.failure}"


def test_a_seed_replays_exactly_in_another_process_with_other_hashes():
    command = [sys.executable, "-m", "tests.faults.simulation", "--seeds=2", "--first=3", "--trace"]
    printed = subprocess.check_output(
        command,
        cwd=Path(__file__).parents[3],
        env=os.environ | {"PYTHONHASHSEED": "1234"},
        text=True,
    )
    assert printed.startswith(f"{run_seed(3).trace}\n{run_seed(4).trace}\n")


@pytest.mark.parametrize("seed", range(103, 113))
def test_what_is_cached_is_what_a_fresh_read_gives(seed, monkeypatch):
    take, recall = snapshots.build_snapshot, known_vms.recall

    def recall_and_read(tx, ids):
        recalled = recall(tx, ids)
        assert recalled == known_vms.read(tx, ids)
        return recalled

    def take_twice(tx):
        snapshot = take(tx)
        fresh = take(without_cache(tx))
        assert snapshot == fresh
        # The views that the snapshot carries show only in what is planned from it.
        assert passes.planner.plan(snapshot, tx.now) == passes.planner.plan(fresh, tx.now)
        return snapshot

    monkeypatch.setattr(snapshots, "build_snapshot", take_twice)
    monkeypatch.setattr(known_vms, "recall", recall_and_read)
    assert run_seed(seed).failure is None


def first_broken_promise(start=0, step=1):
    """A seed takes a second, so `start` with one that is known to find the fault."""
    broken = (run_seed(seed).promise for seed in range(start, _MAX_SEEDS, step))
    return next(filter(None, broken), None)


def test_it_fails_if_hosts_ignore_the_operation_numbers(monkeypatch):
    admit = Ledger.admit

    def admit_any(ledger, order, now):
        if order.number < ledger.get(order.vm.id).number:
            ledger.update(order.vm.id, number=-1)
        return admit(ledger, order, now)

    monkeypatch.setattr(Ledger, "admit", admit_any)
    assert first_broken_promise(start=5) is not None


def test_it_fails_if_two_passes_plan_from_one_snapshot_of_the_bookings(monkeypatch):
    """Without the lock, a pass may begin before the one beside it has committed."""
    earlier = {}

    def plan_beside_another(tx):
        snapshot = snapshots.build_snapshot(tx)
        stale = earlier.pop(tx.cluster.id, None)
        if stale is None:
            earlier[tx.cluster.id] = snapshot
        else:
            known = {each.job.id for each in stale.active}
            active = [each for each in snapshot.active if each.job.id in known]
            snapshot = replace(snapshot, active=active)
        return passes.planner.plan(snapshot, tx.now)

    monkeypatch.setattr(passes, "_decide", plan_beside_another)
    assert first_broken_promise(start=12) == 3


def test_it_fails_if_a_node_plans_around_only_the_jobs_that_it_started(monkeypatch):
    def plan_from_memory(tx):
        snapshot, started = snapshots.build_snapshot(tx), tx.shared(set)
        active = [each for each in snapshot.active if each.job.id in started]
        plan = passes.planner.plan(replace(snapshot, active=active), tx.now)
        started.update(start.job for start in plan.starts)
        return plan

    monkeypatch.setattr(passes, "_decide", plan_from_memory)
    several = (seed for seed in range(_MAX_SEEDS) if nodes.count_for(seed) > 1)
    assert 3 in (run_seed(seed).promise for seed in several)


def test_it_fails_if_hosts_give_out_devices_without_looking_at_their_guests(monkeypatch):
    monkeypatch.setattr(DevicePool, "_choose", lambda pool, vm: list(pool.devices()[:1]))
    assert first_broken_promise(start=16) == 7


@pytest.mark.slow
def test_it_fails_if_the_planner_ignores_the_features_of_cpus(monkeypatch):
    monkeypatch.setattr(demand, "cpu_features", lambda hardware: frozenset())
    monkeypatch.setattr(supply, "cpu_needs", lambda hardware: [])
    mixed = (run_seed(seed).failure for seed in range(26, _MAX_SEEDS, 3))
    assert "sent in vain" in next(filter(None, mixed))


def test_it_fails_if_isolation_is_ignored(monkeypatch):
    reach = Rule.reach
    monkeypatch.setattr(Rule, "reach", lambda rule, role, **_: reach(rule, role, isolated=False))
    assert first_broken_promise() == 6


def test_it_fails_if_a_vm_gets_the_keys_of_its_projects_manager(monkeypatch):
    lines_of = profile_keys._lines_of
    monkeypatch.setattr(
        profile_keys, "_lines_of", lambda tx, _, name: lines_of(tx, f"{name}-manager", name)
    )
    assert first_broken_promise() == 6


def test_it_fails_if_retries_are_not_counted(monkeypatch):
    monkeypatch.setattr(attempts, "is_retried", _has_failed)
    assert first_broken_promise() == 8


def _has_failed(job, result):
    return result == "failed" and job.result is None and job.attempt_of is None


def test_it_fails_if_dependencies_keep_no_job_waiting(monkeypatch):
    monkeypatch.setattr(dependencies, "wait_reason", lambda _: None)
    assert first_broken_promise(start=5) == 9


def first_failure_with_limits():
    return next(filter(None, (run_seed(seed).failure for seed in range(1, _MAX_SEEDS, 11))))


def test_it_fails_if_the_planner_ignores_users_caps(monkeypatch):
    monkeypatch.setattr("vmq.scheduling.capacity.quotas.user_limits", lambda *_: ())
    assert ", with max_" in first_failure_with_limits()


def test_it_fails_if_the_storage_quota_is_not_checked(monkeypatch):
    monkeypatch.setattr("vmq.control.core.storage.room_bytes", lambda *_: None)
    assert " stores " in first_failure_with_limits()


def test_it_fails_if_hosts_overlook_sessions(monkeypatch):
    monkeypatch.setattr(ActivityMonitor, "as_session", lambda monitor, vm, stream: stream)
    assert first_broken_promise(start=54, step=5) == IDLE_PROMISE


def test_it_fails_if_members_of_a_reservation_are_not_suspended(monkeypatch):
    monkeypatch.setattr(serving, "suspend_members", lambda builder: None)
    with_lessons = (run_seed(seed).promise for seed in range(6, _MAX_SEEDS, 7))
    assert next(filter(None, with_lessons)) == lessons.PROMISE


def test_it_fails_if_all_jobs_share_their_templates(monkeypatch):
    monkeypatch.setattr("vmq.control.jobs.warm.digest", lambda tx, job: "any")
    assert first_broken_promise(start=81, step=4) == 13


def test_it_fails_without_the_reconciler(monkeypatch):
    """Which sends unanswered orders again, and compares each heartbeat with the table."""
    tasks = [task for task in periodic_tasks.PERIODIC_TASKS if task.name != "resend_orders"]
    monkeypatch.setattr(periodic_tasks, "PERIODIC_TASKS", tasks)
    monkeypatch.setattr(heartbeats, "apply_observed_state", lambda *_, **__: None)
    assert first_broken_promise(start=1) == 4


def test_a_job_that_waits_for_disk_does_not_excuse_one_that_starves():
    with SimulatedCluster(0) as cluster:
        starving, excused = (cluster.submit(image=IMAGE).id for _ in range(2))
        reasons = {starving: "it needs 1 vCPU", excused: "it needs 100 MiB of disk"}
        forecast = Forecast([InQueue(job, None, reason) for job, reason in reasons.items()])
        with patch.object(forecasts, "forecast", return_value=forecast):
            problem = Auditor(cluster).not_converged()
    assert problem == f"job {starving} waits on an idle cluster: it needs 1 vCPU"


def test_it_fails_if_a_job_starts_before_its_inputs_are_packed(monkeypatch):
    monkeypatch.setattr(attachments, "input_reason", lambda job: None)
    assert first_broken_promise() == 10
