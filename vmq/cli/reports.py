"""`vmq events`, `stats`, `usage`, `shares` and `export`."""

import time
from datetime import datetime
from functools import partial
from typing import Any, TextIO

import click

from vmq.cli.options import (
    at_most_one,
    complete_job,
    csv_option,
    examples,
    json_option,
    pass_client,
    period_options,
)
from vmq.cli.output import Columns, cell, print_csv, print_json, print_rows, say
from vmq.client import Client
from vmq.model.names import Ref
from vmq.model.units import MIB, format_size
from vmq.model.views.accounts import ShareRow, UsageRow
from vmq.model.views.jobs import EventView, VmStats

_FOLLOW_S = 0.5
_optional_job = click.argument("job", required=False, shell_complete=complete_job)

_EVENT_COLUMNS: Columns[EventView] = {
    "time": lambda event: event.at,
    "job": lambda event: event.job_name and str(Ref(None, event.job_owner, event.job_name)),
    "host": lambda event: event.host,
    "by": lambda event: event.user,
    "event": lambda event: event.state or event.kind,
    "message": lambda event: event.message,
}
_STATS_COLUMNS: Columns[VmStats] = {
    "vm": lambda stats: str(Ref(None, stats.owner, stats.vm)),
    "project": lambda stats: stats.project,
    "host": lambda stats: stats.host,
    "cpu %": lambda stats: stats.cpu_percent,
    "memory": lambda stats: format_size(stats.memory_mib),
    "disk": lambda stats: format_size(stats.disk_used_mib),
    "read": lambda stats: format_size(stats.disk_read_bytes / MIB),
    "written": lambda stats: format_size(stats.disk_written_bytes / MIB),
    "received": lambda stats: format_size(stats.received_bytes / MIB),
    "sent": lambda stats: format_size(stats.sent_bytes / MIB),
}
_USAGE_COLUMNS: Columns[UsageRow] = {
    "project": lambda row: row.project,
    "user": lambda row: row.user,
    "jobs": lambda row: row.jobs,
    "cpu_hours": lambda row: round(row.cpu_hours, 6),
    "memory_gib_hours": lambda row: round(row.memory_gib_hours, 6),
    "device_hours": lambda row: " ".join(f"{k}={h:.6g}" for k, h in row.device_hours.items()),
}
_SHARE_COLUMNS: Columns[ShareRow] = {
    "project": lambda row: row.project,
    "user": lambda row: row.user,
    "share": lambda row: row.share,
    "cpu_hours": lambda row: row.cpu_hours,
    "memory_gib_hours": lambda row: row.memory_gib_hours,
    "used": lambda row: row.used,
    "factor": lambda row: row.factor,
}


@click.command(epilog=examples("vmq events web", "vmq events --follow"))
@_optional_job
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Show only the latest N.")
@click.option("--after", type=click.IntRange(0), metavar="ID", help="Begin after this event.")
@click.option("--follow", "-f", is_flag=True, help="Go on until Ctrl-C, one event per line.")
@json_option
@pass_client
def events(client: Client, job: str | None, follow: bool, as_json: bool, **page: Any) -> None:
    """Show what happened to a job, or to all that you may see."""
    if follow:
        _follow_events(client, job, as_json, **page)
    else:
        print_rows(client.reports.events(job, **page), _EVENT_COLUMNS, as_json, empty="no events")


def _follow_events(
    client: Client, job: str | None, as_json: bool, *, after: int | None, limit: int | None
) -> None:
    # A name may pass to another job; the id does not.
    fetch = partial(client.reports.events, job and client.jobs.get(job).id)
    batch, last = fetch(after=after, limit=limit), after or 0
    while True:
        for event in batch:
            last = event.id
            if as_json:
                print_json(event, indent=-1)
            else:
                say("  ".join(cell(get(event)).ljust(10) for get in _EVENT_COLUMNS.values()))
        if not batch:
            time.sleep(_FOLLOW_S)
        batch = client.with_retries(partial(fetch, after=last))


@click.command(epilog=examples("vmq stats web"))
@_optional_job
@json_option
@pass_client
def stats(client: Client, job: str | None, as_json: bool) -> None:
    """Show what running VMs use of CPU, memory, disk and network."""
    print_rows(client.reports.stats(job), _STATS_COLUMNS, as_json, empty="no samples")


@click.command(epilog=examples("vmq usage --since 2030-01-01 --until 2030-02-01 --csv"))
@period_options
@click.option("--project", metavar="NAME", help="Only this project's usage.")
@csv_option
@json_option
@pass_client
def usage(client: Client, as_csv: bool, as_json: bool, **filters: Any) -> None:
    """Total vCPU-hours and GiB-hours by project and user."""
    at_most_one(csv=as_csv, json=as_json)
    rows = client.reports.usage(**filters)
    if as_csv:
        print_csv(rows, _USAGE_COLUMNS)
    else:
        print_rows(rows, _USAGE_COLUMNS, as_json, empty="nothing ran in this period")


@click.command(epilog=examples("vmq shares"))
@json_option
@pass_client
def shares(client: Client, as_json: bool) -> None:
    """Show the shares and past use behind each priority."""
    print_rows(client.reports.shares(), _SHARE_COLUMNS, as_json, empty="no projects")


@click.command(epilog=examples("vmq export --since 2030-01-01 --output january.csv"))
@period_options
@click.option(
    "--output",
    "-o",
    type=click.File("w", encoding="utf-8", lazy=True),
    metavar="FILE",
    default="-",
    help="By default, standard output.",
)
@pass_client
def export(client: Client, since: datetime | None, until: datetime | None, output: TextIO) -> None:
    """Write the ended jobs as CSV for `vmq simulate`. For admins."""
    click.echo(client.reports.workload(since=since, until=until), output, nl=False)
