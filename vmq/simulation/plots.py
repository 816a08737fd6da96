"""The report's plots, as coordinates that the template draws."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vmq.model.units import DAY_S, HOUR_S, MINUTE_S, format_span
from vmq.simulation.engine import Outcome
from vmq.simulation.figures import Finished, Floats
from vmq.simulation.scenario import Scenario

WIDTH, HEIGHT = 460, 200
_BINS = 120
_SPAN_MARKS_S = (1, 10, MINUTE_S, 10 * MINUTE_S, HOUR_S, 6 * HOUR_S, DAY_S, 7 * DAY_S, 30 * DAY_S)

Marks = Sequence[tuple[float, str]]
Series = Mapping[str, tuple[Floats, Floats]]


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    x_marks: Marks
    y_marks: Marks
    lines: Mapping[str, str]
    """Each policy's points, as SVG takes them."""


def plots_of(scenario: Scenario, outcomes: Mapping[str, Outcome]) -> list[Plot]:
    finished = {
        policy: Finished.of(scenario, outcome)
        for policy, outcome in outcomes.items()
        if outcome.finished_at
    }
    if not finished:
        return []
    begin = scenario.requests[0].job.submitted_at
    end = max(begin + 1, *(done.finished_at.max() for done in finished.values()))
    edges = np.linspace(begin, end, _BINS + 1)
    cpus = {request.job.id: request.job.size.cpus for request in scenario.requests}
    all_cpus = max(sum(host.size.cpus for host in scenario.hosts), 1)
    held, waiting = {}, {}
    for policy, done in finished.items():
        intervals = [s for s in outcomes[policy].intervals if s.job in outcomes[policy].finished_at]
        starts, ends, widths = np.array(
            [(each.start, each.end, len(each.hosts) * cpus[each.job]) for each in intervals]
        ).T
        held[policy] = 100 * _means(edges, starts, ends, widths) / all_cpus
        present = _means(edges, done.due_at, done.finished_at, np.ones(len(done.due_at)))
        waiting[policy] = np.maximum(present - _means(edges, starts, ends, np.ones(len(ends))), 0)
    return [
        _over_time("vCPUs held, %", edges, held),
        _over_time("Jobs waiting", edges, waiting),
        _waits(finished),
        _slowdowns(finished),
    ]


def _means(edges: Floats, starts: Floats, ends: Floats, weights: Floats) -> Floats:
    """The mean, between each two edges, of the sum of the weights of the spans that are open."""
    times = np.concatenate((starts, ends))
    order = times.argsort()
    times, levels = times[order], np.concatenate((weights, -weights))[order].cumsum()
    areas = np.concatenate(([0], (levels[:-1] * np.diff(times)).cumsum()))
    means: Floats = np.diff(np.interp(edges, times, areas)) / np.diff(edges)
    return means


def _over_time(title: str, edges: Floats, values: Mapping[str, Floats]) -> Plot:
    span_s = edges[-1] - edges[0]
    units = (("days", DAY_S), ("hours", HOUR_S), ("minutes", MINUTE_S))
    unit, unit_s = next((pair for pair in units if span_s >= 3 * pair[1]), ("seconds", 1))
    middles = ((edges[1:] + edges[:-1]) / 2 - edges[0]) / unit_s
    series = {policy: (middles, ys) for policy, ys in values.items()}
    top = max(ys.max() for ys in values.values())
    label = f"{unit} from the first arrival"
    return _plot(title, label, series, _round_marks(span_s / unit_s), _round_marks(top))


def _waits(finished: Mapping[str, Finished]) -> Plot:
    marks = _span_marks(max(done.waits_s.max() for done in finished.values()))
    logs = np.linspace(0, marks[-1][0], _BINS)
    series = {
        policy: (
            logs,
            100 * np.sort(done.waits_s).searchsorted(10**logs, "right") / len(done.run_s),
        )
        for policy, done in finished.items()
    }
    return _plot("Jobs within a wait, %", "wait", series, marks, _round_marks(100))


def _slowdowns(finished: Mapping[str, Finished]) -> Plot:
    series = {}
    for policy, done in finished.items():
        logs = np.log10(np.maximum(done.run_s, 1))
        _, classes, counts = np.unique((logs * 3).round(), return_inverse=True, return_counts=True)
        means = np.bincount(classes, done.slowdowns) / counts
        series[policy] = (np.bincount(classes, logs) / counts, np.log10(means))
    x_marks = _span_marks(max(done.run_s.max() for done in finished.values()))
    powers = math.floor(max(ys.max() for _, ys in series.values())) + 1
    y_marks = [(float(power), f"{10**power:,}") for power in range(powers + 1)]
    return _plot("Mean bounded slowdown", "run time", series, x_marks, y_marks)


def _round_marks(top: float) -> Marks:
    top = max(round(top, 6), 1)
    magnitude = 10.0 ** math.floor(math.log10(top / 5))
    step = next(n * magnitude for n in (1, 2, 5, 10) if 5 * n * magnitude >= top)
    return [(n * step, f"{n * step:,g}") for n in range(math.ceil(top / step) + 1)]


def _span_marks(top_s: float) -> Marks:
    """For a logarithmic axis."""
    spans = [span_s for span_s in _SPAN_MARKS_S if span_s < max(top_s, 2)]
    spans.append(
        next((s for s in _SPAN_MARKS_S if s > spans[-1]), math.ceil(top_s / DAY_S) * DAY_S)
    )
    return [(math.log10(span_s), format_span(span_s)) for span_s in spans]


def _plot(title: str, x_label: str, series: Series, x_marks: Marks, y_marks: Marks) -> Plot:
    def x(value: float) -> float:
        return round(float(WIDTH * value / x_marks[-1][0]), 1)

    def y(value: float) -> float:
        return round(float(HEIGHT * (1 - value / y_marks[-1][0])), 1)

    lines = {}
    for policy, (xs, ys) in series.items():
        points = [f"{x(across)},{y(up)}" for across, up in zip(xs, ys, strict=True)]
        # A lone point is drawn only as a line to itself.
        lines[policy] = " ".join([points[0], *points])
    return Plot(
        title,
        x_label,
        [(x(at), text) for at, text in x_marks],
        [(y(at), text) for at, text in y_marks],
        lines,
    )
