"""The named networks, and which projects may use each."""

from sqlalchemy import select

from vmq.control.core import access
from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.model.errors import Forbidden, Invalid, NotFound, Refused
from vmq.model.names import check_name
from vmq.model.views.cluster import NetworkView
from vmq.model.vms import NetworkKind
from vmq.store.tables import Network


def find(tx: Transaction, name: str) -> Network:
    network = tx.session.get(Network, name)
    if network is None:
        raise NotFound(f"there is no network {name!r}; see `vmq network list`")
    return network


def find_for(tx: Transaction, project: str, name: str) -> Network:
    network = find(tx, name)
    if network.projects is not None and project not in network.projects:
        raise Forbidden(
            f"project {project} may not use network {name}; an admin can allow it", field="networks"
        )
    return network


def list_networks(tx: Transaction, caller: Caller) -> list[NetworkView]:
    return [
        view(network)
        for network in tx.session.scalars(select(Network).order_by(Network.name))
        if caller.admin or network.projects is None or any(map(caller.sees, network.projects))
    ]


def add(tx: Transaction, wanted: NetworkView) -> Network:
    if check_name("network", wanted.name) == "none":
        raise Invalid("a network cannot be called none, which `--network` takes for no network")
    if tx.session.get(Network, wanted.name):
        raise Refused(f"there is a network {wanted.name} already")
    if (wanted.source is None) != (wanted.kind is NetworkKind.USER):
        raise Invalid("a bridge or a libvirt network needs a source, and a user network has none")
    if wanted.source is not None:
        check_name(wanted.kind, wanted.source)
    network = Network(name=wanted.name, kind=wanted.kind, source=wanted.source)
    allow(tx, network, wanted.projects)
    tx.session.add(network)
    return network


def allow(tx: Transaction, network: Network, projects: tuple[str, ...] | None) -> None:
    """Jobs that are already on the network stay on it."""
    network.projects = None if projects is None else access.check_projects(tx, projects)
    users = "everyone" if projects is None else ", ".join(projects) or "nobody"
    tx.record("catalog", f"network {network.name} may be used by {users}")


def remove(tx: Transaction, network: Network) -> None:
    tx.session.delete(network)
    tx.record("catalog", f"network {network.name} was removed")


def view(network: Network) -> NetworkView:
    return NetworkView(
        name=network.name, kind=network.kind, source=network.source, projects=network.projects
    )
