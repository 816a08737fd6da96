"""Restarts a guest without asking it."""

from dataclasses import dataclass

from vmq.control.operations.single_order import SingleOrderVerb
from vmq.model.operations import OperationKind
from vmq.model.states import State


@dataclass(frozen=True)
class Reset(SingleOrderVerb):
    kind = OperationKind.RESET
    states = (State.RUNNING,)
