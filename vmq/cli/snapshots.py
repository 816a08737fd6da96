"""`vmq snapshot`, `vmq rebuild` and `vmq resize`."""

import sys
from functools import partial

import click

from vmq.cli.options import (
    examples,
    job_argument,
    json_option,
    pass_client,
    vm_argument,
    wait_option,
)
from vmq.cli.output import Columns, print_rows, report
from vmq.cli.params import SIZE, name_of
from vmq.cli.progress import describe_job, wait_for_operation, wait_until_started
from vmq.client import Client, State
from vmq.model.errors import Invalid, Refused
from vmq.model.states import ALIVE
from vmq.model.units import format_size
from vmq.model.views.jobs import JobView
from vmq.model.views.snapshots import SnapshotView

_COLUMNS: Columns[SnapshotView] = {
    "name": lambda snapshot: snapshot.name,
    "state": lambda snapshot: snapshot.state,
    "taken": lambda snapshot: snapshot.taken_at,
    "user": lambda snapshot: snapshot.user,
    "size": lambda snapshot: format_size(snapshot.size_mib),
    "clean": lambda snapshot: snapshot.is_clean,
}
_name_argument = click.argument("name", type=name_of("snapshot"))
_yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


@click.group(epilog=examples("vmq snapshot list web"))
def snapshot() -> None:
    """Keep a VM's disks as they are, and go back to them."""


@snapshot.command(epilog=examples("vmq snapshot add web before-upgrade --wait"))
@vm_argument
@_name_argument
@wait_option
@json_option
@pass_client
def add(client: Client, vm: str, name: str, wait: bool, as_json: bool) -> None:
    """Take a snapshot of a VM's disks. A running guest goes on."""
    operation = client.snapshots.add(vm, name)
    if wait:
        operation = wait_for_operation(client, operation)
    report(operation, f"{'took' if wait else 'taking'} snapshot {name} of {operation.vm}", as_json)


@snapshot.command("list", epilog=examples("vmq snapshot list web"))
@vm_argument
@json_option
@pass_client
def list_snapshots(client: Client, vm: str, as_json: bool) -> None:
    """List a VM's snapshots."""
    print_rows(client.snapshots.list(vm), _COLUMNS, as_json, empty="no snapshots")


@snapshot.command("restore", epilog=examples("vmq snapshot restore web before-upgrade --wait"))
@vm_argument
@_name_argument
@_yes_option
@wait_option
@json_option
@pass_client
def restore_snapshot(
    client: Client, vm: str, name: str, yes: bool, wait: bool, as_json: bool
) -> None:
    """Put a VM's disks back as they were. A running guest boots again."""
    found = client.vms.get(vm)
    if not yes:
        _confirm(f"all that {found.vm.name} has written since snapshot {name}", found.vm.state)
    operation = client.snapshots.restore(found.vm.id, name)
    if wait:
        operation = wait_for_operation(client, operation)
        _once_booted(client, found.job)
    doing = "restored" if wait else "restoring"
    report(operation, f"{doing} {operation.vm} to snapshot {name}", as_json)


@snapshot.command(epilog=examples("vmq snapshot remove web before-upgrade"))
@vm_argument
@_name_argument
@wait_option
@json_option
@pass_client
def remove(client: Client, vm: str, name: str, wait: bool, as_json: bool) -> None:
    """Delete a snapshot."""
    operation = client.snapshots.remove(vm, name)
    if wait:
        operation = wait_for_operation(client, operation)
    doing = "removed" if wait else "removing"
    report(operation, f"{doing} snapshot {name} of {operation.vm}", as_json)


@click.command(epilog=examples("vmq rebuild web --wait"))
@job_argument
@_yes_option
@wait_option
@json_option
@pass_client
def rebuild(client: Client, job: str, yes: bool, wait: bool, as_json: bool) -> None:
    """Give a job new disks from its image. Running guests boot again.

    It keeps its name, its addresses on the network and its snapshots.
    """
    found = client.jobs.get(job)
    if not yes:
        _confirm(f"all that job {found.name} has written to its disks", found.state)
    ticket = client.jobs.rebuild(found.id)
    if not wait:
        report(ticket.job, f"rebuilding job {found.id} ({found.name})", as_json)
        return
    for operation in ticket.operations:
        wait_for_operation(client, operation)
    view = _once_booted(client, found)
    report(view, describe_job(view), as_json)


@click.command(epilog=examples("vmq resize web --cpus 4 --memory 8G --disk 40G"))
@job_argument
@click.option("--cpus", type=int, metavar="N", help="The vCPUs of each VM.")
@click.option("--memory", "memory_mib", type=SIZE, help="The memory of each VM.")
@click.option("--disk", "disk_mib", type=SIZE, help="Its first disk, which can only grow.")
@json_option
@pass_client
def resize(client: Client, job: str, as_json: bool, **size: int | None) -> None:
    """Change the size of a job that is waiting or stopped."""
    view = client.jobs.resize(job, **size)
    cpus = f"{view.cpus} vCPU{'s' * (view.cpus > 1)}"
    sizes = f"{format_size(view.memory_mib)} of memory and {format_size(view.disk_mib)} of disk"
    report(view, f"job {view.id} ({view.name}) now has {cpus}, {sizes}", as_json)


def _confirm(lost: str, state: State) -> None:
    if state in ALIVE or state is State.SUSPENDED:
        lost += ", and what it has in memory"
    if not sys.stdin.isatty():
        raise Invalid(f"this discards {lost}; give --yes to go ahead")
    if not click.confirm(f"Discard {lost}?", err=True):
        raise Refused("nothing was done")


def _once_booted(client: Client, before: JobView) -> JobView:
    if before.state in ALIVE:
        return wait_until_started(client, before.id)
    return client.with_retries(partial(client.jobs.get, before.id))
