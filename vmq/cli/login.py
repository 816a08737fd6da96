"""Choosing the cluster that commands go to."""

import sys
from pathlib import Path

import click

from vmq.cli.options import examples, json_option, warn_if_given
from vmq.cli.output import cell, print_note, report, say
from vmq.client.sso import sign_in
from vmq.local.login import (
    check_url,
    endpoint_warnings,
    is_unencrypted,
    log_in,
    log_out,
    trusted_file,
)
from vmq.model.addresses import split_urls
from vmq.model.units import format_span
from vmq.model.views.sso import DeviceCode

_MAX_TOKEN = 1000


@click.command(
    epilog=examples(
        "vmq login https://vmq.example.org:8642",
        "vmq login https://vmq.example.org:8642 --sso",
        "vmq login https://vmq.example.org:8642 --ca-file ca.pem",
        "vmq login https://one.example.org:8642,https://two.example.org:8642",
    )
)
@click.argument("url")
@click.option(
    "--ca-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The certificate to trust, if the system does not know the cluster's.",
)
@click.option("--sso", is_flag=True, help="Sign in with a browser, in place of giving a token.")
@json_option
def login(url: str, ca_file: Path | None, sso: bool, as_json: bool) -> None:
    """Send later commands to a remote cluster.

    The token is asked for, or read from standard input if that is not a terminal. It is checked,
    and saved in $VMQ_HOME/login.json, which only you can read. Until `vmq logout`, the login comes
    before a local cluster; VMQ_URL comes before both.

    URL may be several addresses of the cluster, with commas between them.

    With --sso, you are shown a link and a code, which work in a browser on any machine.
    """
    url = check_url(url)
    if "https:" not in url.lower():
        warn_if_given("ca_file", no_effect="without https")
    for plain in filter(is_unencrypted, split_urls(url)):
        print_note(f"{plain} is not https, so others on the network can read the token")
    session = sign_in(url, _show_code, ca_file=trusted_file(ca_file)) if sso else None
    about = log_in(url, session.token if session else _ask_for_token(), ca_file, print_note)
    until = f", until {cell(session.expires_at)}" if session else ""
    report(about, f"logged in to {url} as {about.user}{until}", as_json)
    for warning in endpoint_warnings():
        print_note(warning)


@click.command(epilog=examples("vmq logout"))
def logout() -> None:
    """Forget the login. The token itself stays valid."""
    say("logged out" if log_out() else "you were not logged in")


def _show_code(code: DeviceCode) -> None:
    print_note(f"open {code.url}")
    print_note(f"and approve the code {code.user_code} within {format_span(code.expires_in_s)}")


def _ask_for_token() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Token", hide_input=True, err=True))
    return sys.stdin.buffer.readline(_MAX_TOKEN).decode(errors="replace")
