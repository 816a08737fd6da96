"""`vmq queue` and `why`: who waits, and for what."""

import click

from vmq.cli.options import examples, job_argument, json_option, pass_client
from vmq.cli.output import (
    Columns,
    estimate,
    print_details,
    print_json,
    print_rows,
    size_cell,
    span_cell,
    table,
)
from vmq.client import Client
from vmq.model.states import State
from vmq.model.views.jobs import Explanation, JobView, QueueEntry
from vmq.model.views.summaries import QueueRow

_COLUMNS: Columns[QueueEntry | QueueRow] = {
    "pos": lambda entry: entry.position,
    "id": lambda entry: entry.id,
    "name": lambda entry: entry.name,
    "state": lambda entry: entry.state,
    "project": lambda entry: entry.project,
    "user": lambda entry: entry.user,
    "vms": lambda entry: entry.count,
    "cpus": lambda entry: entry.cpus,
    "memory": lambda entry: size_cell(entry.memory_mib),
    "time": lambda entry: entry.time_s and span_cell(entry.time_s),
    "estimated start": lambda entry: estimate(entry.estimated_start, entry.estimate_is_rough),
    "reason": lambda entry: entry.reason,
}


@click.command(epilog=examples("vmq queue --limit 20"))
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Show only the first N.")
@json_option
@pass_client
def queue(client: Client, limit: int | None, as_json: bool) -> None:
    """Show the waiting jobs in order, with reasons and estimates."""
    print_rows(client.jobs.queue_rows(limit=limit), _COLUMNS, as_json, empty="no job is waiting")


@click.command(epilog=examples("vmq why web"))
@job_argument
@json_option
@pass_client
def why(client: Client, job: str, as_json: bool) -> None:
    """Say what a job waits for, and who is ahead of it."""
    print_explanation(client.jobs.why(job), as_json)


def estimate_details(job: JobView | Explanation) -> dict[str, object]:
    has_run = job.estimated_suspension or job.state in (State.SUSPENDING, State.SUSPENDED)
    start = estimate(job.estimated_start, job.estimate_is_rough)
    return {
        "estimated suspension": job.estimated_suspension,
        "estimated resume" if has_run else "estimated start": start,
    }


def print_explanation(explanation: Explanation, as_json: bool) -> None:
    if as_json:
        print_json(explanation)
        return
    removed = (f"{count} by {name}" for name, count in explanation.removed.items() if count)
    is_real, stop_reason = explanation.job is not None, explanation.stop_reason
    is_in_reason = explanation.reason.startswith(stop_reason or "")
    print_details(
        {
            "job": f"{explanation.job} ({explanation.name})" if is_real else "not submitted",
            "state": explanation.state if is_real else None,
            "reason": explanation.reason,
            "hint": explanation.hint,
            "stopped because": None if is_in_reason else stop_reason,
            "position": explanation.position,
            **estimate_details(explanation),
            "booked start": explanation.booked_start,
            "hosts": explanation.hosts,
            "hosts removed": ", ".join(removed),
        }
    )
    if explanation.ahead:
        click.echo(f"\nAhead of it:\n{table(explanation.ahead, _COLUMNS)}")
