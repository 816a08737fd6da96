"""The commands of `vmq user` that say who signs in as whom."""

import click

from vmq.cli.options import examples, json_option, pass_client
from vmq.cli.output import Columns, print_rows, report
from vmq.client import Client
from vmq.model.views.sso import IdentityView

_COLUMNS: Columns[IdentityView] = {
    "user": lambda identity: identity.user,
    "subject": lambda identity: identity.subject,
    "signed in": lambda identity: identity.signed_in_at or "never",
    "from groups": lambda identity: identity.roles or None,
}


@click.command(epilog=examples("vmq user link ada 248289761001"))
@click.argument("name")
@click.argument("subject")
@json_option
@pass_client
def link(client: Client, name: str, subject: str, as_json: bool) -> None:
    """Let a person sign in as a user.

    This is for those whom their name does not lead to their user, such as admins. SUBJECT is the
    provider's id for the person, which a refused sign-in shows them.
    """
    report(client.users.link(name, subject), f"linked user {name}", as_json)


@click.command(epilog=examples("vmq user unlink ada"))
@click.argument("name")
@json_option
@pass_client
def unlink(client: Client, name: str, as_json: bool) -> None:
    """End a user's link, sessions, and roles from groups.

    The next person to sign in with that name is linked to the user.
    """
    client.users.unlink(name)
    report({"unlinked": name}, f"unlinked user {name}", as_json)


@click.command(epilog=examples("vmq user links"))
@json_option
@pass_client
def links(client: Client, as_json: bool) -> None:
    """List the users who sign in through the provider."""
    print_rows(client.users.links(), _COLUMNS, as_json, empty="no user is linked")


COMMANDS = (link, unlink, links)
