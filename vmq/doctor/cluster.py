"""Checks of the cluster, made through its API."""

import time
from collections.abc import Iterator

from vmq import __version__
from vmq.client import Client
from vmq.client.discovery import Endpoint
from vmq.model.errors import Unauthenticated, VmqError
from vmq.model.units import format_span
from vmq.model.views.cluster import ClusterView
from vmq.model.views.health import Finding, Readiness, ok, problem, warning

TIMEOUT_S = 20.0
_MAX_SKEW_S = 30.0
_ASK_ADMIN = "on the control node, run `vmq doctor --config /etc/vmq/control.toml`"


def check_cluster(endpoint: Endpoint) -> Iterator[Finding]:
    url, token, ca_file = endpoint.url, endpoint.token, endpoint.ca_file
    with Client(url, token, ca_file=ca_file, timeout_s=TIMEOUT_S) as client:
        try:
            yield from _check_through_api(client)
        except Unauthenticated as error:
            yield problem("token", str(error), f"run `vmq login {url}` with a new one")
        except VmqError as error:
            yield unreachable_api(error)


def unreachable_api(error: VmqError) -> Finding:
    remedy = "see that `vmq api` runs, and check the URL, the certificate and any firewall"
    return problem("api", str(error), remedy)


def _check_through_api(client: Client) -> Iterator[Finding]:
    readiness = client.monitoring.readiness()
    yield ok("api", f"{client.url} answers")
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
