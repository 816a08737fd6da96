"""`vmq exec` and `vmq cp`: a way into a running VM that needs no network and no key."""

import errno
import os
import signal
import sys
import tempfile
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

import click

from vmq.cli.command_options import variable
from vmq.cli.local_terminal import LocalTerminal, note_wait, read_input
from vmq.cli.options import examples, pass_client, vm_argument
from vmq.cli.output import print_error, print_note, write_output
from vmq.cli.params import SPAN
from vmq.client import Client, Command

if TYPE_CHECKING:
    from vmq.client.sessions import Session

_boot_timeout_option = click.option(
    "--boot-timeout",
    "timeout_s",
    type=SPAN,
    default="5m",
    help="How long a running guest has to answer. By default, 5m.",
)


@click.command(
    "exec",
    epilog=examples(
        "vmq exec web -- df -h",
        "vmq exec --stdin db -- psql < dump.sql",
        "vmq exec --pty web -- bash",
    ),
    context_settings={"allow_interspersed_args": False},  # options after the command are its own
)
@click.option("--stdin", "-i", is_flag=True, help="Pass standard input on to the command.")
@click.option("--pty", "-t", is_flag=True, help="Give it a terminal, and pass the keys on.")
@click.option(
    "--env", "-e", metavar="NAME[=VALUE]", multiple=True, help="Set a variable, or pass yours on."
)
@_boot_timeout_option
@vm_argument
@click.argument("argv", metavar="-- COMMAND...", nargs=-1, required=True)
@pass_client
def exec_(
    client: Client,
    vm: str,
    argv: tuple[str, ...],
    stdin: bool,
    pty: bool,
    env: tuple[str, ...],
    timeout_s: float,
) -> None:
    """Run a command in a running VM, and exit with its status.

    It runs as root and without a shell. The image needs cloud-init and sshd, but no network.
    """
    if argv[0] != "--" and argv[0].startswith("-"):
        raise click.UsageError(f"{argv[0]} must come before the VM")
    command = Command(argv=argv[argv[0] == "--" :], env=dict(map(variable, env)))
    try:
        with _connect(client, vm, timeout_s=timeout_s) as session:
            status = session.run(
                command.argv,
                write_output,
                stdin=read_input() if stdin or pty else (),
                env=command.env,
                terminal=LocalTerminal() if pty else None,
            )
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except BrokenPipeError:
        status = 128 + signal.SIGPIPE
    sys.exit(status)


@click.command(epilog=examples("vmq cp site web:/var/www", "vmq cp web:/var/log/syslog ."))
@_boot_timeout_option
@click.argument("source")
@click.argument("target")
@pass_client
def cp(client: Client, source: str, target: str, timeout_s: float) -> None:
    """Copy a file or a folder into a running VM, or out of it.

    SOURCE, TARGET or both are VM:PATH. For a local name that holds a colon, write ./NAME.
    """
    (from_vm, source), (to_vm, target) = _place(source), _place(target)
    if not from_vm and not to_vm:
        raise click.UsageError("neither SOURCE nor TARGET is in a VM; write one as VM:PATH")
    if not from_vm and not (source and Path(source).exists()):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), source)
    if not to_vm and target.endswith("/") and not Path(target).is_dir():
        raise click.ClickException(f"cannot copy to {target}: there is no such folder")
    connect = partial(_connect, client, timeout_s=timeout_s)
    with tempfile.TemporaryDirectory() as between:
        name = PurePosixPath(source).name.removeprefix("..") or "work"
        local = Path(between, name) if from_vm and to_vm else Path(target if from_vm else source)
        if from_vm:
            with connect(from_vm) as session:
                for path in session.copy_out(source, local):
                    print_error(f"{path} was left out, since it is no file, folder or link")
        if to_vm:
            with connect(to_vm) as session:
                session.copy_in(local, target)


def _connect(client: Client, vm: str, timeout_s: float) -> AbstractContextManager["Session"]:
    return client.vms.session(vm, timeout_s=timeout_s, on_wait=note_wait, on_wake=print_note)


def _place(text: str) -> tuple[str, str]:
    """The VM, which may be PROJECT:NAME, ends at the last colon before any slash."""
    vm = text.partition("/")[0].rpartition(":")[0]
    return vm, text.removeprefix(f"{vm}:") if vm else text
