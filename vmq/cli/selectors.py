"""The options that select jobs by what they are, for `list`, `wait` and every verb."""

from typing import Any

import click

from vmq.cli.options import complete_job, stacked
from vmq.cli.params import TIME
from vmq.client import Result, Selector, State

selector_options = stacked(
    click.option("--name", metavar="GLOB", help="Only jobs whose names match, like 'sweep-*'."),
    click.option("--project", metavar="NAME", help="Only this project's jobs."),
    click.option("--user", metavar="NAME", help="Only this user's jobs."),
    click.option(
        "--state",
        type=click.Choice(State, case_sensitive=False),
        metavar="STATE",
        help="Only those in this state, such as running.",
    ),
    click.option(
        "--result",
        type=click.Choice([result.value for result in Result], case_sensitive=False),
        metavar="RESULT",
        callback=lambda _ctx, _param, value: value and Result(value),
        help="Only those with this result, such as failed.",
    ),
    click.option("--since", type=TIME, help="Only those submitted then or later."),
    click.option("--array", metavar="JOB", help="Select among this array's tasks."),
)
jobs_or_selectors = stacked(
    click.argument("jobs", nargs=-1, metavar="[JOB]...", shell_complete=complete_job),
    selector_options,
)


def selector_of(jobs: tuple[str, ...], filters: dict[str, Any]) -> Selector:
    for option, value in filters.items():
        if value == "":  # as from an unset variable, which must not select every job
            raise click.UsageError(f"--{option} is empty")
    has_filters = Selector(**filters).has_filters
    if bool(jobs) == has_filters:
        mistake = "both" if jobs else "neither"
        raise click.UsageError(
            f"name jobs, or select them with options such as --name; you gave {mistake}"
        )
    return Selector(jobs=tuple(dict.fromkeys(jobs)), **filters)
