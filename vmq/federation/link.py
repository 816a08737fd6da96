"""The way to one zone, which outlives the transaction that it was read in."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

from vmq.client import Client
from vmq.client.connection import NAME_THE_CA, START_IT
from vmq.control.core.transaction import Transaction
from vmq.model.errors import HTTP_STATUS, Unauthenticated, Unreachable, VmqError
from vmq.store.tables import Zone

_T = TypeVar("_T")
_R = TypeVar("_R")

_MAX_MESSAGE = 500
_NAME_ITS_CA = "name the CA that signed it with --ca-file, to `vmq zone add` or `vmq zone set`"


@dataclass(frozen=True, kw_only=True)
class Link:
    name: str
    cluster_id: str
    url: str
    token: str = field(repr=False)
    ca_file: str | None
    timeout_s: float

    @classmethod
    def to(cls, tx: Transaction, zone: Zone) -> Self:
        return cls(
            name=zone.name,
            cluster_id=zone.cluster_id,
            url=zone.url,
            token=zone.token,
            ca_file=zone.ca_file,
            timeout_s=tx.settings.zones.timeout_s,
        )

    def after(self, hops: int) -> Self:
        """For a question that was passed on, whose first asker waits only so long."""
        return replace(self, timeout_s=self.timeout_s / 2**hops)

    @contextmanager
    def client(self) -> Iterator[Client]:
        """`Unreachable` means that the zone may or may not have acted; any other error, not."""
        try:
            with Client(
                self.url, self.token, ca_file=self.ca_file, timeout_s=self.timeout_s
            ) as api:
                yield api
        except VmqError as error:
            raise self._own(error) from None

    def _own(self, error: VmqError) -> VmqError:
        # The client's advice is for a person who talks to that cluster themselves.
        text = str(error).removesuffix(f"; {START_IT}").replace(NAME_THE_CA, _NAME_ITS_CA)
        text = text.replace(self.token, "(the token)")[:_MAX_MESSAGE]
        if isinstance(error, Unauthenticated):  # which here would blame the caller's own token
            return Unreachable(f"zone {self.name} refuses the token that this cluster has for it")
        if isinstance(error, Unreachable) or type(error) not in HTTP_STATUS:
            return Unreachable(f"zone {self.name}: {text}")
        return type(error)(f"zone {self.name}: {text}")


def side_by_side(work: Callable[[_T], _R], items: Sequence[_T]) -> list[_R]:
    """A thread for each, so that the whole takes as long as the slowest zone."""
    if not items:
        return []
    with ThreadPoolExecutor(len(items), thread_name_prefix="zone") as threads:
        return list(threads.map(work, items))
