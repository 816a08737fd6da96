"""`vmq limit`."""

from collections.abc import Callable
from typing import Any

import click

from vmq.cli.members import only_project
from vmq.cli.options import Callback, examples, json_option, only_given, pass_client, stacked
from vmq.cli.output import Columns, devices_of, print_note, print_rows, report, used_of
from vmq.cli.params import ALLOWANCE, SIZE, OrNone
from vmq.client import Client
from vmq.model.errors import NotFound
from vmq.model.units import format_size
from vmq.model.views.limits import LimitsView

_OPTIONS: dict[str, tuple[str, dict[str, Any], str]] = {
    "max_cpus": ("max-cpus", {"type": OrNone(click.INT), "metavar": "N|NONE"}, "vCPUs at once"),
    "max_memory_mib": ("max-memory", {"type": OrNone(SIZE)}, "Memory at once"),
    "max_jobs": ("max-jobs", {"type": OrNone(click.INT), "metavar": "N|NONE"}, "Running jobs"),
    "devices": ("devices", {"type": ALLOWANCE}, "Devices of these kinds at once"),
    "max_reserved_cpu_hours": (
        "max-reserved-cpu-hours",
        {"type": OrNone(click.FLOAT), "metavar": "N|NONE"},
        "vCPU-hours still to run in jobs that use a right",
    ),
}


def limit_options(prefix: str, whose: str) -> Callable[[Callback], Callback]:
    """An option for each field of `UserLimits`."""
    return stacked(
        *(
            click.option(
                f"--{prefix}{flag}",
                prefix.replace("-", "_") + field,
                help=f"{what}, for {whose}.",
                **kind,
            )
            for field, (flag, kind, what) in _OPTIONS.items()
        )
    )


def _hours(hours: float | None) -> str:
    return "endless" if hours is None else f"{hours:g}"


def _is_past_a_cap(view: LimitsView) -> bool:
    used, limits = view.used, view.limits
    pairs = (
        (used.cpus, limits.max_cpus),
        (used.memory_mib, limits.max_memory_mib),
        (used.jobs, limits.max_jobs),
        *((used.devices.get(kind, 0), cap) for kind, cap in limits.devices.items()),
    )
    return any(cap is not None and held > cap for held, cap in pairs)


_COLUMNS: Columns[LimitsView] = {
    "project": lambda row: row.project,
    "user": lambda row: row.user,
    "cpus": lambda row: used_of(row.used.cpus, row.limits.max_cpus),
    "memory": lambda row: used_of(row.used.memory_mib, row.limits.max_memory_mib, format_size),
    "jobs": lambda row: used_of(row.used.jobs, row.limits.max_jobs),
    "devices": lambda row: devices_of(row.used.devices, row.limits.devices),
    "reserved cpu-hours": lambda row: used_of(
        row.used.reserved_cpu_hours, row.limits.max_reserved_cpu_hours, _hours
    ),
    "own": lambda row: tuple(_OPTIONS[name][0] for name in row.own if name in _OPTIONS),
}
_project_option = click.option(
    "--project", metavar="NAME", help="By default, the one that you manage."
)


@click.group(epilog=examples("vmq limit list"))
def limit() -> None:
    """See and set what each user of a project may hold."""


@limit.command("list", epilog=examples("vmq limit list --project course"))
@click.option("--project", metavar="NAME", help="Only in this project.")
@click.option("--user", metavar="NAME", help="Only this user's.")
@json_option
@pass_client
def list_limits(client: Client, project: str | None, user: str | None, as_json: bool) -> None:
    """List users' limits, with what each holds now.

    OWN names those that were set for that user, and do not follow the project's.
    """
    projects = [project] if project else [each.name for each in client.projects.list()]
    rows = [row for name in projects for row in client.limits.list(name)]
    if user and not (rows := [row for row in rows if row.user == user]):
        raise NotFound(f"there is no user {user!r} whose limits you may see")
    print_rows(rows, _COLUMNS, as_json, empty="no users")


@limit.command("set", epilog=examples("vmq limit set ada --project course --max-cpus 8"))
@click.argument("user")
@_project_option
@limit_options("", "this user")
@json_option
@pass_client
def change(client: Client, user: str, project: str | None, as_json: bool, **limits: Any) -> None:
    """Give one user other limits than the project's. Lowering one stops nothing."""
    if not (changes := only_given(limits)):
        raise click.UsageError("name a limit to set")
    project = project or only_project(client.about(), ())
    view = client.limits.change(project, user, **changes)
    report(view, f"changed the limits of {user} in project {project}", as_json)
    if _is_past_a_cap(view):
        print_note(f"{user} holds more than that now; what runs goes on, and new starts wait")


@limit.command(epilog=examples("vmq limit reset ada --project course"))
@click.argument("user")
@_project_option
@json_option
@pass_client
def reset(client: Client, user: str, project: str | None, as_json: bool) -> None:
    """Give a user the project's limits again."""
    project = project or only_project(client.about(), ())
    view = client.limits.reset(project, user)
    report(view, f"{user} has the limits of project {project} again", as_json)
