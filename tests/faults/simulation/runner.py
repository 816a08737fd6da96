"""Runs one seed: requests with faults, then time without faults, then a destroy of every job."""

import gc
import logging
import traceback
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from unittest.mock import patch

from tests.fakes.faults import Killed
from tests.faults.simulation.batch_promises import BatchAuditor
from tests.faults.simulation.batch_users import BatchUsers
from tests.faults.simulation.cluster import SimulatedCluster
from tests.faults.simulation.disk_users import DiskUsers
from tests.faults.simulation.failover import riding_out_failovers
from tests.faults.simulation.idle_users import IdleUsers
from tests.faults.simulation.injector import FaultInjector
from tests.faults.simulation.keys import KeyAuditor
from tests.faults.simulation.lessons import LessonAuditor, LessonUsers
from tests.faults.simulation.limits import SimulatedLimits
from tests.faults.simulation.nodes import ControlNodes
from tests.faults.simulation.promises import ENDED, Auditor, BrokenPromise, require
from tests.faults.simulation.selections import SimulatedSelection
from tests.faults.simulation.templates import TemplateAuditor
from tests.faults.simulation.users import SimulatedUsers
from tests.lab.memory_broker import Reports
from vmq.settings.garbage_collection import tune_garbage_collector

_REQUESTS = 9
_MAX_CONVERGENCE_ROUNDS = 40
_MAX_MESSAGES = 2000
_HOUR_S = 3600
_BATCH_RATE = 0.3
"""Of the seeds, how many run arrays and dependencies."""
_IDLE_EVERY = 5
"""Of the other seeds, each that many run jobs with `--suspend-idle`."""
_LESSON_PERIOD = 7
"""One seed in so many has a standing reservation."""
_DISK_SEED = 3
"""Of every seven seeds, the one that takes snapshots, rebuilds and resizes."""
_SELECTION_PERIOD = 3
"""One seed in so many ends with a single request to destroy every job."""
_DOUBLED_WORK_RATE = 0.3
"""How often a node that overtakes another's periodic work begins with the same work."""
_FAILOVER_SEEDS = (7, 8)
"""Of every thirteen seeds, those in which the database fails over."""
_GROUP_RATE = 0.3
"""How often a report is applied together with all the others that wait."""


@dataclass(frozen=True)
class Result:
    seed: int
    failure: str | None
    promise: int | None
    """The one that was broken, unless the failure is an exception."""
    trace: str
    counts: Counter


def prepare_process():
    logging.disable()
    tune_garbage_collector()
    gc.freeze()


def run_seed(seed):
    failure = promise = None
    with SimulatedCluster(seed) as cluster:
        try:
            _Run(cluster, seed).run()
        except BrokenPromise as broken:
            failure, promise = str(broken), broken.promise
        except (Exception, Killed):  # noqa: BLE001 - it is the result
            failure = traceback.format_exc()
        ended = "SELECT 'operation: ' || kind || ' ' || state, count(*) FROM operations GROUP BY 1"
        cluster.counts.update(dict(cluster.sql(ended)))
    trace = "\n".join(f"{at:8.2f}  {text}" for at, text in cluster.trace)
    return Result(seed, failure, promise, trace, cluster.counts)


