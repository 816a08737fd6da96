"""How to connect to one zone. A link holds no rows, so it can be used outside a transaction."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

from vmq.client import Client
from vmq.client.retry import ConnectionFailed, Unconfirmed, UntrustedCertificate
from vmq.control.core.transaction import Transaction
from vmq.model.errors import HTTP_STATUS, Unauthenticated, Unreachable, VmqError
from vmq.store.tables import Zone

_T = TypeVar("_T")
_R = TypeVar("_R")

_MAX_MESSAGE_LENGTH = 500
_CA_ADVICE = "name the CA that signed it with --ca-file, to `vmq zone add` or `vmq zone set`"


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
        """Halve the timeout for each hop, so that the answer is back before the first times out."""
        return replace(self, timeout_s=self.timeout_s / 2**hops)

    @contextmanager
    def client(self) -> Iterator[Client]:
        """`Unreachable` means that the zone may have acted; any other error, that it has not."""
        try:
            with Client(
                self.url, self.token, ca_file=self.ca_file, timeout_s=self.timeout_s, outage_s=0
            ) as api:
                yield api
        except VmqError as error:
            raise self._translate(error) from None

    def _translate(self, error: VmqError) -> VmqError:
        text = _describe(error).replace(self.token, "(the token)")[:_MAX_MESSAGE_LENGTH]
        if isinstance(error, Unauthenticated):  # a 401 would blame the caller's own token
            return Unreachable(f"zone {self.name} refuses the token that this cluster has for it")
        if isinstance(error, Unreachable) or type(error) not in HTTP_STATUS:
            return Unreachable(f"zone {self.name}: {text}")
        return type(error)(f"zone {self.name}: {text}")


def _describe(error: VmqError) -> str:
    """Advice that is only for a person who uses the zone directly is left out."""
    match error:
        case UntrustedCertificate():
            return f"{error.problem}; {_CA_ADVICE}"
        case Unconfirmed():
            return str(error)
        case ConnectionFailed():
            return error.problem
    return str(error)


def in_parallel(work: Callable[[_T], _R], items: Sequence[_T]) -> list[_R]:
    """Use a thread for each item, so that the whole takes only as long as the slowest zone."""
    if not items:
        return []
    with ThreadPoolExecutor(len(items), thread_name_prefix="zone") as threads:
        return list(threads.map(work, items))
