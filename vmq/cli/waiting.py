"""Waits for jobs with their output and results, for `vmq run` and `vmq wait`."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path

from vmq.cli.output import print_error, print_note, write_output
from vmq.cli.progress import describe_job, describe_tasks, progress_bar
from vmq.client import Client, Result, State
from vmq.client.commands import exit_status
from vmq.model.errors import Refused
from vmq.model.results import UNSUCCESSFUL, describe
from vmq.model.views.jobs import JobView

_MAX_LISTED = 10
_SLOW_STATES = (State.STARTING, State.SUSPENDED, State.UNKNOWN)


class _Blocked(Exception):
    """The job cannot go on unless one that it awaits is retried."""

    def __init__(self, job: JobView) -> None:
        self.job = job


def wait_for_job(
    client: Client,
    job: JobView,
    into: Path,
    blocked: Collection[int] | None = None,
    *,
    on_output: Callable[[str, bytes], None] = write_output,
    on_change: Callable[[JobView], None] = lambda _: None,
) -> int:
    """Return the exit code. Given the jobs that are `blocked`, do not wait behind a failure."""
    if job.tasks is None:
        return _wait_for_command(client, job, into, blocked, on_output, on_change)
    return _wait_for_array(client, job, into, blocked)


def wait_for_jobs(client: Client, jobs: Sequence[JobView], into: Path) -> tuple[int, list[JobView]]:
    """Wait for each in turn. Return the exit code, and the jobs that turned out to be unneeded.

    A job has a higher id than any that it awaits, so their fate is known when its turn comes.
    If several users have a job of one name, each user gets a folder for their results.
    """
    codes, blocked, unneeded = [], set[int](), dict[int, JobView]()
    is_shared = len({(job.name, job.user) for job in jobs}) > len({job.name for job in jobs})
    for job in sorted(jobs, key=lambda job: job.id):
        folder = into / job.user / job.name if is_shared else into / job.name
        try:
            codes.append(code := wait_for_job(client, job, folder, blocked))
            if job.command and job.tasks is None:
                print_note(f"job {job.id} ({job.name}) exited with status {code}")
        except _Blocked as stopped:
            blocked.add(job.id)
            print_note(describe_job(stopped.job))
            unmet = [each for each in stopped.job.awaits if not each.is_met]
            if any(each.result is Result.SUCCEEDED or each.job in unneeded for each in unmet):
                unneeded[job.id] = stopped.job
            else:
                codes.append(1)
        except Refused as error:
            print_error(str(error))
            codes.append(1)
    return next((code for code in codes if code), 0), list(unneeded.values())


def _check_not_blocked(job: JobView, blocked: Collection[int] | None) -> None:
    if blocked is not None and job.waits_for_dependency:
        unmet = (each for each in job.awaits if not each.is_met)
        if any(each.result or each.job in blocked for each in unmet):
            raise _Blocked(job)


def _wait_for_command(
    client: Client,
    job: JobView,
    into: Path,
    blocked: Collection[int] | None,
    on_output: Callable[[str, bytes], None],
    on_change: Callable[[JobView], None],
) -> int:
    reported: set[tuple[State, str | None]] = set()
    attempts, cold_reasons = {job.attempt}, set[str]()

    def show_progress(job: JobView) -> None:
        """Say why there is no output, and otherwise leave standard error to the command."""
        on_change(job)
        _check_not_blocked(job, blocked)
        if job.attempt not in attempts:
            attempts.add(job.attempt)
            print_note(f"job {job.id} ({job.name}) did not succeed; this is attempt {job.attempt}")
        if job.cold_reason and job.cold_reason not in cold_reasons:
            cold_reasons.add(job.cold_reason)
            print_note(f"job {job.id} ({job.name}) starts cold: {job.cold_reason}")
        is_waiting = job.reason and (job.in_queue or job.state in _SLOW_STATES)
        why = job.reason if is_waiting else job.pause_reason or job.hint
        if why and (job.state, why) not in reported:
            reported.add((job.state, why))
            print_note(describe_job(job))

    job = client.commands.follow(job.id, on_output, show_progress)
    if not job.command:
        if job.state in (State.FAILED, State.CANCELLED):
            raise Refused(describe_job(job))
        print_note(describe_job(job))
        return 0
    missing = client.commands.fetch_results(job, into)
    status = exit_status(job)
    if missing:
        print_error(f"the command left no {', '.join(missing)} to fetch")
    return status or bool(missing)


def _wait_for_array(
    client: Client, job: JobView, into: Path, blocked: Collection[int] | None
) -> int:
    with progress_bar() as show:

        def show_progress(job: JobView) -> None:
            counts = job.tasks or {}
            ended = sum(counts.get(result, 0) for result in Result)
            is_idle = job.reason and State.RUNNING not in counts and job.result is None
            why = f"; {job.reason}" if is_idle else ""
            show(ended, sum(counts.values()), f"{job.name}: {describe_tasks(job)}{why}")
            _check_not_blocked(job, blocked)

        try:
            job = client.jobs.wait_for_result(job.id, show_progress)
        except _Blocked as stopped:
            client.commands.fetch_results(stopped.job, into)
            raise
    if missing := client.commands.fetch_results(job, into):
        print_error(f"{len(missing):,} paths were not there to fetch, such as {missing[0]}")
    return bool(missing) if job.result is Result.SUCCEEDED else _report_failures(client, job)


def _report_failures(client: Client, job: JobView) -> int:
    """Return the status of the first task that failed by itself, or else 1."""
    counts = job.tasks or {}
    list_tasks = partial(client.jobs.list, array=job.id, limit=_MAX_LISTED)
    listed = [
        (task, result)
        for result in UNSUCCESSFUL
        if result in counts
        for task in client.with_retries(partial(list_tasks, result=result))
    ]
    for task, result in listed[:_MAX_LISTED]:
        print_note(f"task {task.name} {describe(result, task.exit_status)}")
    failures = sum(counts.get(result, 0) for result in UNSUCCESSFUL)
    print_error(
        f"{failures:,} of {sum(counts.values()):,} tasks did not succeed; see `vmq list --array "
        f"{job.name}` and `vmq logs TASK`, then `vmq retry {job.name}`"
    )
    return next((task.exit_status or 1 for task, result in listed if result is Result.FAILED), 1)
