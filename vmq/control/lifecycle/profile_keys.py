"""Gives a VM the ssh keys in its owner's profile.

A guest reads its keys only at its first boot. They are copied to the VM then, so that each host
that it later moves to builds the same seed.
"""

from sqlalchemy import bindparam, select

from vmq.control.core.callers import Caller
from vmq.control.core.transaction import Transaction
from vmq.model.roles import Permission
from vmq.model.ssh_keys import describe, fingerprints
from vmq.model.tick import tick_sha256
from vmq.store.tables import SshKey, User, Vm

_LINES = (
    select(SshKey.line, SshKey.confined_to, User.admin, User.projects, User.roles)
    .join(User.ssh_keys)
    .where(SshKey.user == bindparam("user"))
    .order_by(SshKey.id)
)


def copy_to(tx: Transaction, vm: Vm) -> None:
    """A key that the job names itself is left out, so that the job's options for it hold."""
    job = vm.job
    if job.image.sha256 == tick_sha256():  # it has no sshd, and a key would cost it a seed
        return
    own = fingerprints(job.spec.ssh_keys)
    lines = tx.once(_lines_of, job.user, job.project)
    vm.profile_keys = tuple(line for line in lines if describe(line).fingerprint not in own)


def all_keys(vm: Vm) -> tuple[str, ...]:
    return vm.job.spec.ssh_keys + (vm.profile_keys or ())


def _lines_of(tx: Transaction, user: str, project: str) -> tuple[str, ...]:
    """Jobs outlast their owner's place in the project, and even the name may have changed hands."""
    found = tx.session.connection().execute(_LINES, {"user": user})
    return tuple(
        line
        for line, confined_to, admin, projects, roles in found
        if confined_to is None or project in confined_to
        if Caller(user, admin, projects, roles=roles or {}).may(Permission.CONTROL, project, user)
    )
