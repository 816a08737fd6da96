"""What the control plane needs of the message broker."""

from collections.abc import Mapping
from typing import Protocol

from vmq.messaging.orders import Order, Resync


class Broker(Protocol):
    """Every method raises `Unreachable` when the broker is away."""

    def send(self, order: Order, key: str) -> None: ...

    def request_resync(self, host: str, call: Resync, key: str) -> None: ...

    def wake_placement(self) -> None: ...

    def backlog(self) -> int:
        """How many ticks and wake-ups wait for the control worker."""

    def unread_reports(self) -> int: ...

    def admit(self, hosts: Mapping[str, str]) -> None:
        """Let each host in, confined to its own business, by the SHA-256 of its password."""

    def expel(self, host: str) -> None: ...

    def admitted(self) -> set[str]: ...

    def url_for(self, host: str, password: str) -> str: ...
