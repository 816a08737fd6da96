"""Choosing the cluster that commands go to."""

import sys
from pathlib import Path

import click

from vmq.cli.options import examples, json_option, warn_if_given
from vmq.cli.output import print_note, report, say
from vmq.local.login import check_url, endpoint_warnings, is_unencrypted, log_in, log_out

_MAX_TOKEN = 1000


@click.command(
    epilog=examples(
        "vmq login https://vmq.example.org:8642",
        "vmq login https://vmq.example.org:8642 --ca-file ca.pem",
    )
)
@click.argument("url")
@click.option(
    "--ca-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The certificate to trust, if the system does not know the cluster's.",
)
@json_option
def login(url: str, ca_file: Path | None, as_json: bool) -> None:
    """Send later commands to a remote cluster.

    The token is asked for, or read from standard input if that is not a terminal. It is checked,
    and saved in $VMQ_HOME/login.json, which only you can read. Until `vmq logout`, the login comes
    before a local cluster; VMQ_URL comes before both.
    """
    url = check_url(url)
    if not url.lower().startswith("https:"):
        warn_if_given("ca_file", no_effect="without https")
    if is_unencrypted(url):
        print_note(f"{url} is not https, so others on the network can read the token")
    about = log_in(url, _ask_for_token(), ca_file)
    report(about, f"logged in to {url} as {about.user}", as_json)
    for warning in endpoint_warnings():
        print_note(warning)


@click.command(epilog=examples("vmq logout"))
def logout() -> None:
    """Forget the login. The token itself stays valid."""
    say("logged out" if log_out() else "you were not logged in")


def _ask_for_token() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Token", hide_input=True, err=True))
    return sys.stdin.buffer.readline(_MAX_TOKEN).decode(errors="replace")
