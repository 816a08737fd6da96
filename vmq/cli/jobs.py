"""Looking at jobs, and changing their time and priority."""

import shlex
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from vmq.cli.options import examples, job_argument, json_option, pass_client
from vmq.cli.output import (
    Columns,
    cell,
    print_details,
    print_json,
    print_note,
    print_rows,
    report,
    size_cell,
    span_cell,
    table,
)
from vmq.cli.params import SPAN
from vmq.cli.platforms import describe_platform
from vmq.cli.progress import describe_tasks
from vmq.cli.queue import estimate_details
from vmq.cli.selectors import selector_options
from vmq.client import Client
from vmq.model.states import ENDED
from vmq.model.units import format_size, format_span
from vmq.model.views.jobs import JobView, VmView
from vmq.model.views.summaries import JobSummary

_WATCH_S = 1.0
_MAX_IN_CELL = 3
_MAX_COMMAND_LENGTH = 40
_NO_JOBS = "no jobs"
_Fetch = Callable[[], list[Any]]
"""Gives whole jobs for JSON, and their summaries for a table."""


def _truncated(items: list[str]) -> str:
    rest = len(items) - _MAX_IN_CELL
    return ",".join([*items[:_MAX_IN_CELL], f"+{rest}"] if rest > 0 else items)


def _hosts(job: JobSummary) -> str:
    return _truncated(sorted({vm.host for vm in job.vms if vm.host})) if job.vms else ""


def _addresses(job: JobSummary) -> str:
    return _truncated([each for vm in job.vms for each in vm.addresses]) if job.vms else ""


def _time(job: JobSummary) -> str:
    return span_cell(job.time_used_s) + (f"/{span_cell(job.time_s)}" if job.time_s else "")


def _result(job: JobSummary) -> object:
    if job.tasks is not None:
        return describe_tasks(job)
    return f"{job.result} ({job.exit_status})" if job.result and job.exit_status else job.result


def _short_command(job: JobSummary) -> str:
    """For a task, what sets it apart from the others."""
    text = job.entry or shlex.join(job.command)
    return text if len(text) <= _MAX_COMMAND_LENGTH else f"{text[: _MAX_COMMAND_LENGTH - 3]}..."


def _columns(jobs: list[JobSummary]) -> Columns[JobSummary]:
    """The last two only where they have something to show."""
    has_results = any(job.result or job.tasks for job in jobs)
    has_commands = any(job.command for job in jobs)
    return {
        **_COLUMNS,
        **(_RESULT_COLUMNS if has_results else {}),
        **(_COMMAND_COLUMNS if has_commands else {}),
    }


def _awaited(job: JobView) -> str:
    return "; ".join(
        f"{each.name} ({each.condition}{', met' if each.is_met else ''})" for each in job.awaits
    )


def _idleness(job: JobView) -> str | None:
    if job.idle_suspension:
        return f"it will be suspended at {cell(job.idle_suspension)}, unless it is used"
    if job.wakes_on_use:
        return "`vmq ssh`, `exec`, `cp`, `console`, `vnc` or `wake` brings it back"
    return f"suspend after {format_span(job.suspend_idle_s)}" if job.suspend_idle_s else None


_COLUMNS: Columns[JobSummary] = {
    "id": lambda job: job.id,
    "name": lambda job: job.name,
    "state": lambda job: job.state,
    "project": lambda job: job.project,
    "user": lambda job: job.user,
    "vms": lambda job: job.count,
    "cpus": lambda job: job.cpus,
    "memory": lambda job: size_cell(job.memory_mib),
    "time": _time,
    "hosts": _hosts,
    "addresses": _addresses,
}
_RESULT_COLUMNS: Columns[JobSummary] = {"result": _result}
_COMMAND_COLUMNS: Columns[JobSummary] = {"command": _short_command}
_VM_COLUMNS: Columns[VmView] = {
    "vm": lambda vm: vm.name,
    "state": lambda vm: vm.state,
    "host": lambda vm: vm.host,
    "addresses": lambda vm: vm.addresses,
    "macs": lambda vm: vm.macs,
    "cpu": lambda vm: f"the host's ({vm.cpu_model})" if vm.has_host_cpu else vm.cpu_model,
}
_DEVICE_COLUMNS: Columns[VmView] = {"pci functions": lambda vm: vm.pci_functions}


