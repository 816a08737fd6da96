"""Submitting jobs, following them and acting on them."""

import builtins
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from inspect import signature
from typing import Any, TypeVar

from vmq.client.connection import IDEMPOTENCY_KEY, Connection, Routes, path
from vmq.client.retry import LONG_POLL_S, GaveUp
from vmq.model.errors import Refused
from vmq.model.jobs import JobSpec, without_entries
from vmq.model.operations import JobAction
from vmq.model.results import Result
from vmq.model.selectors import MAX_TASKS_AT_ONCE, Selector
from vmq.model.states import DOWN, ENDED, State
from vmq.model.views.jobs import Explanation, JobView, QueueEntry, Ticket
from vmq.model.views.selections import Matches, MemberJobs, SelectionStatus, SelectionTicket
from vmq.model.views.summaries import JobSummary, QueueRow

JobRef = int | str
"""A job's id, its name, or `project:name`. Another user's in an isolated project is `user~name`."""

_T = TypeVar("_T")
_Job = TypeVar("_Job", JobView, JobSummary)
_ARRAY_POLL_S = 0.2
"""A busy array changes all the time."""


class Jobs(Routes):
    def submit(self, spec: JobSpec, *, idempotency_key: str | None = None) -> JobView:
        """The same key gives the same job again, so a lost reply makes no second one."""
        if spec.entries:  # which may be more than an ordinary request holds
            return self.submit_all([spec], idempotency_key=idempotency_key)[0]
        return self._submit(JobView, "jobs", spec.given(), idempotency_key)

    def submit_all(
        self, specs: Sequence[JobSpec], *, idempotency_key: str | None = None
    ) -> builtins.list[JobView]:
        """Submit all or none. They may await each other by name, in any order."""
        body = {"jobs": [spec.given() for spec in specs]}
        return self._submit(list[JobView], "workflows", body, idempotency_key)

    def submit_for_each_member(
        self, spec: JobSpec, *, idempotency_key: str | None = None
    ) -> MemberJobs:
        """Give the job to every member of its project who does not have it yet."""
        return self._submit(MemberJobs, "member-jobs", spec.given(), idempotency_key)

    def dry_run(self, spec: JobSpec) -> Explanation:
        """Say where and when the job would start, or raise what `submit` would."""
        return self._api.post(Explanation, path("dry-run"), without_entries(spec).given())

    def list(
        self,
        *,
        ended: bool = False,
        project: str | None = None,
        user: str | None = None,
        state: State | None = None,
        host: str | None = None,
        after: int | None = None,
        limit: int | None = None,
        name: str | None = None,
        result: Result | None = None,
        since: datetime | None = None,
        array: JobRef | None = None,
        flat: bool = False,
        latest: bool = False,
    ) -> builtins.list[JobView]:
        """The jobs that the caller may see, by id. The next page is `after` the last id.

        `name` is a pattern as in a shell. With `array`, these are its tasks. With `flat`, the tasks
        that have joined the queue stand in place of their arrays. With `latest`, an ended job is
        left out if a later one has its name.
        """
        filters = {"project": project, "user": user, "state": state, "host": host, "name": name}
        more = {"result": result, "since": since, "array": array, "flat": flat, "latest": latest}
        return self._pages(list[JobView], after, limit, ended=ended, **filters, **more)

    def summaries(
        self, *, after: int | None = None, limit: int | None = None, **filters: Any
    ) -> builtins.list[JobSummary]:
        """Like `list`, with its filters, but several times as fast: only what a table shows."""
        signature(self.list).bind(**filters)  # the API would ignore a misspelt one
        return self._pages(list[JobSummary], after, limit, brief=True, **filters)

    def get(self, job: JobRef) -> JobView:
        return self._api.get(JobView, path("jobs", job))

    def why(self, job: JobRef) -> Explanation:
        return self._api.get(Explanation, path("jobs", job, "why"))

    def queue(self, *, limit: int | None = None) -> builtins.list[QueueEntry]:
        return self._api.get(list[QueueEntry], path("queue"), limit=limit)

    def queue_rows(self, *, limit: int | None = None) -> builtins.list[QueueRow]:
        """Like `queue`, but quicker to read, since the rows are not dataclasses."""
        return self._api.get(list[QueueRow], path("queue"), limit=limit)

    def act(self, job: JobRef, verb: JobAction) -> Ticket:
        return self._api.post(Ticket, path("jobs", job, verb))

    def act_on(self, selector: Selector, verb: JobAction) -> SelectionTicket:
        """Ask it of all that match, however many. One that refuses is reported."""
        target = path("selection", verb)
        return self._api.call(SelectionTicket, "POST", target, body=selector, no_timeout=True)

    def act_on_briefly(self, selector: Selector, verb: JobAction) -> SelectionStatus:
        """Like `act_on`, but quicker: the answer has only how each job then stands."""
        call = partial(self._api.call, SelectionStatus, "POST", path("selection", verb))
        return call(query={"brief": True}, body=selector, no_timeout=True)

    def count(self, selector: Selector, verb: JobAction) -> Matches:
        """How many jobs `act_on` would ask."""
        return self._api.post(Matches, path("selection", verb, "count"), selector)

    def extend(self, job: JobRef, span_s: float) -> JobView:
        return self._api.post(JobView, path("jobs", job, "extend"), {"span_s": span_s})

    def set_priority(self, job: JobRef, priority: int) -> JobView:
        return self._api.post(JobView, path("jobs", job, "priority"), {"priority": priority})

    def resize(
        self,
        job: JobRef,
        *,
        cpus: int | None = None,
        memory_mib: int | None = None,
        disk_mib: int | None = None,
    ) -> JobView:
        """Change the size of each VM of a waiting or stopped job. The disk can only grow."""
        size = {"cpus": cpus, "memory_mib": memory_mib, "disk_mib": disk_mib}
        return self._api.post(JobView, path("jobs", job, "resize"), size)

    def rebuild(self, job: JobRef) -> Ticket:
        """Discard the job's disks and memory for new disks. Guests that ran start again."""
        return self._api.post(Ticket, path("jobs", job, "rebuild"))

    def watch(self, job: JobRef) -> Iterator[JobView]:
        """Yield the job as it is, then at each change and every few seconds, without end.

        While hundreds of clients wait, up to 30 s may pass without a change.
        """
        view = self._api.retrier.read(partial(self.changed, job))
        while True:
            yield view
            view = await_change(self._api, view)

    def wait_until_started(
        self, job: JobRef, on_change: Callable[[JobView], None] = lambda _: None
    ) -> JobView:
        """Wait after a submission, `start` or `resume`. Raise `Refused` if it never starts."""
        views = self.watch(job)
        while True:
            on_change(view := next(views))
            if view.in_queue or view.state in (State.STARTING, State.RESUMING, State.UNKNOWN):
                continue
            if view.started_at is not None:
                return view
            if view.state in (*ENDED, State.STOPPED, State.SUSPENDED):
                raise Refused(f"job {view.name} is {view.state}: {view.reason}")

    def wait_for_result(
        self, job: JobRef, on_change: Callable[[JobView], None] = lambda _: None
    ) -> JobView:
        """Return the job once it has a result, after any retries that it makes by itself."""
        views = self.watch(job)
        while True:
            on_change(view := next(views))
            if view.result is not None or (view.state in DOWN and not view.attempt):
                return view
            if view.tasks is not None:
                time.sleep(_ARRAY_POLL_S)

    def changed(
        self,
        job: JobRef,
        revision: int = -1,
        timeout_s: float = LONG_POLL_S,
        *,
        output_bytes: int | None = None,
        max_timeout_s: float | None = None,
    ) -> JobView:
        """Return the job once its revision is not the one given, or the time is up.

        With `output_bytes`, also once its commands have written more than that in all. With
        `max_timeout_s`, the server may wait for up to that long when many clients do.
        """
        query = {"revision": revision, "timeout_s": timeout_s, "output_bytes": output_bytes}
        return self._api.get(
            JobView, path("jobs", job, "change"), **query, max_timeout_s=max_timeout_s
        )

    def _pages(
        self, kind: type[builtins.list[_Job]], after: int | None, limit: int | None, **query: object
    ) -> builtins.list[_Job]:
        page = partial(self._api.get, kind, path("jobs"), **query)
        jobs = last = page(after=after, limit=limit)
        while query.get("array") and len(last) == MAX_TASKS_AT_ONCE and len(jobs) != limit:
            last = page(after=jobs[-1].id, limit=limit and limit - len(jobs))
            jobs = jobs + last
        return jobs

    def _submit(self, answer: type[_T], route: str, body: object, key: str | None) -> _T:
        headers = {IDEMPOTENCY_KEY: key or uuid.uuid4().hex}
        post = partial(self._api.call, answer, "POST", path(route), body=body, headers=headers)
        try:
            return self._api.retrier.confirm(post)
        except GaveUp as error:
            raise GaveUp(f"{error}; the job may have been taken, so see `vmq list --all`") from None


def await_change(api: Connection, job: JobView, output_bytes: int | None = None) -> JobView:
    """The job after its next change, or after a while. This rides out an outage."""
    change = partial(Jobs(api).changed, job.id, job.revision, max_timeout_s=api.max_wait_s)
    return api.retrier.read(partial(change, output_bytes=output_bytes))
