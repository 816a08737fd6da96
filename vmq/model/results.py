"""How a job's work came out. Its state says only what became of its VMs."""

from enum import StrEnum


class Result(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    """By the command's own doing."""
    TIMED_OUT = "timed_out"
    CANCELLED = "cancelled"
    LOST = "lost"
    """Through a fault of the cluster or of the guest, such as a crash."""


UNSUCCESSFUL = (Result.FAILED, Result.TIMED_OUT, Result.LOST, Result.CANCELLED)
"""An array has the first of these that any of its tasks has."""

_PHRASES = {
    Result.SUCCEEDED: "succeeded",
    Result.FAILED: "failed",
    Result.TIMED_OUT: "timed out",
    Result.CANCELLED: "was cancelled",
    Result.LOST: "was lost",
}


def describe(result: Result, exit_status: int | None = None) -> str:
    """What follows the job's name in a sentence."""
    has_status = result is Result.FAILED and exit_status is not None
    return f"failed with status {exit_status}" if has_status else _PHRASES[result]


def exit_status_of(statuses: list[int | None]) -> int | None:
    """Of a job, from those of its VMs: the first that is not 0, once all are known."""
    if not statuses or None in statuses:
        return None
    return next((status for status in statuses if status), 0)
