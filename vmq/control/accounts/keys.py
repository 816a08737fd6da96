"""The ssh keys in users' profiles. `lifecycle/profile_keys.py` gives them to VMs."""

from collections.abc import Iterator

from sqlalchemy import or_, select

from vmq.control.core.access import Caller
from vmq.control.core.loading import NOT_ENDED
from vmq.control.core.transaction import Transaction
from vmq.model.errors import Forbidden, Invalid, NotFound, TooLarge
from vmq.model.ssh_keys import describe, fingerprints, public_keys
from vmq.model.states import State
from vmq.model.tick import tick_sha256
from vmq.model.units import to_datetime
from vmq.model.views.accounts import KeyChange, KeyView
from vmq.store.tables import Job, SshKey, User, Vm

MAX_KEYS = 20
MAX_KIB = 16
"""For all of a user's keys together, which every order for their VMs carries."""


def list_keys(caller: Caller, user: User) -> list[KeyView]:
    return [_view(key) for key in user.ssh_keys if _concerns(caller, key)]


def add(tx: Transaction, caller: Caller, user: User, text: str) -> KeyChange:
    """Add all the keys in the text or none. A key that is there takes its new line."""
    _check_limits(user, [text])
    try:
        lines = {describe(line).fingerprint: line for line in public_keys(text)}
    except Invalid as error:
        raise Invalid(f"keys: {error}") from None
    stored = {describe(key.line).fingerprint: key for key in user.ssh_keys}
    _check_limits(user, list(({f: key.line for f, key in stored.items()} | lines).values()))
    for fingerprint, line in lines.items():
        if fingerprint in stored:
            _add_again(caller, stored[fingerprint], line)
        else:
            stored[fingerprint] = SshKey(line=line, added_at=tx.now, confined_to=caller.confined_to)
            user.ssh_keys.append(stored[fingerprint])
        tx.record("account", f"user {user.name} was given the ssh key {fingerprint}")
    tx.session.flush()
    return KeyChange(
        keys=tuple(_view(stored[fingerprint]) for fingerprint in lines),
        booted_vms=sum(
            not lines.keys() <= given for given in _keys_of_booted_vms(tx, caller, user)
        ),
    )


def remove(tx: Transaction, caller: Caller, user: User, number: int) -> KeyChange:
    key = next((key for key in user.ssh_keys if key.id == number), None)
    if key is None:
        raise NotFound(f"user {user.name} has no key {number}; see `vmq key list`")
    _check_may_change(caller, key)
    removed = _view(key)
    user.ssh_keys.remove(key)
    tx.record("account", f"the ssh key {removed.fingerprint} of user {user.name} was removed")
    holders = sum(removed.fingerprint in given for given in _keys_of_booted_vms(tx, caller, user))
    return KeyChange(keys=(removed,), booted_vms=holders)


def _add_again(caller: Caller, key: SshKey, line: str) -> None:
    if line != key.line:
        _check_may_change(caller, key)
        key.line = line
    if key.confined_to is None or caller.confined_to is None:
        key.confined_to = None
    else:
        key.confined_to = tuple(dict.fromkeys(key.confined_to + caller.confined_to))


def _concerns(caller: Caller, key: SshKey) -> bool:
    """A manager's token shows nothing that is only for other projects."""
    if caller.confined_to is None or key.confined_to is None:
        return True
    return not set(key.confined_to).isdisjoint(caller.confined_to)


def _check_may_change(caller: Caller, key: SshKey) -> None:
    """A manager may have kept a token that they issued, and must reach no further with it."""
    if caller.confined_to is None:
        return
    if key.confined_to is None or not set(key.confined_to) <= set(caller.confined_to):
        raise Forbidden(
            f"key {key.id} is for more projects than this token is; ask an admin to change it"
        )


def _check_limits(user: User, lines: list[str]) -> None:
    if len(lines) > MAX_KEYS or len("".join(lines).encode(errors="replace")) > MAX_KIB * 1024:
        raise TooLarge(
            f"user {user.name} may keep at most {MAX_KEYS} keys, of {MAX_KIB} KiB together; "
            "give fewer, or make room with `vmq key remove`"
        )


def _keys_of_booted_vms(tx: Transaction, caller: Caller, user: User) -> Iterator[set[str]]:
    """The fingerprints for each of the user's VMs whose keys can no longer change."""
    is_in_zone = Job.zone.is_not(None) & NOT_ENDED & Vm.profile_keys.is_not(None)
    is_fixed = or_(Vm.has_disks, Vm.state == State.STARTING, is_in_zone)
    query = select(Vm.profile_keys, Job.spec, Job.image).join(Vm.job)
    query = query.where(Job.user == user.name, caller.sees_rows(Job.project), is_fixed)
    for from_profile, spec, image in tx.session.execute(query):
        if image.sha256 != tick_sha256():
            yield fingerprints((*spec.ssh_keys, *(from_profile or ())))


def _view(key: SshKey) -> KeyView:
    return KeyView(
        id=key.id,
        user=key.user,
        **vars(describe(key.line)),
        key=key.line,
        added_at=to_datetime(key.added_at),
        confined_to=key.confined_to,
    )
