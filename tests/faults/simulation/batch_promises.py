"""Holds arrays, retries and dependencies to promises 8 and 9, from the guests and plain SQL."""

import zlib
from collections import Counter, defaultdict

from tests.faults.simulation.data import SimulatedData
from tests.faults.simulation.promises import require

_RESULTS = {"S": "succeeded", "F": "failed", "T": "timed_out", "C": "cancelled", "L": "lost"}
_PENDING = "."


class BatchAuditor:
    def __init__(self, cluster):
        self.cluster = cluster
        self.data = SimulatedData(cluster)
        self.submitted = {}
        """For each job that has a command, what it was submitted with."""
        self.retried = Counter()
        """How often an owner has asked to retry each job, or any task of it."""
        self.statuses = defaultdict(list)
        """What each job's or task's commands have really exited with."""
        self._results = defaultdict(set)
        self._attempts = defaultdict(set)

    def forget(self):
        """A restore brings back jobs that have run since the backup."""
        self.submitted.clear()
        self.data.forget()

    def ids_of(self, job):
        """Those of the job's tasks, or else its own."""
        tasks = self.submitted[job].get("tasks")
        return range(job + 1, job + 1 + tasks) if tasks else [job]

    def check(self):
        if not self.submitted:
            return
        self.data.check()
        results = self._read_results()
        for job, result in results.items():
            self._results[job].add(result)
        for _, guest in self.cluster.guests():
            self._attempts[guest.vm.job_id].add(guest.vm.id)
        for job, fields in self.submitted.items():
            for position, each in enumerate(self.ids_of(job)):
                require(8, each in results, f"task {each} of job {job} is gone")
                self._check_attempts(job, each, results[each])
                if self._attempts[each]:
                    self._check_awaited(each, position, fields)
            self._check_throttle(job, fields.get("throttle"))

    def not_converged(self):
        """No command runs any more, so each task has a result or a reason to wait."""
        sql = self.cluster.sql
        for job, gate in sql("SELECT id, gate FROM jobs WHERE gate IN ('inputs', 'cache')"):
            return f"job {job} still waits for its {gate}"
        for job, gate, may_expand, packed in sql(
            "SELECT id, gate, may_expand, tasks FROM jobs JOIN arrays ON job_id = id"
        ):
            codes = zlib.decompress(packed).decode()
            is_idle = set(codes) <= {_PENDING, *_RESULTS}
            if is_idle and _PENDING in codes and gate not in ("hold", "dependency"):
                return f"array {job} has the tasks {codes}, and runs none ({gate}, {may_expand})"
            if is_idle and _PENDING not in codes and self._read_results()[job] is None:
                return f"array {job} has the tasks {codes}, and no result"
        for (job,) in sql("SELECT id FROM jobs WHERE ended_at IS NOT NULL AND result IS NULL"):
            return f"job {job} has ended without a result"
        return None

    def _read_results(self):
        sql = self.cluster.sql
        results = dict(sql("SELECT id, result FROM jobs WHERE array_id IS NULL"))
        for job, packed in sql("SELECT job_id, tasks FROM arrays"):
            codes = zlib.decompress(packed).decode()
            results |= {task: _RESULTS.get(code) for task, code in enumerate(codes, job + 1)}
        return results

    def _check_attempts(self, job, task, result):
        allowed = (1 + self.submitted[job].get("retries", 0)) * (1 + self.retried[job])
        made = len(self._attempts[task])
        require(8, made <= allowed, f"job {task} has had {made} attempts, of {allowed}")
        has_succeeded = 0 in self.statuses[task]
        require(8, result != "succeeded" or has_succeeded, f"job {task} never succeeded")
        was_taken_back = "succeeded" in self._results[task] and result != "succeeded"
        require(8, not was_taken_back, f"job {task} had succeeded, and is run again")

    def _check_awaited(self, task, position, fields):
        for option, allowed in (
            ("after", {"succeeded"}),
            ("after_each", {"succeeded"}),
            ("after_any", set(_RESULTS.values())),
            ("after_failure", set(_RESULTS.values()) - {"succeeded"}),
        ):
            for awaited in map(int, fields.get(option, ())):
                other = awaited + 1 + position if option == "after_each" else awaited
                is_met = allowed & self._results[other]
                require(9, is_met, f"job {task} has started before job {other} ({option})")

    def _check_throttle(self, job, throttle):
        own = self.ids_of(job)
        running = {guest.vm.job_id for _, guest in self.cluster.guests() if guest.vm.job_id in own}
        require(8, len(running) <= (throttle or len(own)), f"tasks {running} exceed the throttle")
