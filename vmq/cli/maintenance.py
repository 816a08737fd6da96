"""`vmq host maintenance`."""

from datetime import UTC, datetime, timedelta

import click

from vmq.cli.options import examples, json_option, pass_client
from vmq.cli.output import Columns, cell, print_rows, report
from vmq.cli.params import SPAN, TIME
from vmq.client import Client
from vmq.model.views.cluster import MaintenanceView

_COLUMNS: Columns[MaintenanceView] = {
    "id": lambda window: window.id,
    "host": lambda window: window.host,
    "start": lambda window: window.start,
    "end": lambda window: window.end,
    "note": lambda window: window.note,
}


@click.group(epilog=examples("vmq host maintenance list"))
def maintenance() -> None:
    """Book hosts, so that no job is on them at a given time."""


@maintenance.command(
    epilog=examples("vmq host maintenance add host1 --at 2030-01-31T08:00 --time 2h")
)
@click.argument("host")
@click.option("--at", type=TIME, help="The start. By default, now.")
@click.option("--time", "time_s", type=SPAN, help="How long it takes.")
@click.option("--until", type=TIME, help="The end, in place of --time.")
@click.option("--note", default="", help="What it is for. Every user sees this.")
@json_option
@pass_client
def add(
    client: Client,
    host: str,
    at: datetime | None,
    time_s: float | None,
    until: datetime | None,
    note: str,
    as_json: bool,
) -> None:
    """Book a host for maintenance."""
    if (time_s is None) == (until is None):
        raise click.UsageError("give either --time or --until")
    start = at or datetime.now(UTC)
    try:
        end = until or start + timedelta(seconds=time_s or 0)
    except OverflowError:
        raise click.UsageError("--at is too far ahead") from None
    window = client.hosts.book_maintenance(host, start, end, note)
    period = f"from {cell(window.start)} to {cell(window.end)}"
    report(window, f"booking {window.id}: {host} {period}", as_json)


@maintenance.command("list", epilog=examples("vmq host maintenance list"))
@json_option
@pass_client
def list_windows(client: Client, as_json: bool) -> None:
    """List the maintenance that is booked."""
    print_rows(client.hosts.maintenance(), _COLUMNS, as_json, empty="no maintenance is booked")


@maintenance.command(epilog=examples("vmq host maintenance remove 3"))
@click.argument("window", type=click.IntRange(1), metavar="ID")
@json_option
@pass_client
def remove(client: Client, window: int, as_json: bool) -> None:
    """Cancel a booking."""
    client.hosts.cancel_maintenance(window)
    report({"removed": window}, f"cancelled booking {window}", as_json)
