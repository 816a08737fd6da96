"""Lets a paused guest run again."""

from dataclasses import dataclass

from vmq.control.operations.single_order import SingleOrderVerb
from vmq.model.operations import OperationKind
from vmq.model.states import State


@dataclass(frozen=True)
class Unpause(SingleOrderVerb):
    kind = OperationKind.UNPAUSE
    states = (State.PAUSED,)
