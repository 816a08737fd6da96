"""`vmq submit`."""

import re
import uuid
from typing import Any

import click

from vmq.cli.job_options import dry_run_option, install_option, job_options
from vmq.cli.job_requests import job_requests, only_job, submit_requests
from vmq.cli.options import at_most_one, connect, examples, json_option
from vmq.cli.output import print_json, say
from vmq.cli.params import Parsed
from vmq.cli.progress import describe_job, wait_until_started
from vmq.cli.queue import print_explanation
from vmq.client.retry import GaveUp
from vmq.model.errors import Invalid
from vmq.model.units import format_span


def _check_key(key: str) -> str:
    if not re.fullmatch(r"[!-~]{1,128}", key):
        raise Invalid("a key is 1 to 128 ASCII characters, without spaces")
    return key


@click.command(
    epilog=examples(
        "vmq submit --image tick --name hello --wait",
        "vmq submit --image debian --cpus 4 --memory 8G --time 2h30m",
        "vmq submit -f job.toml --count 3",
    )
)
@job_options
@install_option
@click.option(
    "--idempotency-key",
    type=Parsed("key", _check_key),
    help="Submitting again with the same key makes no second job.",
)
@dry_run_option
@click.option("--wait", is_flag=True, help="Wait until it runs, and exit 0 only if it does.")
@json_option
def submit(
    idempotency_key: str | None, dry_run: bool, wait: bool, as_json: bool, **options: Any
) -> None:
    """Queue a job of one or more identical VMs.

    --data-disk, --resource, --device, --network, --ssh-key and each --after may be repeated.
    """
    at_most_one(dry_run=dry_run, wait=wait)
    requests = job_requests(options)
    if wait:
        only_job(requests, "--wait")
    with connect() as client:
        if dry_run:
            print_explanation(client.jobs.dry_run(only_job(requests, "--dry-run")), as_json)
            return
        key = idempotency_key or uuid.uuid4().hex
        try:
            jobs = submit_requests(client, requests, key)
        except GaveUp as error:
            raise GaveUp(f"{error}, or repeat the command with --idempotency-key {key}") from None
        for job in () if as_json else jobs:
            limit = f"a time limit of {format_span(job.time_s)}" if job.time_s else "no time limit"
            say(f"submitted job {job.id} ({job.name}) with {limit}")
        if wait:
            jobs = [wait_until_started(client, jobs[0].id)]
    if as_json:
        print_json(jobs if len(jobs) > 1 else jobs[0])
    elif wait or jobs[0].estimated_start:
        say(describe_job(jobs[0]))
