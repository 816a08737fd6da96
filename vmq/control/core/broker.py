"""What the control plane needs of the message broker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from vmq.messaging.orders import Discard, Order, Resync


@dataclass(frozen=True)
class HostUser:
    """The user with which a host logs in to the broker, as the broker has it."""

    password_digests: frozenset[str]
    """The SHA-256 of each of its passwords."""
    has_current_rules: bool = True
    is_foreign: bool = False
    """It may belong to another cluster that shares the broker's server."""

    def has_password(self, digest: str | None) -> bool:
        """That one, and no other."""
        return self.password_digests == {digest}


@dataclass(frozen=True)
class UserChanges:
    """By the names of hosts."""

    delete: Sequence[str] = ()
    """Deleting a user ends its connections."""
    write: Mapping[str, str] = field(default_factory=dict)
    """With each password's digest. Writing a user that exists keeps its connections."""

    def __bool__(self) -> bool:
        return bool(self.delete or self.write)


class Broker(Protocol):
    """Every method but `url_for` raises `Unreachable` when the broker is away.

    The methods about users raise `Refused` if the broker does not let vmq manage them.
    """

    def send(self, order: Order, key: str) -> None: ...

    def request_resync(self, host: str, call: Resync, key: str) -> None: ...

    def request_discard(self, host: str, discard: Discard, key: str) -> None: ...

    def wake_placement(self) -> None: ...

    def backlog(self) -> int:
        """How many ticks and wake-ups wait for the control worker."""

    def unread_reports(self) -> int: ...

    def host_user_names(self) -> set[str]:
        """The keys of `host_users`, at a fraction of its cost."""

    def host_users(self) -> Mapping[str, HostUser]:
        """By the names of their hosts."""

    def check_can_change_users(self) -> None: ...

    def change_users(self, changes: UserChanges) -> None:
        """Delete and then write, in one atomic step."""

    def url_for(self, host: str, password: str) -> str: ...
