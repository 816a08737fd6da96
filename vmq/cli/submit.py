"""`vmq submit`."""

import re
import uuid
from dataclasses import replace
from typing import Any

import click

from vmq.cli.job_options import dry_run_option, install_option, job_options
from vmq.cli.job_requests import (
    JobRequest,
    job_requests,
    only_job,
    submit_for_each_member,
    submit_requests,
)
from vmq.cli.options import at_most_one, connect, examples, json_option
from vmq.cli.output import print_error, print_json, say
from vmq.cli.params import Parsed
from vmq.cli.progress import describe_job, wait_until_started
from vmq.cli.queue import print_explanation
from vmq.client import Client
from vmq.client.retry import GaveUp
from vmq.model.errors import Invalid, Refused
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
        "vmq submit --image course --project cs101 --name lab --each-member",
    )
)
@job_options
@install_option
@click.option(
    "--idempotency-key",
    type=Parsed("key", _check_key),
    help="Submitting again with the same key makes no second job.",
)
@click.option(
    "--each-member",
    is_flag=True,
    help="Give the job to every member of the project who lacks it. For managers.",
)
@dry_run_option
@click.option("--wait", is_flag=True, help="Wait until it runs, and exit 0 only if it does.")
@json_option
def submit(
    idempotency_key: str | None,
    each_member: bool,
    dry_run: bool,
    wait: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Queue a job of one or more identical VMs.

    --data-disk, --resource, --device, --network, --ssh-key and each --after may be repeated.
    """
    at_most_one(dry_run=dry_run, wait=wait)
    at_most_one(dry_run=dry_run, each_member=each_member)
    requests = job_requests(options)
    if wait or each_member:
        only_job(requests, "--wait" if wait else "--each-member")
    with connect() as client:
        if dry_run:
            print_explanation(client.jobs.dry_run(only_job(requests, "--dry-run")), as_json)
            return
        key = idempotency_key or uuid.uuid4().hex
        if each_member:
            _give_to_each_member(client, requests[0], key, wait=wait, as_json=as_json)
            return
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


def _give_to_each_member(
    client: Client, request: JobRequest, key: str, *, wait: bool, as_json: bool
) -> None:
    made = submit_for_each_member(client, request, key)
    if not as_json:
        for job in made.submitted:
            say(f"submitted job {job.id} ({job.name}) for {job.user}")
        if had := len(made.existing):
            say(f"{had} {'member has' if had == 1 else 'members have'} the job already")
    for user, refusal in made.refused.items():
        print_error(f"for {user}: {refusal}")
    if wait:
        started = tuple(wait_until_started(client, job.id) for job in made.submitted)
        made = replace(made, submitted=started)
    if as_json:
        print_json(made)
    if made.refused:
        raise Refused("not every member has the job; run the command again when they can")
