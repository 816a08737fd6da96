"""`vmq user`."""

from collections.abc import Sequence
from pathlib import Path

import click

from vmq.cli.options import at_most_one, csv_option, examples, json_option, pass_client
from vmq.cli.output import (
    Columns,
    print_csv,
    print_details,
    print_json,
    print_note,
    print_rows,
    report,
)
from vmq.cli.params import SPAN, name_of
from vmq.cli.user_file import UserFile, read_user_file
from vmq.client import Client
from vmq.model.views.accounts import IssuedToken, TokenView, UserChange, UserView

_MAX_LISTED = 10
_COLUMNS: Columns[UserView] = {
    "name": lambda user: user.name,
    "admin": lambda user: user.admin,
    "projects": lambda user: user.projects,
}
_ISSUED_COLUMNS: Columns[IssuedToken] = {
    "name": lambda issued: issued.name,
    "projects": lambda issued: " ".join(issued.projects),
    "expires": lambda issued: issued.expires_at,
    "token": lambda issued: issued.token,
}
_TOKEN_COLUMNS: Columns[TokenView] = {
    "id": lambda token: token.id,
    "created": lambda token: token.created_at,
    "expires": lambda token: token.expires_at or "never",
}
_projects_option = click.option(
    "--project",
    "projects",
    metavar="NAME",
    multiple=True,
    help="May be repeated. The first is the default for their jobs.",
)
_expires_option = click.option(
    "--expires", "lifetime_s", type=SPAN, help="How long the token lasts. By default, for ever."
)


@click.group(epilog=examples("vmq user list"))
def user() -> None:
    """Manage users and their tokens."""


@user.command(epilog=examples("vmq user add ada --project physics --project biology"))
@click.argument("name", type=name_of("user"))
@_projects_option
@click.option("--admin", is_flag=True, help="Let them do everything, in every project.")
@_expires_option
@json_option
@pass_client
def add(
    client: Client,
    name: str,
    projects: tuple[str, ...],
    admin: bool,
    lifetime_s: float | None,
    as_json: bool,
) -> None:
    """Add a user, and print their first token."""
    if not projects and not admin:
        raise click.UsageError("give --project or --admin")
    wanted = UserView(name=name, admin=admin, projects=projects)
    _print_token(client.users.add([wanted], lifetime_s=lifetime_s)[0], as_json)


@user.command(
    "import", epilog=examples("vmq user import class.csv --project cs101 --csv > tokens.csv")
)
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--project", "projects", metavar="NAME", multiple=True, help="For rows that name none."
)
@_expires_option
@csv_option
@json_option
@pass_client
def import_users(
    client: Client,
    file: Path,
    projects: tuple[str, ...],
    lifetime_s: float | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Add all the users in a CSV file or none, and print their tokens.

    The columns are name (or username, login or user), and optionally project and admin. Several
    projects in one cell have spaces between them. Other columns are ignored.

    A roster from Canvas, Moodle or the like is read as it is, with names from its logins or its
    email addresses. Rows that are no student are skipped.
    """
    at_most_one(csv=as_csv, json=as_json)
    found = read_user_file(file, projects)
    issued = client.users.add(found.users, lifetime_s=lifetime_s)
    _print_what_was_read(found)
    if as_csv:
        print_csv(issued, _ISSUED_COLUMNS)
    else:
        print_rows(issued, _ISSUED_COLUMNS, as_json, empty="no users")


@user.command("list", epilog=examples("vmq user list"))
@json_option
@pass_client
def list_users(client: Client, as_json: bool) -> None:
    """List the users."""
    print_rows(client.users.list(), _COLUMNS, as_json, empty="no users")


@user.command("set", epilog=examples("vmq user set ada --project biology --no-admin"))
@click.argument("name")
@_projects_option
@click.option("--admin/--no-admin", default=None, help="Whether they may do everything.")
@json_option
@pass_client
def change(
    client: Client, name: str, projects: tuple[str, ...], admin: bool | None, as_json: bool
) -> None:
    """Replace a user's projects, or change whether they are an admin."""
    if admin is None and not projects:
        raise click.UsageError("name something to change")
    view = client.users.change(name, UserChange(admin=admin, projects=projects or None))
    report(view, f"changed user {name}", as_json)


@user.command(epilog=examples("vmq user remove ada"))
@click.argument("name")
@json_option
@pass_client
def remove(client: Client, name: str, as_json: bool) -> None:
    """Remove a user, and their tokens."""
    client.users.remove(name)
    report({"removed": name}, f"removed user {name}", as_json)


@user.command(epilog=examples("vmq user token ada --expires 30d"))
@click.argument("name", required=False)
@_expires_option
@json_option
@pass_client
def token(client: Client, name: str | None, lifetime_s: float | None, as_json: bool) -> None:
    """Issue another token for a user, by default for you."""
    issued = client.users.issue_token(name or client.about().user, lifetime_s=lifetime_s)
    _print_token(issued, as_json)


@user.command(epilog=examples("vmq user tokens ada"))
@click.argument("name", required=False)
@json_option
@pass_client
def tokens(client: Client, name: str | None, as_json: bool) -> None:
    """List a user's tokens, by default yours."""
    found = client.users.tokens(name or client.about().user)
    print_rows(found, _TOKEN_COLUMNS, as_json, empty="no tokens")


@user.command(epilog=examples("vmq user revoke ada 12"))
@click.argument("name")
@click.argument("token_id", type=click.IntRange(1), metavar="ID")
@json_option
@pass_client
def revoke(client: Client, name: str, token_id: int, as_json: bool) -> None:
    """Make a token stop working. `vmq user tokens` gives its ID."""
    client.users.revoke_token(name, token_id)
    report({"removed": token_id}, f"revoked token {token_id} of {name}", as_json)


def _print_what_was_read(found: UserFile) -> None:
    if found.ignored_columns:
        ignored = _first_few(found.ignored_columns)
        print_note(f"took the names from {found.name_column}, and ignored the columns {ignored}")
    if skipped := [f"line {line} ({what})" for line, what in found.skipped.items()]:
        rows = "1 row that is" if len(skipped) == 1 else f"{len(skipped)} rows that are"
        print_note(f"skipped {rows} no student: {_first_few(skipped)}")


def _first_few(items: Sequence[str]) -> str:
    more = len(items) - _MAX_LISTED
    return ", ".join(items[:_MAX_LISTED]) + (f" and {more} more" if more > 0 else "")


def _print_token(issued: IssuedToken, as_json: bool) -> None:
    if as_json:
        print_json(issued)
        return
    print_details({heading: get(issued) for heading, get in _ISSUED_COLUMNS.items()})
    print_note("the token is shown once; its owner sets it as VMQ_TOKEN")
