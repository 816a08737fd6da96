"""`vmq run` and `vmq wait`: a command in a VM of its own, as if it ran here."""

import shlex
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click

from vmq.cli.attached import InputFailed, wait_with_input, wait_with_terminal
from vmq.cli.command_options import command_options
from vmq.cli.job_options import dry_run_option, job_options
from vmq.cli.job_requests import JobRequest, job_requests, only_job, submit_requests
from vmq.cli.options import connect, examples, json_option, only_given, pass_client, warn_if_given
from vmq.cli.output import print_error, print_json, print_note, say
from vmq.cli.queue import print_explanation
from vmq.cli.selectors import jobs_or_selectors, selector_of
from vmq.cli.waiting import wait_for_job, wait_for_jobs
from vmq.client import Client, Selector, Verb, VmqError
from vmq.model.errors import NotFound, Refused
from vmq.model.views.jobs import JobView

_INTERRUPTED = 128 + signal.SIGINT
_FOLDER = click.Path(file_okay=False, path_type=Path)
_Waiter = Callable[[Client, JobView, Path], int]

_into_option = click.option(
    "--into", type=_FOLDER, default=".", help="Where results go. By default, the current folder."
)


@click.command(
    epilog=examples(
        "vmq run --image debian -- uname -a",
        "vmq run --image debian --cpus 4 --send . --fetch report.xml -- make test",
        "vmq run --image debian --env CI=true --detach -- sh -c 'apt-get update && make'",
        "vmq run --image debian --array 0-99 --throttle 10 --send . --fetch out -- ./simulate",
        "vmq run --image debian --pty -- bash",
        "vmq run -f pipeline.toml",
    ),
    context_settings={"allow_interspersed_args": False},  # options after the command are its own
)
@job_options
@command_options
@_into_option
@click.option("--stdin", "-i", is_flag=True, help="Pass standard input on to the command.")
@click.option("--pty", "-t", is_flag=True, help="Give it a terminal, and pass the keys on.")
@click.option("--detach", "-d", is_flag=True, help="Only submit; `vmq wait` picks it up.")
@dry_run_option
@json_option
@click.argument("argv", metavar="-- COMMAND...", nargs=-1)
def run(into: Path, detach: bool, dry_run: bool, as_json: bool, **options: Any) -> None:
    """Run a command in a new VM, and exit with its status.

    The image needs cloud-init. The command runs as root, without a shell and by default
    without input. Ctrl-C cancels the job.
    """
    if as_json and not (detach or dry_run):
        raise click.UsageError("--json needs --detach or --dry-run, since the command prints too")
    if detach and only_given({"into": into}):
        raise click.UsageError("--detach fetches nothing, so give --into to `vmq wait` instead")
    has_input = options["stdin"] or options["pty"]
    if has_input and detach:
        raise click.UsageError("--stdin and --pty need `vmq run` to stay, so leave out --detach")
    requests = _with_commands(options)
    if has_input:
        only_job(requests, "--pty" if options["pty"] else "--stdin")
    if dry_run and requests[0].spec.zone:
        warn_if_given("send", no_effect="on a dry run, but keeps the real job out of every zone")
    with connect() as client:
        if dry_run:
            print_explanation(client.jobs.dry_run(only_job(requests, "--dry-run")), as_json)
            return
        jobs = submit_requests(client, requests)
        if as_json:
            print_json(jobs if len(jobs) > 1 else jobs[0])
        elif detach:
            for job in jobs:
                say(f"submitted job {job.id} ({job.name}); see `vmq wait {job.id}`")
        else:
            sys.exit(_wait_or_cancel(client, jobs, into, _waiter(options)))


