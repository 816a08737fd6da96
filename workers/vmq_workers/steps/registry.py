"""The decorator that makes a function a step."""

from collections.abc import Callable
from typing import TypeVar

from vmq.messaging.reports import Result
from vmq_workers.steps.context import StepContext

Step = Callable[[StepContext], Result | None]
_Step = TypeVar("_Step", bound=Step)

STEPS: dict[str, Step] = {}
"""By the names that `chain_of` uses."""


def step(function: _Step) -> _Step:
    """The function's name is part of its Celery task's name, so a released one never changes."""
    if STEPS.setdefault(function.__name__, function) is not function:
        raise ValueError(f"two steps are named {function.__name__}")
    return function
