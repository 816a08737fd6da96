"""`vmq reservation`."""

from datetime import date, datetime, time, tzinfo
from typing import Any

import click
from tzlocal import get_localzone_name

from vmq.cli.options import examples, json_option, pass_client
from vmq.cli.output import Columns, cell, print_rows, report
from vmq.cli.params import SIZE, SPAN, Parsed, name_of
from vmq.client import Client
from vmq.model.errors import Invalid
from vmq.model.reservations import ReservationSpec, find_zone, keeps_local_time, parse_date_or_time
from vmq.model.units import format_size, format_span, to_utc
from vmq.model.views.reservations import ReservationView

_WHEN = Parsed("time", parse_date_or_time)
_COLUMNS: Columns[ReservationView] = {
    "name": lambda view: view.name,
    "project": lambda view: view.project,
    "seats": lambda view: _seats(view),
    "cpus": lambda view: view.cpus,
    "memory": lambda view: format_size(view.memory_mib),
    "time": lambda view: format_span(view.time_s),
    "every": lambda view: view.every_s and format_span(view.every_s),
    "next": lambda view: f"open since {cell(view.starts[0])}" if view.is_open else view.starts[0],
    "last": lambda view: view.starts[-1],
    "left": lambda view: len(view.starts),
    "skipped": lambda view: len(view.skipped),
    "jobs": lambda view: view.jobs,
}


@click.group(epilog=examples("vmq reservation list"))
def reservation() -> None:
    """Book room for a project's VMs, once or again and again."""


@reservation.command(
    epilog=examples(
        "vmq reservation add exam --at 2030-06-03T09:00 --time 3h --count 30 --memory 2G",
        "vmq reservation add lab --at 2030-02-04T10:00 --time 2h --count 30 --memory 2G "
        "--every 7d --until 2030-05-27",
    )
)
@click.argument("name", type=name_of("reservation"))
@click.option("--project", metavar="NAME", help="By default, your first project.")
@click.option("--at", type=_WHEN, required=True, help="The first start.")
@click.option("--time", "time_s", type=SPAN, required=True, help="How long each occurrence lasts.")
@click.option("--count", type=int, required=True, metavar="N", help="How many seats, one for a VM.")
@click.option("--cpus", type=int, default=1, metavar="N", help="vCPUs per seat. By default, 1.")
@click.option("--memory", "memory_mib", type=SIZE, required=True, help="Memory per seat.")
@click.option("--every", "every_s", type=SPAN, help="Repeat it. Whole days keep their local hour.")
@click.option("--until", type=_WHEN, help="The last day, or the latest start.")
@click.option("--skip", type=_WHEN, multiple=True, help="Leave out this date or time.")
@click.option("--time-zone", metavar="NAME", help="Such as Europe/Berlin. By default, yours.")
@click.option("--where", metavar="EXPR", help="Use hosts whose labels and capabilities match.")
@json_option
@pass_client
def add(
    client: Client,
    at: date,
    until: date | None,
    skip: tuple[date, ...],
    time_zone: str | None,
    as_json: bool,
    **fields: Any,
) -> None:
    """Book seats, in which the jobs that name the reservation run."""
    zone = find_zone(time_zone) if time_zone else None
    needs_zone = keeps_local_time(fields["every_s"]) or bool(skip)
    spec = ReservationSpec(
        at=_moment(at, time.min, zone),
        until=_moment(until, time.max, zone) if until else None,
        skip=tuple(when.isoformat() for when in skip),
        time_zone=time_zone or _local_zone(is_needed=needs_zone),
        **fields,
    )
    view = client.reservations.add(spec)
    first, last = cell(view.starts[0]), cell(view.starts[-1])
    dates = f"{len(view.starts)} times from {first} to {last}" if last != first else f"at {first}"
    seats = f"{view.count} seat{'s' * (view.count > 1)} for {format_span(view.time_s)}"
    report(view, f"reservation {view.name} has {seats}, {dates}", as_json)


@reservation.command("list", epilog=examples("vmq reservation list"))
@json_option
@pass_client
def list_reservations(client: Client, as_json: bool) -> None:
    """List the reservations of your projects. --json gives every date."""
    print_rows(client.reservations.list(), _COLUMNS, as_json, empty="no reservation is booked")


@reservation.command(epilog=examples("vmq reservation skip lab 2030-04-22"))
@click.argument("name")
@click.argument("when", type=_WHEN)
@json_option
@pass_client
def skip(client: Client, name: str, when: date, as_json: bool) -> None:
    """Leave out the occurrences on a date, or the one at a time."""
    view = client.reservations.skip(name, to_utc(when) if isinstance(when, datetime) else when)
    text = f"reservation {view.name} skips {cell(when)}; it has {len(view.starts)} left"
    report(view, f"{text}, from {cell(view.starts[0])}", as_json)


@reservation.command(epilog=examples("vmq reservation remove lab"))
@click.argument("name")
@json_option
@pass_client
def remove(client: Client, name: str, as_json: bool) -> None:
    """Give the seats up. Its jobs are suspended, and stay."""
    client.reservations.remove(name)
    report({"removed": name}, f"removed reservation {name}", as_json)


def _seats(view: ReservationView) -> str:
    is_short = view.usable_seats < view.count
    return f"{view.usable_seats} of {view.count}" if is_short else str(view.count)


def _moment(when: date, of_day: time, zone: tzinfo | None) -> datetime:
    """A time that the zone's clocks skip is refused, as is one that comes twice."""
    moment = when if isinstance(when, datetime) else datetime.combine(when, of_day)
    if moment.tzinfo or zone is None:
        return to_utc(moment)
    first, second = (to_utc(moment.replace(tzinfo=zone, fold=fold)) for fold in (0, 1))
    if first != second:
        raise Invalid(f"{moment.isoformat()} comes twice in {zone}; add an offset, or give UTC")
    return first


def _local_zone(*, is_needed: bool) -> str:
    try:
        return find_zone(get_localzone_name() or "").key
    except (LookupError, ValueError, Invalid):
        if is_needed:
            raise Invalid("this machine's time zone has no name; give --time-zone") from None
        return "UTC"
