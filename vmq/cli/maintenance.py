"""`vmq host maintenance`."""

from datetime import UTC, datetime, timedelta

import click

from vmq.cli.options import examples, json_option, pass_client
from vmq.cli.output import Columns, cell, print_rows, report
from vmq.cli.params import SPAN, TIME
from vmq.client import Client
from vmq.model.views.cluster import MaintenanceView

_COLUMNS: Columns[MaintenanceView] = {
    "id": lambda booking: booking.id,
    "host": lambda booking: booking.host,
    "start": lambda booking: booking.start,
    "end": lambda booking: booking.end,
    "note": lambda booking: booking.note,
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
@click.option("--note", default="", help="What it is for.")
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
    booking = client.hosts.book_maintenance(host, start, end, note)
    period = f"from {cell(booking.start)} to {cell(booking.end)}"
    report(booking, f"booking {booking.id}: {host} {period}", as_json)


@maintenance.command("list", epilog=examples("vmq host maintenance list"))
@json_option
@pass_client
def list_bookings(client: Client, as_json: bool) -> None:
    """List the maintenance that is booked."""
    print_rows(client.hosts.maintenance(), _COLUMNS, as_json, empty="no maintenance is booked")


@maintenance.command(epilog=examples("vmq host maintenance remove 3"))
@click.argument("booking", type=click.IntRange(1), metavar="ID")
@json_option
@pass_client
def remove(client: Client, booking: int, as_json: bool) -> None:
    """Cancel a booking."""
    client.hosts.cancel_maintenance(booking)
    report({"removed": booking}, f"cancelled booking {booking}", as_json)
