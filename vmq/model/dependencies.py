"""What one job can await of another."""

from enum import StrEnum

from vmq.model.results import UNSUCCESSFUL, Result

MAX_DEPENDENCIES = 1000


class Condition(StrEnum):
    SUCCESS = "success"
    ANY = "any"
    FAILURE = "failure"
    EACH = "each"
    """Each task of an array awaits the success of the other array's task with the same index."""

    def is_met_by(self, result: Result | None) -> bool:
        if self is Condition.ANY:
            return result is not None
        return result in UNSUCCESSFUL if self is Condition.FAILURE else result is Result.SUCCEEDED
