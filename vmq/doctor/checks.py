"""Chooses the checks for this machine's role."""

from collections.abc import Iterator
from pathlib import Path

from vmq.client.discovery import NoCluster, find_endpoint, home, login_file
from vmq.doctor import machine
from vmq.doctor.cluster import check_cluster
from vmq.doctor.local_cluster import check_processes, check_requirements
from vmq.local.home import Home, load
from vmq.local.login import endpoint_warnings
from vmq.local.plan import Options, Plan
from vmq.model.errors import VmqError
from vmq.model.views.health import Finding, problem, warning


def run_checks(config: Path | None) -> Iterator[Finding]:
    """An error that stops the checks is itself the last finding."""
    try:
        yield from _node(config) if config else _own_machine(Home(home()))
    except VmqError as error:
        yield problem("settings", str(error), "correct that, and run `vmq doctor` again")
    except OSError as error:
        text = f"cannot use {error.filename}: {error.strerror}"
        yield problem("settings", text, "run `vmq doctor` as the user that runs vmq")


def _node(config: Path) -> Iterator[Finding]:
    from vmq.doctor.nodes import check_node  # which takes a second to import

    return check_node(config)


def _own_machine(local: Home) -> Iterator[Finding]:
    yield machine.check_secrets(
        login_file(),
        local.endpoint_file,
        *sorted(local.generated("").glob("*")),
    )
    for surprise in endpoint_warnings():
        yield warning("login", surprise, "do so, unless that is what you want")
    try:
        endpoint = find_endpoint(None, None, None)
    except NoCluster:
        yield from check_requirements(local, Options())
        remedy = "start one with `vmq up --detach`, or reach one with `vmq login URL`"
        yield warning("cluster", f"there is none in {local.path}", remedy)
        return
    plan = load(local.plan_file, Plan)
    if plan and plan.url == endpoint.url.rstrip("/"):
        yield from check_requirements(local, plan.options)
        yield from check_processes(local)
    yield from check_cluster(endpoint)
