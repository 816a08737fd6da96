"""`vmq project close`."""

import sys

import click

from vmq.cli.options import examples, json_option, pass_client
from vmq.cli.output import Columns, print_json, print_note, report, table
from vmq.cli.progress import progress
from vmq.client import Client
from vmq.model.errors import Refused
from vmq.model.views.closing import ClosingItem, ClosingView

_STAYS = "the project's usage stays on record; only admins will see its ended jobs and their output"


def _names(item: ClosingItem) -> str:
    is_cut = item.count > len(item.names)
    return ", ".join(item.names) + (", ..." if is_cut else "")


_COLUMNS: Columns[ClosingItem] = {
    "kind": lambda item: item.kind,
    "count": lambda item: item.count,
    "will be": lambda item: item.fate,
    "names": _names,
}


def _left(view: ClosingView) -> str:
    return "still to go: " + ", ".join(f"{item.kind} ({item.count:,})" for item in view.items)


@click.command(epilog=examples("vmq project close course --dry-run", "vmq project close course"))
@click.argument("name")
@click.option("--keep-users", is_flag=True, help="Keep those who are in no other project, too.")
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@json_option
@pass_client
def close(
    client: Client, name: str, keep_users: bool, dry_run: bool, yes: bool, as_json: bool
) -> None:
    """Remove a project with all that it has.

    It first says what will go, and asks. If it is interrupted, run it again.
    """
    planned = client.projects.preview_closing(name, keep_users=keep_users)
    if dry_run and as_json:
        print_json(planned)
    elif planned.items:
        click.echo(table(planned.items, _COLUMNS), err=as_json)
    print_note(_STAYS)
    if dry_run:
        return
    if not (yes or sys.stdin.isatty()):
        raise Refused("nothing was done, since there is no terminal to ask at; give --yes")
    if not (yes or click.confirm(f"Close project {name}? This cannot be undone.", err=True)):
        raise Refused("nothing was done")
    with progress() as show:
        client.projects.close(name, keep_users=keep_users, on_progress=lambda v: show(_left(v)))
    closed = ClosingView(project=name, items=planned.items, closed=True)
    report(closed, f"closed project {name}", as_json)
