"""`vmq user`."""

from collections.abc import Sequence
from pathlib import Path

import click

from vmq.cli import identities, members, tokens
from vmq.cli.options import at_most_one, csv_option, examples, json_option, pass_client
from vmq.cli.output import (
    Columns,
    print_csv,
    print_note,
    print_rows,
    report,
)
from vmq.cli.params import Parsed, name_of
from vmq.cli.text_files import read_text
from vmq.client import Client
from vmq.model.roles import Role
from vmq.model.user_files import UserFile, parse_user_file
from vmq.model.views.accounts import UserChange, UserView

_MAX_LISTED = 10
_COLUMNS: Columns[UserView] = {
    "name": lambda user: user.name,
    "admin": lambda user: user.admin,
    "projects": lambda user: tuple(
        name if user.roles.get(name, Role.MEMBER) is Role.MEMBER else f"{name}={user.roles[name]}"
        for name in user.projects
    ),
}
_projects_option = click.option(
    "--project",
    "projects",
    metavar="NAME",
    multiple=True,
    help="May be repeated. The first is the default for their jobs.",
)
_roles_option = click.option(
    "--role",
    "roles",
    type=Parsed("project=role", members.parse_role),
    multiple=True,
    callback=lambda _ctx, _param, roles: members.by_project(roles),
    help="Make them a manager, member or viewer of a project. May be repeated.",
)


@click.group(commands=identities.COMMANDS, epilog=examples("vmq user list"))
def user() -> None:
    """Manage users, their roles and their tokens.

    A project's managers can do so for its members and viewers.
    """


@user.command(
    epilog=examples(
        "vmq user add ada --project physics --project biology",
        "vmq user add grace --role cs101=manager",
    )
)
@click.argument("name", type=name_of("user"))
@_projects_option
@_roles_option
@click.option("--admin", is_flag=True, help="Let them do everything, in every project.")
@tokens.expires_option
@json_option
@pass_client
def add(
    client: Client,
    name: str,
    projects: tuple[str, ...],
    roles: dict[str, Role],
    admin: bool,
    lifetime_s: float | None,
    as_json: bool,
) -> None:
    """Add a user, and print their first token."""
    if not (projects or roles or admin):
        raise click.UsageError("give --project, --role or --admin")
    if not (admin or (about := client.about()).admin):
        added = members.enrol_one(client, about, name, projects, roles, lifetime_s)
        members.print_enrolment(added, as_json)
        return
    wanted = UserView(name=name, admin=admin, projects=(*projects, *roles), roles=roles)
    tokens.print_token(client.users.add([wanted], lifetime_s=lifetime_s)[0], as_json)


@user.command(
    "import", epilog=examples("vmq user import class.csv --project cs101 --csv > tokens.csv")
)
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--project", "projects", metavar="NAME", multiple=True, help="For rows that name none."
)
@click.option(
    "--update",
    is_flag=True,
    help="Put users who exist in the project too. For a manager this is implied.",
)
@tokens.expires_option
@csv_option
@json_option
@pass_client
def import_users(
    client: Client,
    file: Path,
    projects: tuple[str, ...],
    update: bool,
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
    if not (about := client.about()).admin or update:
        project = members.only_project(about, projects)
        found = read_user_file(file, (project,))
        enrolled = members.enrol(client, about, project, found.members_of(project), lifetime_s)
        _print_what_was_read(found)
        members.print_enrolments(enrolled, as_csv, as_json)
        return
    found = read_user_file(file, projects)
    issued = client.users.add(found.users, lifetime_s=lifetime_s)
    _print_what_was_read(found)
    if as_csv:
        print_csv(issued, tokens.ISSUED_COLUMNS)
    else:
        print_rows(issued, tokens.ISSUED_COLUMNS, as_json, empty="no users")


@user.command("list", epilog=examples("vmq user list", "vmq user list --project cs101"))
@click.option("--project", metavar="NAME", help="Only those in it, with their roles.")
@json_option
@pass_client
def list_users(client: Client, project: str | None, as_json: bool) -> None:
    """List the users. A manager gets those of their project."""
    if (project := members.project_meant(client, project)) is None:
        print_rows(client.users.list(), _COLUMNS, as_json, empty="no users")
    else:
        print_rows(client.projects.members(project), members.COLUMNS, as_json, empty="no users")


@user.command(
    "set",
    epilog=examples(
        "vmq user set ada --project biology --no-admin", "vmq user set ada --role cs101=viewer"
    ),
)
@click.argument("name")
@_projects_option
@_roles_option
@click.option("--admin/--no-admin", default=None, help="Whether they may do everything.")
@json_option
@pass_client
def change(
    client: Client,
    name: str,
    projects: tuple[str, ...],
    roles: dict[str, Role],
    admin: bool | None,
    as_json: bool,
) -> None:
    """Replace a user's projects, give them a role, or change whether they are an admin."""
    if admin is None and not (projects or roles):
        raise click.UsageError("name something to change")
    view: object
    if admin is None and not projects and not (about := client.about()).admin:
        view = members.change_role(client, about, name, roles)
    else:
        all_projects = (*projects, *roles) if projects else None
        wanted = UserChange(admin=admin, projects=all_projects, roles=roles or None)
        view = client.users.change(name, wanted)
    report(view, f"changed user {name}", as_json)


@user.command(epilog=examples("vmq user remove ada", "vmq user remove ada --project cs101"))
@click.argument("name")
@click.option("--project", metavar="NAME", help="Only take them out of this project.")
@json_option
@pass_client
def remove(client: Client, name: str, project: str | None, as_json: bool) -> None:
    """Remove a user, and their tokens. A manager only takes them out of their project."""
    if (project := members.project_meant(client, project)) is None:
        client.users.remove(name)
        report({"removed": name}, f"removed user {name}", as_json)
    else:
        client.projects.remove_member(project, name)
        report({"removed": name}, f"removed user {name} from project {project}", as_json)
        members.note_jobs_left(client, project, name)


for command in tokens.COMMANDS:
    user.add_command(command)


def read_user_file(path: Path, default_projects: tuple[str, ...]) -> UserFile:
    return parse_user_file(str(path), read_text(path), default_projects)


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
