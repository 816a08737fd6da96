"""`vmq run` and `vmq wait`: a command in a VM of its own, as if it ran here."""

import os
import shlex
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from vmq.cli.job_options import dry_run_option, job_options, job_spec
from vmq.cli.options import (
    connect,
    examples,
    job_argument,
    json_option,
    only_given,
    pass_client,
    warn_if_given,
)
from vmq.cli.output import print_error, print_note, report, write_output
from vmq.cli.params import SPAN
from vmq.cli.progress import describe_job
from vmq.cli.queue import print_explanation
from vmq.cli.submit import submit_job
from vmq.client import Client, State, Verb, VmqError
from vmq.client.commands import exit_status
from vmq.model.commands import Command
from vmq.model.errors import Invalid, NotFound, Refused
from vmq.model.views.jobs import JobView

_INTERRUPTED = 128 + signal.SIGINT
_FOLDER = click.Path(file_okay=False, path_type=Path)

_into_option = click.option(
    "--into", type=_FOLDER, default=".", help="Where results go. By default, the current folder."
)


@click.command(
    epilog=examples(
        "vmq run --image debian -- uname -a",
        "vmq run --image debian --cpus 4 --send . --fetch report.xml -- make test",
        "vmq run --image debian --env CI=true --detach -- sh -c 'apt-get update && make'",
    ),
    context_settings={"allow_interspersed_args": False},  # options after the command are its own
)
@job_options
@click.option(
    "--send",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Copy this folder to /work, where the command runs.",
)
@click.option("--fetch", metavar="PATH", multiple=True, help="Bring this back from /work.")
@_into_option
@click.option(
    "--env", "-e", metavar="NAME[=VALUE]", multiple=True, help="Set a variable, or pass yours on."
)
@click.option(
    "--boot-timeout",
    "boot_timeout_s",
    type=SPAN,
    help="How long the guest has to take the command. By default, 5m.",
)
@click.option("--detach", "-d", is_flag=True, help="Only submit; `vmq wait` picks it up.")
@dry_run_option
@json_option
@click.argument("argv", metavar="-- COMMAND...", nargs=-1, required=True)
def run(
    argv: tuple[str, ...],
    send: Path | None,
    fetch: tuple[str, ...],
    into: Path,
    env: tuple[str, ...],
    boot_timeout_s: float | None,
    detach: bool,
    dry_run: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Run a command in a new VM, and exit with its status.

    The image needs cloud-init. The command runs as root, without a shell and without input.
    Ctrl-C cancels the job.
    """
    if as_json and not (detach or dry_run):
        raise click.UsageError("--json needs --detach or --dry-run, since the command prints too")
    if detach and only_given({"into": into}):
        raise click.UsageError("--detach fetches nothing, so give --into to `vmq wait` instead")
    if not fetch:
        warn_if_given("into", no_effect="without --fetch")
    if dry_run and options["zone"]:
        warn_if_given("send", no_effect="on a dry run, but keeps the real job out of every zone")
    timeout = only_given({"boot_timeout_s": boot_timeout_s})
    command = Command(argv=argv, env=dict(map(_variable, env)), results=fetch, **timeout)
    spec = replace(job_spec(options), command=command)
    with connect() as client:
        if dry_run:
            print_explanation(client.jobs.dry_run(spec), as_json)
            return
        if send is not None:
            spec = replace(spec, command=replace(command, folder=client.commands.send_folder(send)))
        job = submit_job(client, spec)
        if detach:
            report(job, f"submitted job {job.id} ({job.name}); see `vmq wait {job.id}`", as_json)
        else:
            _follow_or_cancel(client, job, into)


@click.command(epilog=examples("vmq wait 17", "vmq wait nightly --into results"))
@job_argument
@_into_option
@pass_client
def wait(client: Client, job: str, into: Path) -> None:
    """Wait for a job to end, with its command's output, results and status.

    For a job without a command, exit 0 unless it failed or was cancelled. Ctrl-C leaves it running.
    """
    view = client.jobs.changed(job)
    if not view.results:
        warn_if_given("into", no_effect=f"on job {view.id}, which was not given --fetch")
    _follow(client, view, into)


def _follow_or_cancel(client: Client, job: JobView, into: Path) -> None:
    # A CI system cancels with SIGTERM, and a closed terminal with SIGHUP.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    try:
        _follow(client, job, into)
    except (KeyboardInterrupt, BrokenPipeError):
        _cancel(client, job)


def _follow(client: Client, job: JobView, into: Path) -> None:
    try:
        _relay(client, job.id, into)
    except (NotFound, Refused):
        raise  # which waiting again would not change
    except VmqError as error:
        options = () if into == Path() else ("--into", str(into))
        again = shlex.join(("vmq", "wait", str(job.id), *options))
        raise VmqError(
            f"{error}; job {job.id} was not cancelled, and `{again}` picks it up"
        ) from None


def _relay(client: Client, job_id: int, into: Path) -> None:
    """Print the command's output, fetch its results, and exit with its status."""
    reported: set[tuple[State, str | None]] = set()

    def show_progress(job: JobView) -> None:
        """Say why there is no output, and otherwise leave standard error to the command."""
        is_waiting = job.reason and (job.in_queue or job.state in (State.SUSPENDED, State.UNKNOWN))
        why = job.reason if is_waiting else job.pause_reason or job.hint
        if why and (job.state, why) not in reported:
            reported.add((job.state, why))
            print_note(describe_job(job))

    job = client.commands.follow(job_id, write_output, show_progress)
    if not job.command:
        if job.state in (State.FAILED, State.CANCELLED):
            raise Refused(describe_job(job))
        return print_note(describe_job(job))
    status = exit_status(job)
    if missing := client.commands.fetch_results(job, into):
        print_error(f"the command left no {', '.join(missing)} to fetch")
    sys.exit(status or bool(missing))


def _cancel(client: Client, job: JobView) -> None:
    """A disk that was to be kept is kept."""
    try:
        is_kept = job.keep and client.jobs.get(job.id).started_at is not None
        client.jobs.act(job.id, Verb.SHUTDOWN if is_kept else Verb.DESTROY)
    except VmqError as error:
        raise Refused(
            f"job {job.id} may not have been cancelled, so see `vmq show {job.id}`: {error}"
        ) from None
    with suppress(OSError):
        print_error(f"job {job.id} ({job.name}) was cancelled")
    sys.exit(_INTERRUPTED)


def _variable(text: str) -> tuple[str, str]:
    name, has_value, value = text.partition("=")
    if not has_value and name not in os.environ:
        raise Invalid(f"there is no variable {name!r} to pass on; write {name}=VALUE")
    return name, value if has_value else os.environ[name]
