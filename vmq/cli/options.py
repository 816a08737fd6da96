"""The decorators that many commands share."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any

import click
from click.core import ParameterSource

from vmq.cli.output import print_error
from vmq.cli.params import TIME
from vmq.client import Client, VmqError
from vmq.model.errors import Invalid
from vmq.model.units import parse_span

Callback = Callable[..., Any]

_OUTAGE_TIMEOUT = "15m"

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
wait_option = click.option(
    "--wait", is_flag=True, help="Wait for the result, and exit 0 only if it succeeded."
)


def examples(*lines: str) -> str:
    """The end of a command's help."""
    return "\n  ".join(("\b\nExamples:" if len(lines) > 1 else "\b\nExample:", *lines))


def stacked(*decorators: Callable[[Callback], Callback]) -> Callable[[Callback], Callback]:
    def decorate(callback: Callback) -> Callback:
        for decorator in reversed(decorators):
            callback = decorator(callback)
        return callback

    return decorate


period_options = stacked(
    click.option("--since", "--from", type=TIME, help="The start of the period."),
    click.option("--until", "--to", type=TIME, help="The end of the period."),
)


def connect() -> Client:
    """A client that says when it is waiting for the cluster to come back."""
    try:
        outage_s = parse_span(os.environ.get("VMQ_OUTAGE_TIMEOUT") or _OUTAGE_TIMEOUT)
    except Invalid as error:
        raise Invalid(f"VMQ_OUTAGE_TIMEOUT: {error}") from None
    return Client(outage_s=outage_s, on_outage=print_error)


def pass_client(callback: Callback) -> Callback:
    """Connect to the cluster, and give the client as the first argument."""

    @wraps(callback)
    def connected(**options: Any) -> None:
        with connect() as client:
            callback(client, **options)

    return connected


def only_given(options: dict[str, Any]) -> dict[str, Any]:
    """Drop the options that were left out, but keep those that were given as `none`."""
    source = click.get_current_context().get_parameter_source
    return {name: v for name, v in options.items() if source(name) is not ParameterSource.DEFAULT}


def at_most_one(**flags: object) -> None:
    if len(given := [f"--{name.replace('_', '-')}" for name, on in flags.items() if on]) > 1:
        raise click.UsageError(f"{' and '.join(given)} cannot be used together")


def warn_if_given(*names: str, no_effect: str) -> None:
    """Say that these options, by their names in Python, have no effect in the case described.

    It is no error, since scripts that give them have always worked.
    """
    ctx = click.get_current_context()
    for param in ctx.command.params:
        if (
            param.name in names
            and ctx.get_parameter_source(param.name) is not ParameterSource.DEFAULT
        ):
            label = param.opts[0] if isinstance(param, click.Option) else param.human_readable_name
            print_error(f"{label} has no effect {no_effect}")


def complete_job(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    try:
        with Client(timeout_s=2) as client:
            return [job.name for job in client.jobs.summaries() if job.name.startswith(start)]
    except VmqError:
        return []


job_argument = click.argument("job", shell_complete=complete_job)
vm_argument = click.argument("vm", shell_complete=complete_job)
