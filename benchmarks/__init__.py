"""Each module measures one thing against a baseline taken in the same run. See `make bench`."""

import statistics
import time
from collections.abc import Callable, Sequence


def timed(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def print_ratio(
    what: str, ours_s: Sequence[float], baseline: str, baseline_s: Sequence[float], max_ratio: float
) -> None:
    for label, samples in ((what, ours_s), (baseline, baseline_s)):
        low, median, high = (1000 * value for value in statistics.quantiles(samples))
        print(f"{label}: median {median:.0f} ms of {len(samples)}, quartiles {low:.0f}-{high:.0f}")
    ratio = statistics.median(ours_s) / statistics.median(baseline_s)
    print(f"ratio {ratio:.2f}; the target of at most {max_ratio} is {verdict(ratio <= max_ratio)}")
