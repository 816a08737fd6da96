"""The commands that ask one thing of each of several jobs."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import click

from vmq.cli.options import examples, json_option, pass_client, wait_option
from vmq.cli.output import print_error, print_json, print_note, printable
from vmq.cli.progress import describe_job, wait_for_operation, wait_until_started, waiting_for
from vmq.cli.selectors import jobs_or_selectors, selector_of
from vmq.client import Client, Result, Selector
from vmq.model.errors import Forbidden, NotFound, Refused
from vmq.model.operations import JobAction, Verb
from vmq.model.views.jobs import JobView, Ticket
from vmq.model.views.selections import Refusal, SelectionTicket
from vmq.model.views.summaries import JobStatus

_DESTRUCTIVE = (Verb.DESTROY, Verb.SHUTDOWN, Verb.REBOOT, Verb.RESET)


def _command(verb: JobAction, summary: str) -> click.Command:
    lines = (f"vmq {verb} web 17 --wait", f"vmq {verb} --name 'sweep-*' --user ada")

    @click.command(verb.value, help=summary, epilog=examples(*lines))
    @jobs_or_selectors
    @wait_option
    @json_option
    @pass_client
    def command(
        client: Client,
        jobs: tuple[str, ...],
        wait: bool,
        as_json: bool,
        yes: bool = False,
        **filters: Any,
    ) -> None:
        selector = selector_of(jobs, filters)
        if verb in _DESTRUCTIVE and selector.has_filters:
            selector = _confirmed(client, selector, verb, asks=sys.stdin.isatty() and not yes)
        views: Sequence[JobView | JobStatus]
        if wait or as_json or len(selector.jobs) == 1:
            answer = _act(client, selector, verb)
            tickets, refusals = answer.tickets, answer.refusals
            _report_refusals(refusals, taken := len(tickets))
            views = [*_outcomes(client, verb, tickets)] if wait else [each.job for each in tickets]
        else:
            status = client.jobs.act_on_briefly(selector, verb)
            views, refusals = status.jobs, status.refusals
            _report_refusals(refusals, taken := len(views))
        if as_json and (views or not jobs):
            print_json(views)
        elif views:
            click.echo("\n".join(printable(describe_job(view)) for view in views))
        if refusals or len(views) < taken:
            click.get_current_context().exit(1)

    if verb in _DESTRUCTIVE:
        help_ = "Do not ask before acting on the jobs that were selected."
        command.params.append(click.Option(["--yes", "-y"], is_flag=True, help=help_))
    return command


def _confirmed(client: Client, selector: Selector, verb: JobAction, *, asks: bool) -> Selector:
    matches = client.jobs.count(selector, verb)
    if matches.jobs:
        jobs = "1 job matches" if matches.jobs == 1 else f"{matches.jobs:,} jobs match"
        print_note(jobs + (f", with {matches.tasks:,} tasks" if matches.tasks else ""))
        if asks and not click.confirm(f"{verb.capitalize()}?", err=True):
            raise Refused("nothing was done")
    return replace(selector, max_id=matches.max_id)


def _act(client: Client, selector: Selector, verb: JobAction) -> SelectionTicket:
    if len(selector.jobs) == 1:  # which a server of any version can do
        return SelectionTicket((client.jobs.act(selector.jobs[0], verb),), ())
    return client.jobs.act_on(selector, verb)


def _report_refusals(refusals: Sequence[Refusal], taken: int) -> None:
    for refusal in refusals:
        print_error(refusal.error)
    if not (taken or refusals):
        print_note("no job matches")


def _outcomes(client: Client, verb: JobAction, tickets: Iterable[Ticket]) -> Iterator[JobView]:
    """If one job fails, print the error and go on with the others."""
    for ticket in tickets:
        try:
            yield _outcome(client, verb, ticket)
        except (Forbidden, NotFound, Refused) as error:
            print_error(str(error))


def _outcome(client: Client, verb: JobAction, ticket: Ticket) -> JobView:
    if verb in (Verb.START, Verb.RESUME):
        return wait_until_started(client, ticket.job.id)
    for operation in ticket.operations:
        wait_for_operation(client, operation)
    with waiting_for(ticket.job.id):
        if verb is not Verb.RETRY:
            return client.with_retries(partial(client.jobs.get, ticket.job.id))
        job = client.jobs.wait_for_result(ticket.job.id)
    if job.result is not Result.SUCCEEDED:
        raise Refused(describe_job(job))
    return job


pause = _command(Verb.PAUSE, "Freeze jobs in memory. They keep their resources.")
unpause = _command(Verb.UNPAUSE, "Let paused jobs continue.")
suspend = _command(Verb.SUSPEND, "Save jobs to disk, and free their CPUs and memory.")
resume = _command(Verb.RESUME, "Queue suspended jobs, to continue where they stopped.")
reboot = _command(Verb.REBOOT, "Ask the guests to reboot.")
reset = _command(Verb.RESET, "Press the guests' reset button.")
shutdown = _command(Verb.SHUTDOWN, "Ask the guests to power off, and force them after a while.")
start = _command(Verb.START, "Queue stopped jobs again, on the disks that they had.")
destroy = _command(Verb.DESTROY, "End jobs at once, and delete their disks, kept ones too.")
hold = _command(Verb.HOLD, "Keep queued jobs from starting.")
release = _command(Verb.RELEASE, "Let held jobs start.")
retry = _command(Verb.RETRY, "Run again the jobs, or their tasks, that did not succeed.")
