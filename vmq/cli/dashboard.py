"""`vmq dashboard`."""

import click

from vmq.cli.options import examples, json_option, pass_client
from vmq.cli.output import report
from vmq.cli.params import SPAN
from vmq.client import Client


@click.command(epilog=examples("vmq dashboard --open", "vmq dashboard --lifetime 7d"))
@click.option("--open", "opens", is_flag=True, help="Also open the link in a browser.")
@click.option(
    "--lifetime",
    "lifetime_s",
    type=SPAN,
    default="12h",
    show_default=True,
    help="How long the link keeps you signed in.",
)
@json_option
@pass_client
def dashboard(client: Client, opens: bool, lifetime_s: float, as_json: bool) -> None:
    """Print a link that signs you in to the dashboard.

    The link holds a new token of yours, so do not share it. The token comes after the `#`, which
    a browser sends to no server, and so is in no server's log.
    """
    issued = client.users.issue_token(client.about().user, lifetime_s=lifetime_s)
    link = f"{client.current_url}/#token={issued.token}"
    report({"url": link, "expires_at": issued.expires_at}, link, as_json)
    if opens:
        click.launch(link)
