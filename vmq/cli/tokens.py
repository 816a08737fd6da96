"""The commands of `vmq user` for tokens."""

import click

from vmq.cli.options import examples, json_option, pass_client
from vmq.cli.output import Columns, print_details, print_json, print_note, print_rows, report
from vmq.cli.params import SPAN
from vmq.client import Client
from vmq.model.views.accounts import IssuedToken, TokenView

ISSUED_COLUMNS: Columns[IssuedToken] = {
    "name": lambda issued: issued.name,
    "projects": lambda issued: " ".join(issued.projects),
    "expires": lambda issued: issued.expires_at,
    "token": lambda issued: issued.token,
}
_TOKEN_COLUMNS: Columns[TokenView] = {
    "id": lambda token: token.id,
    "created": lambda token: token.created_at,
    "expires": lambda token: token.expires_at or "never",
    "projects": lambda token: token.confined_to or "(all theirs)",
}
expires_option = click.option(
    "--expires", "lifetime_s", type=SPAN, help="How long the token lasts. By default, for ever."
)


@click.command(epilog=examples("vmq user token ada --expires 30d"))
@click.argument("name", required=False)
@expires_option
@json_option
@pass_client
def token(client: Client, name: str | None, lifetime_s: float | None, as_json: bool) -> None:
    """Issue another token for a user, by default for you."""
    issued = client.users.issue_token(name or client.about().user, lifetime_s=lifetime_s)
    print_token(issued, as_json)


@click.command(epilog=examples("vmq user tokens ada"))
@click.argument("name", required=False)
@json_option
@pass_client
def tokens(client: Client, name: str | None, as_json: bool) -> None:
    """List a user's tokens, by default yours."""
    found = client.users.tokens(name or client.about().user)
    print_rows(found, _TOKEN_COLUMNS, as_json, empty="no tokens")


@click.command(epilog=examples("vmq user revoke ada 12"))
@click.argument("name")
@click.argument("token_id", type=click.IntRange(1), metavar="ID")
@json_option
@pass_client
def revoke(client: Client, name: str, token_id: int, as_json: bool) -> None:
    """Make a token stop working. `vmq user tokens` gives its ID."""
    client.users.revoke_token(name, token_id)
    report({"removed": token_id}, f"revoked token {token_id} of {name}", as_json)


def print_token(issued: IssuedToken, as_json: bool) -> None:
    if as_json:
        print_json(issued)
        return
    print_details({heading: get(issued) for heading, get in ISSUED_COLUMNS.items()})
    print_note("the token is shown once; its owner sets it as VMQ_TOKEN")


COMMANDS = [token, tokens, revoke]
