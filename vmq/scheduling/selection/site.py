"""Calls a site's own filters and costs, and turns whatever goes wrong in one into a `SiteError`."""

import reprlib
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from numbers import Real
from traceback import format_exception_only
from typing import Any

import numpy as np

from vmq.scheduling.capacity.arrays import Floats, Mask
from vmq.scheduling.config import Config
from vmq.scheduling.snapshot import Host, Job

_MAX_ERROR_LENGTH = 200

_Evaluate = Callable[[Sequence[Host]], Floats]


class SiteError(Exception):
    """The message is the reason for the job to wait."""


class _BadResult(Exception):
    """A filter or cost returned something other than one usable value for each host."""


def site_filter(
    config: Config, name: str, hosts: Sequence[Host], job: Job, candidates: Mask
) -> Mask:
    """The hosts that pass. An error matters only if it happens on the `candidates`."""
    evaluate = partial(_evaluate, config.site_filters[name], job, _as_truth)
    passes: Mask = _call(f"filter {name}", evaluate, hosts, candidates, default=1.0) != 0
    return passes


def site_costs(config: Config, hosts: Sequence[Host], job: Job, candidates: Mask) -> Floats:
    """The weighted sum for each host. An error matters only if it happens on the `candidates`."""
    total = np.zeros(len(hosts))
    for name, site_cost in config.site_costs.items():
        evaluate = partial(_evaluate, site_cost, job, _as_cost)
        costs = _call(f"cost {name}", evaluate, hosts, candidates, default=0.0)
        total += config.costs[name] * costs.clip(0, 1)
    return total


def _call(
    label: str, evaluate: _Evaluate, hosts: Sequence[Host], candidates: Mask, default: float
) -> Floats:
    """Evaluate on all hosts or, if that fails, on the candidates alone.

    So a host that the job could not use anyway, such as a drained one, never makes the job wait.
    """
    outcome = _attempt(evaluate, hosts)
    if not isinstance(outcome, str):
        return outcome
    values = np.full(len(hosts), default)
    if not candidates.any():
        return values
    if not candidates.all():
        hosts = tuple(hosts[row] for row in candidates.nonzero()[0].tolist())
        outcome = _attempt(evaluate, hosts)
    if isinstance(outcome, str):
        host = _failing_host(evaluate, hosts, outcome)
        on_host = f" on host {host.name}" if host else ""
        raise SiteError(f"the site's {label} failed{on_host}: {outcome}")
    values[candidates] = outcome
    return values


def _attempt(evaluate: _Evaluate, hosts: Sequence[Host]) -> Floats | str:
    """The values, or the error as one short line that is safe to store and to print."""
    try:
        return evaluate(hosts)
    except _BadResult as error:
        text = str(error)
    except Exception as error:  # noqa: BLE001 - a site's code may raise anything
        text = "".join(format_exception_only(error))
    printable = "".join(char if char.isprintable() else " " for char in text[:_MAX_ERROR_LENGTH])
    return " ".join(printable.split())


def _failing_host(evaluate: _Evaluate, hosts: Sequence[Host], error: str) -> Host | None:
    """Bisect for a host that causes the error by itself. None if no single host is the cause."""

    def fails_alike(some: Sequence[Host]) -> bool:
        outcome = _attempt(evaluate, some)
        return isinstance(outcome, str) and outcome == error

    if fails_alike(()):
        return None
    while len(hosts) > 1:
        middle = len(hosts) // 2
        hosts = next(filter(fails_alike, (hosts[:middle], hosts[middle:])), ())
    return hosts[0] if hosts else None


def _evaluate(
    function: Callable[[Sequence[Host], Job], Any],
    job: Job,
    convert: Callable[[Any], float | None],
    hosts: Sequence[Host],
) -> Floats:
    """Call the function and check its result. `convert` gives None for an unusable value."""
    result = function(hosts, job)
    if isinstance(result, Real | np.bool_):  # one value for all hosts
        result = [result] * len(hosts)
    elif isinstance(result, Iterator):
        result = list(result)
    if isinstance(result, str | bytes) or not isinstance(result, Sequence | np.ndarray):
        kind = "None" if result is None else f"a {type(result).__name__}"
        raise _BadResult(f"it returned {kind}, not one value for each host")
    if len(result) != len(hosts):
        raise _BadResult(f"it returned a list of length {len(result)} for {len(hosts)} hosts")
    if (plain := _plain_numbers(result)) is not None:
        return plain
    converted = [convert(value) for value in result]
    for value, number in zip(result, converted, strict=True):
        if number is None or np.isnan(number):
            raise _BadResult(f"it returned {reprlib.repr(value)}")
    return np.array(converted, np.float64)


def _plain_numbers(result: Any) -> Floats | None:
    """The fast path, for a flat list of booleans or numbers without NaN."""
    try:
        values = np.asarray(result)
    except ValueError:  # nested lists of several lengths
        return None
    kind = values.dtype.kind
    is_plain = kind in "biu" or (kind == "f" and not np.isnan(values).any())
    return values.astype(np.float64, copy=False) if is_plain and values.ndim == 1 else None


def _as_cost(value: Any) -> float | None:
    return float(value) if isinstance(value, Real | Decimal | np.bool_) else None


def _as_truth(value: Any) -> float | None:
    """Python's truth, as for `traits.get("ssd")`. A nested list is a mistake, and so is NaN."""
    if isinstance(value, list | np.ndarray):
        return None
    return float(value) if isinstance(value, Real) else float(bool(value))
