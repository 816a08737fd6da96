"""Gives a VM the ssh keys in its owner's profile.

A guest reads its keys only at its first boot. They are copied to the VM then, so that each host
that it later moves to builds the same seed.
"""

from sqlalchemy import bindparam, select

from vmq.control.core.transaction import Transaction
from vmq.model.ssh_keys import describe, fingerprints
from vmq.model.tick import tick_sha256
from vmq.store.tables import SshKey, Vm

_LINES = (
    select(SshKey.line, SshKey.confined_to)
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
    found = tx.session.connection().execute(_LINES, {"user": user})
    return tuple(line for line, projects in found if projects is None or project in projects)
