"""Removes what is left of a VM whose guest went down or could not start."""

from dataclasses import dataclass

from vmq.control.operations.stop import Stop
from vmq.model.operations import OperationKind


@dataclass(frozen=True)
class CleanUp(Stop):
    kind = OperationKind.CLEAN_UP
    records_success = False
