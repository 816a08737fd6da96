"""Asks a guest to reboot."""

from dataclasses import dataclass

from vmq.control.operations.single_order import SingleOrderVerb
from vmq.model.operations import OperationKind
from vmq.model.states import State


@dataclass(frozen=True)
class Reboot(SingleOrderVerb):
    kind = OperationKind.REBOOT
    states = (State.RUNNING,)