class _Run:
    def __init__(self, cluster, seed):
        self.cluster = cluster
        self.random = random = cluster.random
        self.auditor = Auditor(cluster)
        self.batches = BatchAuditor(cluster)
        self.limits = SimulatedLimits(cluster, seed)
        self.templates = TemplateAuditor(cluster)
        self.keys = KeyAuditor(cluster, self.auditor)
        has_lessons = seed % _LESSON_PERIOD == _LESSON_PERIOD - 1
        self.lessons = LessonAuditor(cluster) if has_lessons else None
        if has_lessons:
            self.users = LessonUsers(cluster, self.auditor)
        elif random.random() < _BATCH_RATE:
            self.users = BatchUsers(cluster, self.auditor, self.batches)
        elif seed % _IDLE_EVERY == _IDLE_EVERY - 1:
            self.users = IdleUsers(cluster, self.auditor)
        elif seed % 7 == _DISK_SEED:
            self.users = DiskUsers(cluster, self.auditor)
        else:
            self.users = SimulatedUsers(cluster, self.auditor)
        self.injector = FaultInjector(cluster, self.auditor)
        self.nodes = ControlNodes(cluster)
        # A few kinds of fault, each injected often, find more than all kinds injected seldom.
        self._faults = [
            *random.sample(FaultInjector.ALL, 4),
            *random.sample(FaultInjector.OFTEN, 2),
        ]
        if cluster.has_warm_jobs:
            self._faults += FaultInjector.OF_TEMPLATES
        if seed % 13 in _FAILOVER_SEEDS:
            self._faults += ["database_fails_over"] * 3
        self._fault_rate = random.choice((0.03, 0.06, 0.12))
        self._message_fault_rate = random.choice((0.0, 0.1, 0.3))
        self._is_nested = False
        self._last_event = 0
        self._backup = None

    def run(self):
        for host in self.cluster.hosts.values():
            host.clock.on_sleep = partial(self._meanwhile, host)
        self._run_with_faults()
        with patch.object(self.cluster, "control_dies_in", None):
            self.users.ownership.check()
        if self.limits.closes:
            self._close_with_faults()
        self.cluster.log("THE FAULTS STOP")
        for host in self.cluster.hosts.values():
            host.clock.on_sleep = lambda: None
        self._message_fault_rate = 0.0
        self.nodes.stop_faults()
        self.injector.repair(everything=True)
        if self.limits.closes:
            self._converge(self.limits.not_closed)
        else:
            self.limits.settle()
        self._run_without_faults()
        if self.lessons:
            self.lessons.hold_lesson(self._pass_time_in_peace)
        self._destroy_all()

    def _run_with_faults(self):
        random = self.random
        self._step(self.users.submit)
        backs_up_at = random.randrange(_REQUESTS - 3) if random.random() < 0.15 else _REQUESTS
        restores_at = backs_up_at + random.randint(1, 3)
        for turn in range(_REQUESTS):
            if turn == backs_up_at:
                self._back_up()
            # Most operations run their course, and the rest are met halfway by the next request.
            for _ in range(random.choice((2, 5, 10, 40, 40, 40))):
                if random.random() < self._fault_rate:
                    self._step(self.injector.inject, random.choice(self._faults))
                if not self._carry_one():
                    break
            if random.random() < 4 * self._fault_rate:
                self._step(self.injector.inject, random.choice(self._faults))
            if turn == restores_at:
                self._step(self._restore)
            if random.random() < 0.4 or not all(host.is_on for host in self.cluster.hosts.values()):
                self._pass_time(random.choice((3, 12, 35, 55)))
                self._step(self.users.fence_dead_hosts)
            self.users.pause(self._pass_time)
            self._step(self.users.do_something)
            self._run_periodic(self.batches.data.run_api_tasks)
            if self.limits.are_set:
                self._step(self.limits.do_something)

    def _close_with_faults(self):
        """The users are gone with the first step, so nothing more is asked of them."""
        cluster = self.cluster
        for host in cluster.hosts.values():
            host.clock.on_sleep = lambda: None
        self._step(self.limits.settle)
        ((last_job,),) = cluster.sql("SELECT last_job FROM cluster")
        self.auditor.destroy_requested.update(range(last_job + 1))
        for _ in range(3):
            self._step(self.injector.inject, self.random.choice(("control_dies", *self._faults)))
            self._step(self.limits.close_some)
            for _ in range(self.random.randrange(10)):
                self._carry_one()

    def _back_up(self):
        self.cluster.log("A BACKUP IS TAKEN")
        self._backup = self.cluster.backup(), set(self.auditor.acknowledged), self._last_event

    def _restore(self):
        """What was acknowledged since the backup is lost with the database, by the admin's act."""
        cluster = self.cluster
        cluster.log("THE BACKUP IS RESTORED")
        cluster.counts["restore"] += 1
        backup, self.auditor.acknowledged, self._last_event = self._backup
        cluster.control_dies_in, self.auditor.has_restored = None, True
        self.injector.failover.promote()
        self.batches.forget()
        cluster.restore(backup)
        self.nodes.restart_all()

    def _run_without_faults(self):
        cluster = self.cluster
        for (name,) in cluster.sql("SELECT name FROM hosts WHERE draining ORDER BY 1").fetchall():
            cluster.undrain(name)
        self._converge(lambda: self.auditor.not_converged() or self.users.not_converged())
        if self.random.random() < 0.3:
            self._an_hour_later()
            self._converge(self.auditor.not_converged)

    def _pass_time_in_peace(self, span_s):
        self._pass_time(span_s)
        self._drain()

    def _destroy_all(self):
        cluster = self.cluster
        cluster.log("EVERY JOB IS DESTROYED")
        if cluster.seed % _SELECTION_PERIOD == 0 and not self.limits.closes:
            selection = SimulatedSelection(cluster, self.auditor)
            self._step(selection.destroy_all)
            self._converge(selection.not_finished)
        arrays = cluster.sql("SELECT job_id FROM arrays ORDER BY 1").fetchall()
        for (array,) in () if self.limits.closes else arrays:
            self._step(self.users.ask_of, array, "destroy")
        booked = {booking.vm for booking in cluster.bookings()}
        left = {vm.job: vm for vm in cluster.vms() if vm.state not in ENDED or vm.id in booked}
        for vm in reversed(left.values()):  # so that none starts because another was cancelled
            self._step(self.users.ask, vm, "destroy")
        self._drain()
        if cluster.late:
            self._an_hour_later()
        self._converge(lambda: self.auditor.not_converged() or self.auditor.leftovers())

    def _an_hour_later(self):
        self._pass_time_in_peace(_HOUR_S)

    def _converge(self, find_problem):
        self._drain()
        for _ in range(_MAX_CONVERGENCE_ROUNDS):
            checks = (find_problem, self.batches.not_converged, self.templates.not_converged)
            if not (problem := next(filter(None, (check() for check in checks)), None)):
                return
            self._pass_time_in_peace(55)
        require(4, False, problem)

    def _drain(self):
        for _ in range(_MAX_MESSAGES):
            if not self._carry_one():
                return
        require(4, False, "the messages never come to an end")

    def _pass_time(self, span_s):
        cluster = self.cluster
        cluster.clock.now += span_s
        cluster.log("time passes")
        self._step(self.injector.repair)
        cluster.broker.messages += [
            message for due, message in cluster.late if due <= cluster.clock.now
        ]
        cluster.late = [(due, message) for due, message in cluster.late if due > cluster.clock.now]
        for host in cluster.hosts.values():
            self._step(host.beat)
        for _ in range(self.random.choice((0, 3, 6, 6))):
            self._carry_one()
        self._run_periodic(cluster.tick)
        self._step(cluster.give_up_on_statuses)
        self._run_periodic(self.batches.data.run_api_tasks)

    def _run_periodic(self, work):
        """Halfway, another node may do the same work, as when two beats tick, or take messages."""

        def overtake(random):
            with self._nesting():
                if random.random() < _DOUBLED_WORK_RATE:
                    self._step(work)
                for _ in range(random.randint(1, 4)):
                    self._carry_one()

        with self.nodes.overtaken_by(overtake):
            self._step(work)

    def _carry_one(self):
        """Return whether there was any message to carry."""
        cluster, random = self.cluster, self.random
        for host in cluster.hosts.values():
            host.flush()
        ready = [message for message in cluster.broker.messages if cluster.can_carry(message)]
        if not ready:
            return False
        message, fault = ready[0], None
        if random.random() < self._message_fault_rate:
            fault = random.choice(
                ("lost", "doubled", "doubled", "delayed", "reordered", "reordered")
            )
            message = random.choice(ready) if fault == "reordered" else message
            cluster.counts[f"message {fault}"] += 1
        cluster.broker.messages.remove(message)
        cluster.log(f"{message}" + (f" [{fault}]" if fault else ""))
        if fault in ("doubled", "delayed"):
            cluster.late.append((cluster.clock.now + random.choice((0, 10, 60, _HOUR_S)), message))
        if fault in ("lost", "delayed"):
            return True
        if isinstance(message, Reports) and random.random() < _GROUP_RATE:
            self._apply_in_a_group(message)
        else:
            self._step(cluster.carry, message)
        return True

    def _apply_in_a_group(self, first):
        others = self.cluster.take_waiting_reports()
        for message in others:
            self.cluster.log(f"{message} [in the same group]")
            self.cluster.counts["reports grouped"] += 1
        self._step(self.cluster.apply_reports, first, *others)

    def _meanwhile(self, host):
        """While one of a worker's threads waits, the rest of the cluster goes on."""
        if self._is_nested or self.random.random() < 0.6:
            return
        worker = host.worker
        with self._nesting():
            self.cluster.log(f"while a step waits on {host.name}:")
            self.auditor.note_running(self.cluster.guests())  # the step may have just started one
            if self.random.random() < 0.4:
                self._step(self.users.do_something)
            elif self.random.random() < 0.4:
                self._step(self.injector.inject, self.random.choice(self._faults))
            for _ in range(self.random.randrange(4)):
                self._carry_one()
        if host.worker is not worker or not host.is_on:
            raise Killed

    @contextmanager
    def _nesting(self):
        self._is_nested = True
        try:
            yield
        except Exception as failure:
            raise _NestedFailure from failure
        finally:
            self._is_nested = False

    def _step(self, act, *arguments):
        cluster = self.cluster
        try:
            with self.nodes.on_any(), suppress(Killed), riding_out_failovers():
                act(*arguments)
        except _NestedFailure as escape:
            raise escape.__cause__ from None
        cluster.counts["steps"] += 1
        events = cluster.sql("SELECT id, message FROM events WHERE id > ?", (self._last_event,))
        for self._last_event, message in events.fetchall():
            cluster.log(f"    > {message}")
        self.auditor.check()
        self.batches.check()
        self.limits.check()
        if self.lessons:
            self.lessons.check()
        self.templates.check()
        self.keys.check()


class _NestedFailure(BaseException):
    """Carries a failure out through a waiting step or task, which would take it for its own."""
