"""What is going on, on standard error, while a command waits."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from vmq.cli.output import estimate, print_note, printable
from vmq.client import Client
from vmq.client.retry import GaveUp
from vmq.model.operations import OperationState
from vmq.model.states import ON_HOST, TRANSITIONAL
from vmq.model.views.jobs import JobView, OperationView
from vmq.model.views.summaries import JobStatus, JobSummary

_LINE_INTERVAL_S = 5.0


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Give a function that shows a line: by a spinner on a terminal, elsewhere when it changes."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("") as status:
            yield lambda line: status.update(Text(printable(line)))
        return
    last = None

    def show(line: str) -> None:
        nonlocal last
        if line != last:
            print_note(last := line)

    yield show


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int, str], None]]:
    """Give a function that shows how many of how many are done, with a line.

    A terminal gets a bar. Anything else gets the line when it has changed, but not too often.
    """
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

        columns = (
            BarColumn(20),
            MofNCompleteColumn(),
            TextColumn("{task.description}", markup=False),
        )
        with Progress(*columns, console=Console(stderr=True)) as bar:
            task = bar.add_task("", total=None)
            yield lambda done, total, line: bar.update(
                task, completed=done, total=total, description=printable(line)
            )
        return
    last, shown_at = None, -math.inf

    def show(done: int, total: int, line: str) -> None:
        nonlocal last, shown_at
        if line != last and (done == total or time.monotonic() - shown_at > _LINE_INTERVAL_S):
            last, shown_at = line, time.monotonic()
            print_note(f"[{done}/{total}] {line}")

    yield show


@contextmanager
def waiting_for(job: int) -> Iterator[None]:
    """If the client gives up on the cluster, say that the request stands, and where to look."""
    try:
        yield
    except GaveUp as error:
        raise GaveUp(
            f"{error}; the request was taken, so see `vmq show {job}`, or `vmq wait {job}` for the "
            "job's end"
        ) from None


def wait_until_started(client: Client, job: int) -> JobView:
    with waiting_for(job), progress() as show:

        def on_change(view: JobView) -> None:
            if view.in_queue or view.state in TRANSITIONAL:
                show(describe_job(view))

        return client.jobs.wait_until_started(job, on_change)


def wait_for_operation(client: Client, operation: OperationView) -> OperationView:
    with waiting_for(operation.job), progress() as show:

        def on_change(view: OperationView) -> None:
            if view.state is OperationState.PENDING:
                show(_describe_operation(view))

        return client.operations.wait(operation.id, on_change)


def describe_job(job: JobView | JobStatus) -> str:
    hosts = sorted({vm.host for vm in job.vms if vm.host and vm.state in ON_HOST})
    line = f"job {job.id} ({job.name}) is {job.state}"
    if job.tasks is not None:
        line += f" ({describe_tasks(job)})"
    if hosts:
        trouble = job.pause_reason or job.hint
        return f"{line} on {', '.join(hosts)}" + (f": {trouble}" if trouble else "")
    if job.reason:
        line += f": {job.reason}"
    if job.estimated_start:
        line += f"; estimated start {estimate(job.estimated_start, job.estimate_is_rough)}"
    return line


def describe_tasks(array: JobView | JobSummary | JobStatus) -> str:
    return ", ".join(f"{count:,} {status}" for status, count in (array.tasks or {}).items())


def _describe_operation(operation: OperationView) -> str:
    kind, step = (words.replace("_", " ") for words in (operation.kind, operation.step or "sent"))
    line = f"{kind} of {operation.vm}: {step}"
    return line if operation.progress is None else f"{line}, {operation.progress:.0%}"
