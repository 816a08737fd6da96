"""Keeps the hosts' users on the broker (Redis ACLs) in line with the table of hosts.

Users are changed only under the writers' lock, in a transaction that itself changes nothing. So
they follow committed rows, and no process can write them from a stale view. The lock is taken
only after a look without it has found a difference.
"""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from sqlalchemy import select

from vmq.control.core.broker import HostUser, UserChanges
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.model.errors import Refused, VmqError
from vmq.store.tables import Host

log = logging.getLogger(__name__)

_PASSWORD_DIGESTS = select(Host.name, Host.broker_digest).order_by(Host.name)


@contextmanager
def changing_hosts(
    plane: ControlPlane, actor: str | None, *, issues_to: str | None = None
) -> Iterator[Transaction]:
    """A transaction that removes a host or issues credentials, and that the broker then follows.

    If the broker is away or will not follow, the transaction is refused before it begins. If the
    broker fails after the commit, the caller still gets its result, which may hold the only copy
    of a token, and the periodic tasks complete the change.
    """
    if plane.settings.confine_hosts:
        plane.broker.check_can_change_users()
    # This also marks an earlier release's user as ours, while its password still proves that.
    foreign = _repair(plane)
    if issues_to is not None and issues_to in foreign:
        raise _name_is_taken(issues_to)
    with plane.write(actor) as tx:
        yield tx
    try:
        _repair(plane)
    except VmqError as error:
        log.warning("%s; the hosts' Redis users will be updated later", error)


def add_missing(plane: ControlPlane) -> None:
    """A broker that restarts forgets its users. This compares only names, which is cheap."""
    if not plane.settings.confine_hosts:
        return
    with plane.read() as tx:
        hosts = set(tx.session.scalars(select(Host.name)))
    if hosts <= plane.broker.host_user_names():
        return
    with plane.write() as tx:
        present = plane.broker.host_user_names()
        missing = {host: d for host, d in _password_digests(tx).items() if host not in present}
        plane.broker.change_users(UserChanges(write=missing))


def reconcile(plane: ControlPlane) -> None:
    """Add missing users, delete those without a host, and correct passwords and rules."""
    if foreign := _repair(plane):
        with plane.read() as tx:
            clashing = foreign & _password_digests(tx).keys()
        if clashing:
            raise _name_is_taken(min(clashing))


def _repair(plane: ControlPlane) -> set[str]:
    """Return the names of the users that were left alone, as another cluster's."""
    if not plane.settings.confine_hosts:
        return set()
    with plane.read() as tx:
        digests = _password_digests(tx)
    users = plane.broker.host_users()
    if _changes(digests, users):
        with plane.write() as tx:
            digests, users = _password_digests(tx), plane.broker.host_users()
            plane.broker.change_users(_changes(digests, users))
    return {host for host, user in users.items() if not _is_ours(user, digests.get(host))}


def _changes(digests: Mapping[str, str], users: Mapping[str, HostUser]) -> UserChanges:
    """A user with a wrong password is deleted first, which ends that password's connections."""
    ours = {host: user for host, user in users.items() if _is_ours(user, digests.get(host))}
    delete = {host for host, user in ours.items() if not user.has_password(digests.get(host))}
    rewrite = delete | {host for host, user in ours.items() if not user.has_current_rules}
    write = {host: d for host, d in digests.items() if host in rewrite or host not in users}
    return UserChanges(delete=sorted(delete), write=write)


def _is_ours(user: HostUser, digest: str | None) -> bool:
    return not user.is_foreign or user.has_password(digest)


def _password_digests(tx: Transaction) -> dict[str, str]:
    return dict(tx.session.execute(_PASSWORD_DIGESTS).all())


def _name_is_taken(host: str) -> Refused:
    return Refused(
        f"another cluster on this Redis server has a host {host}; use another name or another "
        "server, or delete that host's Redis user if its cluster is gone"
    )
