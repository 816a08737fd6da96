"""What an API needs to know of a tunnel whose other end has reached another API."""

from dataclasses import dataclass

from vmq.control.core.transaction import Transaction
from vmq.messaging.tunnel_channels import TunnelKey
from vmq.model.errors import Forbidden
from vmq.model.operations import OperationKind, OperationState
from vmq.store.tables import Operation


@dataclass(frozen=True)
class RelayedTunnel:
    key: TunnelKey
    owner: str
    """The job's, against whom both ends count."""


def for_client(tx: Transaction, operation: Operation) -> RelayedTunnel:
    """The order's number holds the epoch, so an id that is used again after a restore is safe."""
    name = f"{tx.cluster.id}.{operation.id}.{operation.number}"
    key = TunnelKey(name, tx.host(operation.host).signing_key)
    return RelayedTunnel(key, operation.vm.job.user)


def for_host(tx: Transaction, host: str, number: int) -> RelayedTunnel:
    """Only while the host has the order to open that tunnel."""
    operation = tx.session.get(Operation, number)
    expected = (OperationKind.OPEN_TUNNEL, OperationState.PENDING, host)
    if operation is None or (operation.kind, operation.state, operation.host) != expected:
        raise Forbidden(f"no order of host {host} names that tunnel")
    return for_client(tx, operation)
