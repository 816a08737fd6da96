"""`vmq project`."""

from typing import Any

import click

from vmq.cli.closing import close
from vmq.cli.limits import limit_options
from vmq.cli.options import examples, json_option, only_given, pass_client, stacked
from vmq.cli.output import (
    Columns,
    devices_of,
    print_details,
    print_json,
    print_rows,
    report,
    used_of,
)
from vmq.cli.params import ALLOWANCE, SIZE, SPAN, OrNone, Parsed, name_of
from vmq.client import Client
from vmq.model.errors import Invalid
from vmq.model.projects import Right, Terms
from vmq.model.units import format_bytes, format_size, format_span
from vmq.model.views.accounts import ProjectView


def _parse_rights(text: str) -> tuple[Right, ...]:
    names = [name.lstrip("-") for name in text.lower().replace(",", " ").split()]
    if names in (["none"], ["all"]):
        return tuple(Right) if names == ["all"] else ()
    try:
        return tuple(map(Right, dict.fromkeys(names)))
    except ValueError:
        raise Invalid(f"{text!r} is not a list of {', '.join(Right)}, nor all or none") from None


def _private(project: ProjectView) -> str | None:
    if not (project.private_cpus or project.private_memory_mib):
        return None
    return f"{project.private_cpus} vCPUs, {format_size(project.private_memory_mib)}"


_COLUMNS: Columns[ProjectView] = {
    "name": lambda project: project.name,
    "share": lambda project: project.share,
    "ttl": lambda project: format_span(project.ttl_s),
    "cpus": lambda p: used_of(p.booked.cpus, p.max_cpus),
    "memory": lambda p: used_of(p.booked.memory_mib, p.max_memory_mib, format_size),
    "disk": lambda p: used_of(p.booked.disk_mib, p.max_disk_mib, format_size),
    "devices": lambda project: devices_of(project.booked.devices, project.devices),
    "private": _private,
    "users": lambda project: len(project.users),
    "isolated": lambda project: project.isolated,
    "rights": lambda project: project.rights,
}

_terms_options = stacked(
    click.option("--share", type=float, metavar="N", help="Its weight in fair share. Initially 1."),
    click.option(
        "--isolated/--no-isolated",
        default=None,
        help="Whether members see and act on only their own jobs and data. Initially not.",
    ),
    click.option("--ttl", "ttl_s", type=SPAN, help="Longest shared job. Initially 1d."),
    click.option("--max-cpus", type=OrNone(click.INT), metavar="N|NONE", help="A cap on vCPUs."),
    click.option("--max-memory", "max_memory_mib", type=OrNone(SIZE), help="A cap on memory."),
    click.option("--max-disk", "max_disk_mib", type=OrNone(SIZE), help="A cap on disk."),
    click.option(
        "--max-storage",
        "max_storage_mib",
        type=OrNone(SIZE),
        help="A cap on its images, datasets, caches and all else that it stores.",
    ),
    click.option(
        "--devices",
        type=ALLOWANCE,
        help="How many devices of each kind its jobs may hold at once. Initially none.",
    ),
    click.option(
        "--warm/--cold", default=None, help="How its commands start by default. Initially cold."
    ),
    click.option("--private-cpus", type=int, metavar="N", help="Guaranteed vCPUs."),
    click.option("--private-memory", "private_memory_mib", type=SIZE, help="Guaranteed memory."),
    click.option(
        "--rights",
        type=Parsed("list", _parse_rights),
        help=f"Which of these options its jobs may use: {','.join(Right)}, all or none.",
    ),
    click.option(
        "--max-reserved-cpu-hours",
        type=OrNone(click.FLOAT),
        metavar="N|NONE",
        help="A cap on the vCPU-hours still to run in jobs that use a right.",
    ),
    click.option(
        "--max-advance", "max_advance_s", type=OrNone(SPAN), help="How far ahead it may reserve."
    ),
    limit_options("user-", "each of its users"),
)


@click.group(epilog=examples("vmq project list"))
def project() -> None:
    """Manage projects: their shares, quotas and rights."""


project.add_command(close)


@project.command(epilog=examples("vmq project add physics --share 3 --max-cpus 64 --rights at,now"))
@click.argument("name", type=name_of("project"))
@_terms_options
@json_option
@pass_client
def add(client: Client, name: str, as_json: bool, **terms: Any) -> None:
    """Add a project."""
    given = only_given(terms)
    view = client.projects.add(name, Terms(**given))
    if view.isolated and given.get("user_max_reserved_cpu_hours", 0) is None:
        view = client.projects.change(name, user_max_reserved_cpu_hours=None)  # not its default
    report(view, f"added project {name}", as_json)


@project.command("set", epilog=examples("vmq project set physics --ttl 7d --max-cpus none"))
@click.argument("name")
@_terms_options
@json_option
@pass_client
def change(client: Client, name: str, as_json: bool, **terms: Any) -> None:
    """Change a project. A quota lowered below its use stops nothing."""
    if not (changes := only_given(terms)):
        raise click.UsageError("name something to change")
    Terms(**changes)  # JSON would turn a cap of `nan` into no cap
    report(client.projects.change(name, **changes), f"changed project {name}", as_json)


@project.command("list", epilog=examples("vmq project list"))
@json_option
@pass_client
def list_projects(client: Client, as_json: bool) -> None:
    """List projects, with what each has booked of its caps."""
    print_rows(client.projects.list(), _COLUMNS, as_json, empty="no projects")


@project.command(epilog=examples("vmq project storage physics"))
@click.argument("name")
@json_option
@pass_client
def storage(client: Client, name: str, as_json: bool) -> None:
    """Show what a project stores, by kind, and its storage quota."""
    view = client.projects.storage(name)
    if as_json:
        print_json(view)
        return
    kinds = {kind: format_bytes(size_bytes) for kind, size_bytes in view.kinds.items()}
    print_details(kinds | {"total": used_of(view.used_bytes, view.max_bytes, format_bytes)})


@project.command(epilog=examples("vmq project remove physics"))
@click.argument("name")
@json_option
@pass_client
def remove(client: Client, name: str, as_json: bool) -> None:
    """Remove a project that has nothing left. See also `vmq project close`."""
    client.projects.remove(name)
    report({"removed": name}, f"removed project {name}", as_json)
