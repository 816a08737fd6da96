"""The HTML report: one page that needs no script and no other file."""

from collections.abc import Mapping, Sequence
from itertools import islice

from jinja2 import Environment, PackageLoader, StrictUndefined

from vmq.simulation.engine import Outcome
from vmq.simulation.figures import HEADINGS, figures_of
from vmq.simulation.plots import HEIGHT, WIDTH, plots_of
from vmq.simulation.scenario import Scenario

_MAX_REFUSALS = 50
_MAX_SKIPPED = 1000


def render_report(
    title: str,
    scenario: Scenario,
    outcomes: Mapping[str, Outcome],
    skipped: Mapping[str, Sequence[str]],
) -> str:
    """`skipped` has the jobs that were left out of the scenario, by cause."""
    templates = Environment(
        loader=PackageLoader("vmq.simulation", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    refusals = (
        (policy, job, reason.text)
        for policy, outcome in outcomes.items()
        for job, reason in islice(outcome.refused.items(), _MAX_REFUSALS)
    )
    return templates.get_template("report.html").render(
        title=title,
        scenario=scenario,
        headings=HEADINGS,
        figures=[figures_of(scenario.under(policy), each) for policy, each in outcomes.items()],
        plots=plots_of(scenario, outcomes),
        width=WIDTH,
        height=HEIGHT,
        refusals=list(refusals),
        max_refusals=_MAX_REFUSALS,
        skipped=skipped,
        max_skipped=_MAX_SKIPPED,
    )
