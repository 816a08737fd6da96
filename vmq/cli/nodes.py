"""`vmq node`."""

import click

from vmq.cli.options import examples, json_option, pass_client
from vmq.cli.output import Columns, print_rows, report
from vmq.client import Client
from vmq.model.views.nodes import NodeProcessView

_COLUMNS: Columns[NodeProcessView] = {
    "node": lambda process: process.node,
    "service": lambda process: process.service,
    "pid": lambda process: process.pid,
    "state": lambda p: "silent" if p.is_silent else "leading" if p.leads else "up",
    "version": lambda process: process.version,
    "schema": lambda process: process.schema_revision,
    "started": lambda process: process.started_at,
    "heard": lambda process: process.seen_at,
}


@click.group(epilog=examples("vmq node list"))
def node() -> None:
    """See the machines that run the control plane."""


@node.command("list", epilog=examples("vmq node list"))
@json_option
@pass_client
def list_nodes(client: Client, as_json: bool) -> None:
    """List each API, control worker, beat and bridge to Maui, and when it was last heard."""
    print_rows(client.nodes.list(), _COLUMNS, as_json, empty="no processes")


@node.command(epilog=examples("vmq node forget control2"))
@click.argument("name")
@json_option
@pass_client
def forget(client: Client, name: str, as_json: bool) -> None:
    """Drop the silent processes of a machine that is gone.

    They are otherwise listed for a day, and `vmq doctor` warns of them.
    """
    client.nodes.forget(name)
    report({"forgotten": name}, f"forgot the silent processes of {name}", as_json)