@click.command(
    epilog=examples("vmq wait 17", "vmq wait nightly --into results", "vmq wait --name 'sweep-*'")
)
@jobs_or_selectors
@_into_option
@pass_client
def wait(client: Client, jobs: tuple[str, ...], into: Path, **filters: Any) -> None:
    """Wait for jobs to end, with their commands' output, results and status.

    For a job without a command, exit 0 unless it failed or was cancelled. Ctrl-C leaves them
    running.
    """
    selector = selector_of(jobs, filters)
    named = client.with_retries(lambda: [client.jobs.changed(job) for job in selector.jobs])
    found = {view.id: view for view in named}
    views = list(found.values()) or client.with_retries(lambda: _matching(client, selector))
    if not views:
        return print_note("no job matches")
    if not any(view.results for view in views):
        which = f"job {views[0].id}, which was" if len(views) == 1 else "jobs that were"
        warn_if_given("into", no_effect=f"on {which} not given --fetch")
    with _naming_the_way_back(views, into):
        if len(selector.jobs) == 1:
            sys.exit(wait_for_job(client, views[0], into))
        sys.exit(wait_for_jobs(client, views, into)[0])


def _with_commands(options: dict[str, Any]) -> list[JobRequest]:
    requests = job_requests(options) if options["argv"] or options["file"] else []
    commands = [each.spec.command for each in requests if each.spec.command]
    if not commands:
        raise click.MissingParameter(param_hint="'-- COMMAND...'", param_type="argument")
    if not any(command.results for command in commands):
        warn_if_given("into", no_effect="without --fetch")
    return requests


def _matching(client: Client, selector: Selector) -> list[JobView]:
    """Jobs that are picked by name or time count even if they were quick enough to have ended."""
    filters = {name: v for name, v in vars(selector).items() if name not in ("jobs", "max_id")}
    return client.jobs.list(ended=bool(selector.name or selector.since), latest=True, **filters)


def _waiter(options: dict[str, Any]) -> _Waiter:
    if options["pty"]:
        return wait_with_terminal
    return wait_with_input if options["stdin"] else wait_for_job


def _wait_or_cancel(client: Client, jobs: Sequence[JobView], into: Path, waiter: _Waiter) -> int:
    # A CI system cancels with SIGTERM, and a closed terminal with SIGHUP.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    try:
        with _naming_the_way_back(jobs, into):
            if len(jobs) == 1:
                return waiter(client, jobs[0], into)
            code, unneeded = wait_for_jobs(client, jobs, into)
    except (KeyboardInterrupt, BrokenPipeError):
        _cancel(client, jobs)
        return _INTERRUPTED
    except InputFailed as error:
        print_error(str(error))
        _cancel(client, jobs)
        return 1
    if unneeded:
        _cancel(client, unneeded)
    return code


@contextmanager
def _naming_the_way_back(jobs: Sequence[JobView], into: Path) -> Iterator[None]:
    try:
        yield
    except (NotFound, Refused, InputFailed):
        raise  # which waiting again would not change
    except VmqError as error:
        ids = [str(job.id) for job in jobs]
        again = shlex.join(
            ("vmq", "wait", *ids, *(() if into == Path() else ("--into", str(into))))
        )
        stands = f"job {ids[0]} was not cancelled" if len(ids) == 1 else "no job was cancelled"
        raise VmqError(f"{error}; {stands}, and `{again}` picks it up") from None


def _cancel(client: Client, jobs: Sequence[JobView]) -> None:
    """The last goes first, so that no job starts because one that it awaits was cancelled."""
    for job in sorted(jobs, key=lambda job: -job.id):
        try:
            now = client.jobs.get(job.id) if job.keep or len(jobs) > 1 else job
            if now.result is not None:
                continue
            is_kept = job.keep and now.started_at is not None
            client.jobs.act(job.id, Verb.SHUTDOWN if is_kept else Verb.DESTROY)
        except VmqError as error:
            raise Refused(
                f"job {job.id} may not have been cancelled, so see `vmq show {job.id}`: {error}"
            ) from None
        with suppress(OSError):
            print_error(f"job {job.id} ({job.name}) was cancelled")