@click.command(
    "list",
    epilog=examples(
        "vmq list",
        "vmq list --all --project physics --limit 50",
        "vmq list --array sweep --result failed",
    ),
)
@click.option("--all", "-a", "ended", is_flag=True, help="Include the jobs that have ended.")
@selector_options
@click.option("--host", metavar="NAME", help="Only those on this host.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Show a page of N jobs.")
@click.option("--after", type=click.IntRange(0), metavar="ID", help="Begin after this job.")
@click.option("--watch", is_flag=True, help="Show the list again as it changes, until Ctrl-C.")
@json_option
@pass_client
def list_jobs(client: Client, ended: bool, watch: bool, as_json: bool, **filters: Any) -> None:
    """List jobs, oldest first."""
    method = client.jobs.list if as_json else client.jobs.summaries
    fetch: _Fetch = partial(method, ended=ended or filters["state"] in ENDED, **filters)
    jobs = fetch()
    if watch:
        _watch(partial(client.with_retries, fetch), as_json)
    print_rows(jobs, _columns(jobs), as_json, empty=_NO_JOBS)
    if len(jobs) == filters["limit"] and not as_json:
        print_note(f"for the next page, add --after {jobs[-1].id}")


def _watch(fetch: _Fetch, as_json: bool) -> None:
    """A terminal is redrawn. A pipe gets a table, or a line of JSON, at each change."""
    redraws, last = sys.stdout.isatty() and not as_json, None
    while True:
        jobs = fetch()
        revisions = [(job.id, job.revision) for job in jobs]
        if redraws:
            click.clear()
        if as_json and revisions != last:
            print_json(jobs, indent=-1)
        elif redraws or revisions != last:
            click.echo(f"{table(jobs, _columns(jobs)) if jobs else _NO_JOBS}\n")
        last = revisions
        time.sleep(_WATCH_S)


@click.command(epilog=examples("vmq show web", "vmq show physics:web --json"))
@job_argument
@json_option
@pass_client
def show(client: Client, job: str, as_json: bool) -> None:
    """Show a job and its VMs. JOB is an id, a name or PROJECT:NAME."""
    view = client.jobs.get(job)
    if as_json:
        print_json(view)
        return
    print_details(
        {
            "job": f"{view.id} ({view.name})",
            "state": view.state,
            "result": view.result,
            "exit status": view.exit_status,
            "tasks": describe_tasks(view),
            "reason": view.reason,
            "hint": view.hint,
            "start": "warm" if view.warm else view.cold_reason and f"cold: {view.cold_reason}",
            "stopped because": view.stop_reason if view.wait_reason else None,
            **estimate_details(view),
            "idle": _idleness(view),
            "command": shlex.join(view.command),
            "indices": view.indices,
            "throttle": view.throttle,
            "index": view.index,
            "entry": view.entry,
            "datasets": view.datasets or None,
            "inputs": view.inputs or None,
            "caches": view.caches or None,
            "awaits": _awaited(view),
            "retries": view.retries or None,
            "earlier attempts": view.earlier_attempts or None,
            "zone": view.zone,
            "reservation": view.reservation,
            "project": view.project,
            "user": view.user,
            "image": view.image,
            "platform": view.platform and describe_platform(view.platform),
            "vCPUs a VM": view.cpus,
            "memory a VM": format_size(view.memory_mib),
            "disk a VM": format_size(view.disk_mib),
            "devices a VM": view.devices,
            "quota": view.quota,
            "disk is kept": view.keep,
            "priority": view.priority,
            "time used": format_span(view.time_used_s),
            "time limit": format_span(view.time_s) if view.time_s else "none",
            "submitted": view.submitted_at,
            "started": view.started_at,
            "first started": None
            if view.first_started_at == view.started_at
            else view.first_started_at,
            "ended": view.ended_at,
            "can start again until": view.disk_expires_at,
            "can be retried until": view.retry_until,
        }
    )
    columns = {**_VM_COLUMNS, **(_DEVICE_COLUMNS if view.devices else {})}
    if view.vms:
        click.echo(f"\n{table(view.vms, columns)}")


@click.command(epilog=examples("vmq extend web 2h"))
@job_argument
@click.argument("span", type=SPAN)
@json_option
@pass_client
def extend(client: Client, job: str, span: float, as_json: bool) -> None:
    """Add to a job's time limit, if that breaks no booking."""
    view = client.jobs.extend(job, span)
    limit = format_span(view.time_s) if view.time_s else "none"
    report(view, f"the time limit of job {view.id} ({view.name}) is now {limit}", as_json)


@click.command(
    epilog=examples("vmq priority web 100", "vmq priority web -5"),
    context_settings={"ignore_unknown_options": True},  # or -5 would be read as an option
)
@job_argument
@click.argument("number", type=int)
@json_option
@pass_client
def priority(client: Client, job: str, number: int, as_json: bool) -> None:
    """Set a job's priority. Only an admin may raise it."""
    view = client.jobs.set_priority(job, number)
    report(view, f"the priority of job {view.id} ({view.name}) is now {view.priority}", as_json)
