"""Freezes a guest in memory."""

from dataclasses import dataclass

from vmq.control.operations.single_order import SingleOrderVerb
from vmq.model.operations import OperationKind
from vmq.model.states import State


@dataclass(frozen=True)
class Pause(SingleOrderVerb):
    kind = OperationKind.PAUSE
    states = (State.RUNNING,)
