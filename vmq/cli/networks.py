"""`vmq network`."""

import click

from vmq.cli.options import at_most_one, examples, json_option, pass_client
from vmq.cli.output import Columns, print_rows, report
from vmq.cli.params import name_of
from vmq.client import Client
from vmq.model.views.cluster import NetworkView
from vmq.model.vms import NetworkKind

_COLUMNS: Columns[NetworkView] = {
    "name": lambda network: network.name,
    "kind": lambda network: network.kind,
    "source": lambda network: network.source,
    "projects": lambda network: "(all)" if network.projects is None else network.projects,
}
_projects_option = click.option(
    "--project", "projects", metavar="NAME", multiple=True, help="Let only these projects use it."
)


@click.group(epilog=examples("vmq network list"))
def network() -> None:
    """Manage the networks that jobs can join."""


@network.command(epilog=examples("vmq network add lab --bridge br0 --project physics"))
@click.argument("name", type=name_of("network"))
@click.option("--bridge", metavar="NAME", help="A bridge that the hosts have.")
@click.option("--libvirt", metavar="NAME", help="A libvirt network that the hosts have.")
@_projects_option
@json_option
@pass_client
def add(
    client: Client,
    name: str,
    bridge: str | None,
    libvirt: str | None,
    projects: tuple[str, ...],
    as_json: bool,
) -> None:
    """Add a network: user-mode, unless --bridge or --libvirt is given."""
    at_most_one(bridge=bridge, libvirt=libvirt)
    kind = NetworkKind.BRIDGE if bridge else NetworkKind.LIBVIRT if libvirt else NetworkKind.USER
    wanted = NetworkView(name=name, kind=kind, source=bridge or libvirt, projects=projects or None)
    report(client.networks.add(wanted), f"added network {name}", as_json)


@network.command("list", epilog=examples("vmq network list"))
@json_option
@pass_client
def list_networks(client: Client, as_json: bool) -> None:
    """List the networks."""
    print_rows(client.networks.list(), _COLUMNS, as_json, empty="no networks")


@network.command("set", epilog=examples("vmq network set lab --project physics --project biology"))
@click.argument("name")
@_projects_option
@click.option("--all-projects", is_flag=True, help="Let every project use it.")
@json_option
@pass_client
def change(
    client: Client, name: str, projects: tuple[str, ...], all_projects: bool, as_json: bool
) -> None:
    """Say which projects may use a network."""
    if all_projects == bool(projects):
        raise click.UsageError("give either --project or --all-projects")
    report(client.networks.allow(name, projects or None), f"changed network {name}", as_json)


@network.command(epilog=examples("vmq network remove lab"))
@click.argument("name")
@json_option
@pass_client
def remove(client: Client, name: str, as_json: bool) -> None:
    """Remove a network."""
    client.networks.remove(name)
    report({"removed": name}, f"removed network {name}", as_json)
