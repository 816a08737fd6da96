"""`vmq gitlab`: what GitLab Runner's custom executor calls."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vmq import __version__
from vmq.cli.job_options import job_options
from vmq.cli.job_requests import job_requests, only_job
from vmq.cli.options import connect, examples
from vmq.cli.output import print_error, print_json, print_note, write_output
from vmq.cli.params import SPAN
from vmq.client import VmqError
from vmq.model.commands import STDOUT

if TYPE_CHECKING:
    from vmq.gitlab.driver import Driver

_FROM_THE_RUNNER = ("JOB_RESPONSE_FILE", "BUILD_FAILURE_EXIT_CODE", "SYSTEM_FAILURE_EXIT_CODE")


@click.group(epilog=examples("vmq gitlab prepare --image debian --cpus 4"))
def gitlab() -> None:
    """Give each GitLab CI job a VM. GitLab Runner calls these."""


@gitlab.command(epilog=examples("vmq gitlab config"))
def config() -> None:
    """Print the executor's settings, as `config_exec`."""
    from vmq.gitlab.caches import GUEST_FOLDER

    folders = {"builds_dir": "/builds", "cache_dir": GUEST_FOLDER, "builds_dir_is_shared": False}
    print_json(folders | {"driver": {"name": "vmq", "version": __version__}})


@gitlab.command(epilog=examples("vmq gitlab prepare --file /etc/gitlab-runner/vm.toml"))
@job_options
@click.option(
    "--allow-image",
    "allowed",
    metavar="GLOB",
    multiple=True,
    help="Let a pipeline choose these images with `image:`.",
)
@click.option(
    "--boot-timeout",
    "timeout_s",
    type=SPAN,
    default="5m",
    help="How long a running guest has to answer. By default, 5m.",
)
def prepare(allowed: tuple[str, ...], timeout_s: float, **options: Any) -> None:
    """Start the CI job's VM, as `prepare_exec`."""
    with _driver(boot_timeout_s=timeout_s) as driver:
        driver.prepare(only_job(job_requests(options), "prepare"), allowed)


@gitlab.command(epilog=examples("vmq gitlab run /tmp/script build_script"))
@click.option(
    "--cache-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default="~/.cache/vmq-gitlab",
    help="Where this machine keeps the jobs' caches. By default, ~/.cache/vmq-gitlab.",
)
@click.argument("script", type=Path)
@click.argument("stage")
def run(cache_dir: Path, script: Path, stage: str) -> None:
    """Run one stage's script in the VM, as `run_exec`."""
    with _driver() as driver:
        on_output = partial(write_output, STDOUT)
        if status := driver.run(script.read_bytes(), stage, cache_dir.expanduser(), on_output):
            if path := os.environ.get("BUILD_EXIT_CODE_FILE"):
                Path(path).write_text(f"{status}\n")
            sys.exit(int(os.environ["BUILD_FAILURE_EXIT_CODE"]))


@gitlab.command(epilog=examples("vmq gitlab cleanup"))
def cleanup() -> None:
    """Destroy the VM, as `cleanup_exec`."""
    with _driver() as driver:
        driver.clean_up()


@contextmanager
def _driver(**settings: float) -> Iterator["Driver"]:
    """Turn a failure into the exit code that the runner has named for its kind."""
    from vmq.gitlab.ci_job import read_ci_job  # SSH would slow `vmq --help`
    from vmq.gitlab.driver import Driver, ImageNotAllowed

    if missing := [name for name in _FROM_THE_RUNNER if not os.environ.get(name)]:
        raise click.UsageError(f"{missing[0]} is not set; GitLab Runner sets it when it calls this")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # the job was cancelled
    try:
        job = read_ci_job(Path(os.environ["JOB_RESPONSE_FILE"]))
        with connect() as client:
            yield Driver(client, job, print_note, **settings)
    except (VmqError, OSError, click.ClickException, KeyboardInterrupt) as error:
        text = error.format_message() if isinstance(error, click.ClickException) else str(error)
        print_error(text or "interrupted")
        kind = "BUILD" if isinstance(error, ImageNotAllowed) else "SYSTEM"
        sys.exit(int(os.environ[f"{kind}_FAILURE_EXIT_CODE"]))
