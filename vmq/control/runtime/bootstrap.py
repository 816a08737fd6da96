"""Sets up a new cluster: its schema, its first rows and its admin."""

from sqlalchemy import select

from vmq.control.accounts import users
from vmq.control.catalog import images
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.model.jobs import DEFAULT_NETWORK
from vmq.model.projects import Terms
from vmq.model.vms import NetworkKind
from vmq.store import migrations
from vmq.store.tables import Cluster, Network, Project, User

ADMIN = "admin"
DEFAULT_PROJECT = "default"
_MAC_START_BITS = 39


def prepare(plane: ControlPlane) -> None:
    """Safe to repeat, and to run in several processes at once."""
    migrations.upgrade(plane.database)
    with plane.write() as tx:
        if tx.session.scalar(select(Cluster.id)) is None:
            populate(tx)


def populate(tx: Transaction) -> None:
    # Each cluster starts its MAC addresses at random, in case two clusters share a network.
    first_mac = tx.random.getrandbits(_MAC_START_BITS)
    tx.session.add_all(
        [
            Cluster(
                id=tx.random.randbytes(16).hex(),
                last_mac=first_mac,
                oldest_code=migrations.latest_revision(),
            ),
            Project(name=DEFAULT_PROJECT, terms=Terms()),
            Network(name=DEFAULT_NETWORK, kind=NetworkKind.USER),
            images.tick(tx),
        ]
    )


def admin_token(tx: Transaction) -> str:
    """Issue a token for `admin`, and restore that user and its rights if they were removed."""
    admin = tx.session.get(User, ADMIN)
    if admin is None:
        projects = (DEFAULT_PROJECT,) if tx.session.get(Project, DEFAULT_PROJECT) else ()
        tx.session.add(admin := User(name=ADMIN, projects=projects))
    admin.admin = True
    return users.issue_token(tx, admin, None).token
