"""Removes a VM and its disks from every host, whatever it is doing."""

from dataclasses import dataclass

from vmq.control.operations.stop import Stop
from vmq.model.operations import OperationKind
from vmq.model.states import State


@dataclass(frozen=True)
class Destroy(Stop):
    kind = OperationKind.DESTROY

    target_state: State = State.CANCELLED
    keep_disks: bool = False
