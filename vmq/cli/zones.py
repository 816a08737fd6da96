"""`vmq zone`."""

from collections.abc import Callable
from typing import Any

import click

from vmq.cli.options import examples, json_option, pass_client, stacked, warn_if_given
from vmq.cli.output import Columns, print_details, print_json, print_rows, report
from vmq.cli.params import name_of
from vmq.client import Client
from vmq.model.units import format_size
from vmq.model.views.zones import Summary, ZoneChange, ZoneState, ZoneView


def _range(summary: Summary, name: str, write: Callable[[int], str] = str) -> str | None:
    if (found := summary.capabilities.get(name)) is None:
        return None
    return write(found.min) + ("" if found.min == found.max else f" to {write(found.max)}")


_FIGURES: Columns[Summary] = {
    "hosts": lambda summary: summary.hosts,
    "cpus a host": lambda summary: _range(summary, "cpus"),
    "memory a host": lambda summary: _range(summary, "memory_mib", format_size),
    "free cpus": lambda summary: summary.free.cpus,
    "free memory": lambda summary: format_size(summary.free.memory_mib),
}


def _figure(heading: str) -> Callable[[ZoneView], object]:
    return lambda zone: zone.summary and _FIGURES[heading](zone.summary)


_COLUMNS: Columns[ZoneView] = {
    "name": lambda zone: zone.name,
    "state": lambda zone: zone.state,
    "url": lambda zone: zone.url,
    "offset": lambda zone: zone.weight_offset,
    "scale": lambda zone: zone.weight_scale,
    "jobs": lambda zone: zone.jobs,
    **{heading: _figure(heading) for heading in _FIGURES},
    "seen": lambda zone: zone.seen_at,
    "error": lambda zone: zone.last_error if zone.state is ZoneState.OFFLINE else None,
}
_zone_options = stacked(
    click.option("--ca-file", metavar="PATH", help="Its CA, in a file on the control plane."),
    click.option(
        "--weight-offset",
        "--offset",
        type=float,
        metavar="N",
        help="Added to its cost. Initially 0.",
    ),
    click.option(
        "--weight-scale",
        "--scale",
        type=float,
        metavar="N",
        help="Multiplies its cost. Initially 1.",
    ),
)
_TOKEN_HELP = "The token of a user of the zone. It is never shown again."


@click.group(epilog=examples("vmq zone list"))
def zone() -> None:
    """Manage the clusters to which this one hands jobs."""


@zone.command(epilog=examples("vmq zone add east https://east.example:8642 --token vmq_3f9a"))
@click.argument("name", type=name_of("zone"))
@click.argument("url")
@click.option("--token", required=True, envvar="VMQ_ZONE_TOKEN", show_envvar=True, help=_TOKEN_HELP)
@_zone_options
@json_option
@pass_client
def add(client: Client, name: str, as_json: bool, **given: Any) -> None:
    """Add a zone, which must be up.

    URL may be several addresses of the zone, with commas between them.

    For `submit --zone any`, each zone gives a cost from 0 to 1, and the lowest offset + scale x
    cost wins.
    """
    _report_change(client.zones.add(name, ZoneChange(**given)), "added", as_json)


def _report_change(view: ZoneView, verb: str, as_json: bool) -> None:
    if "https:" not in view.url.lower():
        warn_if_given("ca_file", no_effect="without https")
    report(view, f"{verb} zone {view.name}", as_json)


@zone.command("list", epilog=examples("vmq zone list --json"))
@json_option
@pass_client
def list_zones(client: Client, as_json: bool) -> None:
    """List the zones, with their hosts' sizes and free resources."""
    print_rows(client.zones.list(), _COLUMNS, as_json, empty="no zones")


@zone.command("set", epilog=examples("vmq zone set east --weight-offset 0.5"))
@click.argument("name")
@click.option("--url", metavar="URL", help="Where the same cluster now is.")
@click.option("--token", help=_TOKEN_HELP)
@_zone_options
@json_option
@pass_client
def change(client: Client, name: str, as_json: bool, **given: Any) -> None:
    """Change a zone's address, token or weights."""
    if all(value is None for value in given.values()):
        raise click.UsageError("name something to change")
    _report_change(client.zones.change(name, ZoneChange(**given)), "changed", as_json)


@zone.command(epilog=examples("vmq zone remove east"))
@click.argument("name")
@click.option("--force", is_flag=True, help="Give up the jobs that it still has.")
@json_option
@pass_client
def remove(client: Client, name: str, force: bool, as_json: bool) -> None:
    """Remove a zone, and forget its token."""
    client.zones.remove(name, force=force)
    report({"removed": name}, f"removed zone {name}", as_json)


@zone.command(epilog=examples("vmq zone summary"))
@json_option
@pass_client
def summary(client: Client, as_json: bool) -> None:
    """Show this cluster as a parent would see it."""
    found = client.zones.summary()
    if as_json:
        print_json(found)
    else:
        print_details(
            {"id": found.cluster_id} | {name: get(found) for name, get in _FIGURES.items()}
        )
