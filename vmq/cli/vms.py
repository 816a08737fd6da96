"""The commands that concern one VM."""

from functools import partial

import click

from vmq.cli.options import (
    at_most_one,
    examples,
    json_option,
    pass_client,
    vm_argument,
    wait_option,
)
from vmq.cli.output import print_details, print_json, print_note, printable, report, write_output
from vmq.cli.progress import wait_for_operation, waiting_for
from vmq.client import Client
from vmq.client.retry import LONG_POLL_S, GaveUp
from vmq.model.commands import STDERR, STDOUT
from vmq.model.errors import Refused
from vmq.model.operations import OperationState
from vmq.model.states import State
from vmq.model.views.jobs import VmOfJob


@click.command(epilog=examples("vmq logs web --follow", "vmq logs render-3"))
@vm_argument
@click.option("--follow", "-f", is_flag=True, help="Go on until the guest is down.")
@click.option("--console", is_flag=True, help="The serial output, even if there is a command.")
@pass_client
def logs(client: Client, vm: str, follow: bool, console: bool) -> None:
    """Print a VM's serial output from its first boot, or what `vmq run`'s command printed."""
    found = client.vms.get(vm)
    try:
        _print_logs(client, found, follow, console)
    except GaveUp as error:
        again = f"`vmq logs {found.vm.name}` or `vmq wait {found.job.id}`"
        raise GaveUp(f"{error}; the output is kept for {again}") from None


def _print_logs(client: Client, found: VmOfJob, follow: bool, console: bool) -> None:
    if console or not found.job.command:
        for chunk in client.vms.logs(found.vm.id, follow=follow):
            click.echo(chunk, nl=False)
    elif follow:
        client.commands.follow(found.job.id, write_output, only=found.vm.id)
    else:
        for stream in (STDOUT, STDERR):
            for chunk in client.vms.logs(found.vm.id, stream=stream):
                write_output(stream, chunk)


@click.command(epilog=examples("vmq migrate web --to host2 --wait", "vmq migrate web --cancel"))
@vm_argument
@click.option("--to", metavar="HOST", help="By default the planner chooses.")
@click.option("--cancel", is_flag=True, help="Give up a migration that is under way.")
@wait_option
@json_option
@pass_client
def migrate(
    client: Client, vm: str, to: str | None, cancel: bool, wait: bool, as_json: bool
) -> None:
    """Move a VM to another host: live, if it is running."""
    at_most_one(to=to, cancel=cancel)
    if cancel:
        _cancel_migration(client, vm, wait, as_json)
        return
    operation = client.vms.migrate(vm, to=to)
    if wait:
        operation = wait_for_operation(client, operation)
    route = f"from {operation.host} to {operation.target}"
    report(operation, f"{operation.vm} {'moved' if wait else 'is moving'} {route}", as_json)


def _cancel_migration(client: Client, vm: str, wait: bool, as_json: bool) -> None:
    operation = client.vms.cancel_migration(vm)
    poll = partial(client.operations.get, operation.id, timeout_s=LONG_POLL_S)
    with waiting_for(operation.job):
        while wait and operation.state is OperationState.PENDING:
            operation = client.with_retries(poll)
    if operation.state is OperationState.SUCCEEDED:
        raise Refused(f"it was too late to cancel: {operation.vm} is on {operation.target}")
    outcome = f"stays on {operation.host}" if wait else "is asked to stay"
    report(operation, f"{operation.vm} {outcome}", as_json)


@click.command(
    epilog=examples("vmq monitor web 'info status'"),
    context_settings={"ignore_unknown_options": True},  # the monitor's commands have their own
)
@vm_argument
@click.argument("command", nargs=-1, required=True)
@json_option
@pass_client
def monitor(client: Client, vm: str, command: tuple[str, ...], as_json: bool) -> None:
    """Pass a command to a VM's QEMU monitor. For admins."""
    operation = client.operations.wait(client.vms.monitor(vm, " ".join(command)).id)
    if as_json:
        print_json(operation)
        return
    for line in (operation.result or "").splitlines():
        click.echo(printable(line.expandtabs()))


@click.command(epilog=examples("vmq cdrom web installer --wait", "vmq cdrom web --eject"))
@vm_argument
@click.argument("image", required=False)
@click.option("--eject", is_flag=True, help="Leave the drive empty.")
@wait_option
@json_option
@pass_client
def cdrom(
    client: Client, vm: str, image: str | None, eject: bool, wait: bool, as_json: bool
) -> None:
    """Put an image into a VM's CD-ROM drive, or eject it."""
    if eject == (image is not None):
        raise click.UsageError("give either an IMAGE or --eject")
    operation = client.vms.change_cdrom(vm, image)
    if wait:
        operation = wait_for_operation(client, operation)
    verb = "holds" if wait else "will hold"
    report(operation, f"the drive of {operation.vm} {verb} {image or 'nothing'}", as_json)


@click.command(epilog=examples("vmq vnc web"))
@vm_argument
@json_option
@pass_client
def vnc(client: Client, vm: str, as_json: bool) -> None:
    """Give the address of a VM's display, and a new password.

    The job must have been submitted with --vnc.
    """
    client.vms.await_awake(vm, on_wake=print_note)
    display = client.vms.open_display(vm)
    opened = client.operations.wait(display.operation.id)
    details = {
        "vm": opened.vm,
        "host": opened.host,
        "address": opened.result,
        "password": display.password,
    }
    (print_json if as_json else print_details)(details)


@click.command(epilog=examples("vmq wake desk --wait"))
@vm_argument
@wait_option
@json_option
@pass_client
def wake(client: Client, vm: str, wait: bool, as_json: bool) -> None:
    """Queue a VM that was suspended for being idle, and say how long it will take.

    For a VM that runs, this counts as use.
    """
    if wait:
        client.vms.await_awake(vm, on_wake=print_note)
    waking = client.vms.wake(vm)
    if not waking.is_waking and waking.vm.state not in (State.RUNNING, State.MIGRATING):
        raise Refused(f"only an idle VM can be woken, and {waking.message}")
    report(waking, waking.message, as_json)
