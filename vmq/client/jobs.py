"""Submitting jobs, following them and acting on them."""

import builtins
import uuid
from collections.abc import Callable, Iterator
from functools import partial

from vmq.client.connection import Routes, path
from vmq.client.retry import LONG_POLL_S, GaveUp
from vmq.model.errors import Refused
from vmq.model.jobs import JobSpec
from vmq.model.operations import JobAction
from vmq.model.states import ENDED, State
from vmq.model.views.jobs import Explanation, JobView, QueueEntry, Ticket

JobRef = int | str
"""A job's id, its name, or `project:name`."""


class Jobs(Routes):
    def submit(self, spec: JobSpec, *, idempotency_key: str | None = None) -> JobView:
        """The same key gives the same job again, so a lost reply makes no second one."""
        headers = {"Idempotency-Key": idempotency_key or uuid.uuid4().hex}
        request = {"body": spec.given(), "headers": headers}
        post = partial(self._api.call, JobView, "POST", path("jobs"), **request)
        try:
            return self._api.retrier.confirm(post)
        except GaveUp as error:
            raise GaveUp(f"{error}; the job may have been taken, so see `vmq list --all`") from None

    def dry_run(self, spec: JobSpec) -> Explanation:
        """Say where and when the job would start, or raise what `submit` would."""
        return self._api.post(Explanation, path("dry-run"), spec.given())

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
    ) -> builtins.list[JobView]:
        """The jobs that the caller may see, by id. The next page is `after` the last id."""
        filters = {"project": project, "user": user, "state": state, "host": host}
        return self._api.get(
            list[JobView], path("jobs"), ended=ended, after=after, limit=limit, **filters
        )

    def get(self, job: JobRef) -> JobView:
        return self._api.get(JobView, path("jobs", job))

    def why(self, job: JobRef) -> Explanation:
        return self._api.get(Explanation, path("jobs", job, "why"))

    def queue(self, *, limit: int | None = None) -> builtins.list[QueueEntry]:
        return self._api.get(list[QueueEntry], path("queue"), limit=limit)

    def act(self, job: JobRef, verb: JobAction) -> Ticket:
        return self._api.post(Ticket, path("jobs", job, verb))

    def extend(self, job: JobRef, span_s: float) -> JobView:
        return self._api.post(JobView, path("jobs", job, "extend"), {"span_s": span_s})

    def set_priority(self, job: JobRef, priority: int) -> JobView:
        return self._api.post(JobView, path("jobs", job, "priority"), {"priority": priority})

    def watch(self, job: JobRef) -> Iterator[JobView]:
        """Yield the job as it is, then at each change and every few seconds, without end."""
        view = self._api.retrier.read(partial(self.changed, job))
        while True:
            yield view
            view = self._api.retrier.read(partial(self.changed, view.id, view.revision))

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

    def changed(self, job: JobRef, revision: int = -1, timeout_s: float = LONG_POLL_S) -> JobView:
        """Return the job once its revision is not the one given, or the time is up."""
        target = path("jobs", job, "change")
        return self._api.get(JobView, target, revision=revision, timeout_s=timeout_s)
