"""What `vmq user` does within one project, which is all that it does for a manager."""

from collections.abc import Mapping, Sequence

import click

from vmq.cli.output import (
    Columns,
    cell,
    print_csv,
    print_details,
    print_error,
    print_json,
    print_note,
    print_rows,
)
from vmq.client import Client
from vmq.model.errors import Forbidden, Invalid, NotFound
from vmq.model.names import check_name
from vmq.model.roles import Role
from vmq.model.views.accounts import Enrolment, MemberChange, MemberView
from vmq.model.views.cluster import ClusterView

COLUMNS: Columns[MemberView] = {"name": lambda each: each.name, "role": lambda each: each.role}
_ENROLMENT_COLUMNS: Columns[Enrolment] = {
    "name": lambda each: each.name,
    "projects": lambda each: each.project,
    "expires": lambda each: each.expires_at,
    "token": lambda each: each.token,
}


def parse_role(text: str) -> tuple[str, Role]:
    project, _, role = text.partition("=")
    if role.strip().lower() not in tuple(Role):
        raise Invalid(f"{text!r} is not PROJECT=manager, PROJECT=member or PROJECT=viewer")
    return check_name("project", project.strip()), Role(role.strip().lower())


def by_project(roles: Sequence[tuple[str, Role]]) -> dict[str, Role]:
    if len(found := dict(roles)) < len(set(roles)):
        raise click.UsageError("a user has one role in a project, so give one --role for each")
    return found


def only_project(about: ClusterView, named: Sequence[str]) -> str:
    """The one that is named, or else the one that the caller manages."""
    managed = [name for name, access in about.access.items() if access.role is Role.MANAGER]
    if not (candidates := set(named or managed)) and not about.admin:
        raise Forbidden("only an admin, or a manager of a project, may do that")
    if len(candidates) != 1:
        raise click.UsageError("this works on one project at a time; name it with --project")
    return candidates.pop()


def project_meant(client: Client, named: str | None) -> str | None:
    """None for an admin who names none, and so means the whole cluster."""
    if named is not None:
        return named
    return None if (about := client.about()).admin else only_project(about, ())


def enrol(
    client: Client,
    about: ClusterView,
    project: str,
    wanted: Sequence[MemberChange],
    lifetime_s: float | None,
) -> list[Enrolment]:
    enrolled = client.projects.enrol(project, wanted, lifetime_s=lifetime_s)
    end = next((each.expires_at for each in enrolled if each.expires_at), None)
    if end and (lifetime_s is None or (end - about.time).total_seconds() < lifetime_s):
        print_error(
            f"the new tokens expire with yours, at {cell(end)}; for longer ones, ask an admin "
            "for a lasting token of your own"
        )
    return enrolled


def note_jobs_left(client: Client, project: str, name: str) -> None:
    if jobs := client.jobs.list(project=project, user=name):
        left = f"job {jobs[0].id} ({jobs[0].name})" if len(jobs) == 1 else f"{len(jobs)} jobs"
        print_error(
            f"{name} still has {left} there; see `vmq destroy --project {project} --user {name}`"
        )


def enrol_one(
    client: Client,
    about: ClusterView,
    name: str,
    projects: Sequence[str],
    roles: Mapping[str, Role],
    lifetime_s: float | None = None,
) -> Enrolment:
    project = only_project(about, (*projects, *roles))
    wanted = MemberChange(name=name, role=roles.get(project))
    return enrol(client, about, project, [wanted], lifetime_s)[0]


def change_role(
    client: Client, about: ClusterView, name: str, roles: Mapping[str, Role]
) -> Enrolment:
    """A misspelt name must not make a new user."""
    project = only_project(about, tuple(roles))
    if all(each.name != name for each in client.projects.members(project)):
        raise NotFound(f"project {project} has no user {name!r}; see `vmq user add`")
    return enrol_one(client, about, name, (), roles)


def print_enrolment(each: Enrolment, as_json: bool) -> None:
    if as_json:
        print_json(each)
        return
    details = {heading: get(each) for heading, get in _ENROLMENT_COLUMNS.items()}
    print_details({"name": each.name, "role": each.role} | details)
    if each.token:
        print_note("the token is shown once; its owner sets it as VMQ_TOKEN")
    elif each.is_new:
        print_note(f"{each.name} had an account already, and logs in as before")
    else:
        print_note(f"{each.name} was in the project already; `vmq user token` issues a token")


def print_enrolments(found: Sequence[Enrolment], as_csv: bool, as_json: bool) -> None:
    """Only JSON has a row for those who were in the project already."""
    new = [each for each in found if each.is_new]
    if as_csv:
        print_csv(new, _ENROLMENT_COLUMNS)
    else:
        print_rows(found if as_json else new, _ENROLMENT_COLUMNS, as_json, empty="nobody is new")
    if known := sum(not each.token for each in new):
        print_note(f"{known} had an account already, and so got no token")
    if present := len(found) - len(new):
        print_note(f"{present} of the {len(found)} had joined the project already")
