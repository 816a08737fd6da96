"""Checks of the cluster, made through its API."""

import time
from collections.abc import Iterator
from dataclasses import replace

from vmq import __version__
from vmq.client import Client
from vmq.client.discovery import Endpoint
from vmq.model.addresses import split_urls
from vmq.model.errors import Unauthenticated, VmqError
from vmq.model.units import format_span
from vmq.model.views.cluster import ClusterView
from vmq.model.views.health import Finding, Level, Readiness, ok, problem, warning

TIMEOUT_S = 20.0
_MAX_SKEW_S = 30.0
_ASK_ADMIN = "on the control node, run `vmq doctor --config /etc/vmq/control.toml`"


def check_cluster(endpoint: Endpoint) -> Iterator[Finding]:
    url, token, ca_file = endpoint.url, endpoint.token, endpoint.ca_file
    with Client(url, token, ca_file=ca_file, timeout_s=TIMEOUT_S) as client:
        try:
            yield from _check_through_api(client)
            for other in split_urls(url):
                if other != client.current_url:
                    yield _check_other_address(other, token, ca_file)
        except Unauthenticated as error:
            yield problem("token", str(error), f"run `vmq login {url}` with a new one")
        except VmqError as error:
            yield unreachable_api(error)


def unreachable_api(error: VmqError) -> Finding:
    remedy = "see that `vmq api` runs, and check the URL, the certificate and any firewall"
    return problem("api", str(error), remedy)


def _check_other_address(url: str, token: str, ca_file: str | None) -> Finding:
    try:
        with Client(url, token, ca_file=ca_file, timeout_s=TIMEOUT_S) as client:
            client.about()
    except VmqError as error:
        return as_warning(unreachable_api(error), url)
    return ok("api", f"{url} answers")


def as_warning(finding: Finding, url: str) -> Finding:
    """For one of several addresses, while another works."""
    text = finding.text if url in finding.text else f"{url}: {finding.text}"
    return replace(finding, level=Level.WARNING, text=text)


def _check_through_api(client: Client) -> Iterator[Finding]:
    readiness = client.monitoring.readiness()
    yield ok("api", f"{client.current_url} answers")
    try:
        about = client.about()
    except VmqError as error:
        # A token cannot be checked without the database, but it can on a full one.
        if readiness.database or isinstance(error, Unauthenticated):
            raise
        yield problem("database", str(error), f"for the cause, {_ASK_ADMIN}")
        return
    yield from _check_token_version_and_clock(about)
    yield from client.monitoring.checkup() if about.admin else _check_readiness(readiness)


def _check_token_version_and_clock(about: ClusterView) -> Iterator[Finding]:
    yield ok("token", f"you are {about.user}{', an admin' if about.admin else ''}")
    if about.version != __version__:
        text = f"this is vmq {__version__}, and the cluster is {about.version}"
        yield warning("versions", text, f"install vmq {about.version} here")
    if (skew_s := abs(time.time() - about.time.timestamp())) > _MAX_SKEW_S:
        text = f"this machine's is {format_span(skew_s)} from the cluster's, which upsets --at"
        yield warning("clocks", text, "run an NTP client: timedatectl set-ntp true")


def _check_readiness(readiness: Readiness) -> Iterator[Finding]:
    for check, works in vars(readiness).items():
        remedy = "ask an admin to run `vmq doctor`"
        yield ok(check, "it works") if works else problem(check, "it does not work", remedy)
