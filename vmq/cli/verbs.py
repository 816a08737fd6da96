"""The commands that ask one thing of each of several jobs."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

import click

from vmq.cli.options import complete_job, examples, json_option, pass_client, wait_option
from vmq.cli.output import print_error, print_json, say
from vmq.cli.progress import describe_job, wait_for_operation, wait_until_started, waiting_for
from vmq.client import Client
from vmq.model.errors import Forbidden, NotFound, Refused
from vmq.model.operations import JobAction, Verb
from vmq.model.views.jobs import JobView, Ticket

_T = TypeVar("_T")
_R = TypeVar("_R")


def _command(verb: JobAction, summary: str) -> click.Command:
    @click.command(verb.value, help=summary, epilog=examples(f"vmq {verb} web 17 --wait"))
    @click.argument("jobs", nargs=-1, required=True, metavar="JOB...", shell_complete=complete_job)
    @wait_option
    @json_option
    @pass_client
    def command(client: Client, jobs: tuple[str, ...], wait: bool, as_json: bool) -> None:
        names = list(dict.fromkeys(jobs))
        tickets = _each(names, lambda job: client.jobs.act(job, verb))
        views = _each(
            tickets, lambda ticket: _outcome(client, verb, ticket) if wait else ticket.job
        )
        if not as_json:
            for view in views:
                say(describe_job(view))
        elif views:
            print_json(views)
        if len(views) < len(names):
            click.get_current_context().exit(1)

    return command


def _each(items: Iterable[_T], act: Callable[[_T], _R]) -> list[_R]:
    """If one job is refused, print the error and go on with the others."""
    results = []
    for item in items:
        try:
            results.append(act(item))
        except (Forbidden, NotFound, Refused) as error:
            print_error(str(error))
    return results


def _outcome(client: Client, verb: JobAction, ticket: Ticket) -> JobView:
    if verb in (Verb.START, Verb.RESUME):
        return wait_until_started(client, ticket.job.id)
    for operation in ticket.operations:
        wait_for_operation(client, operation)
    with waiting_for(ticket.job.id):
        return client.with_retries(partial(client.jobs.get, ticket.job.id))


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
