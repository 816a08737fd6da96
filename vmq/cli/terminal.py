"""`vmq console` and `vmq ssh`."""

import os
import shlex
import signal
import subprocess
import sys
import threading
from pathlib import Path

import click

from vmq.cli.local_terminal import raw_mode
from vmq.cli.options import examples, pass_client, vm_argument, warn_if_given
from vmq.cli.output import print_note
from vmq.client import Client
from vmq.client.tunnels import Tunnel
from vmq.model.errors import Refused
from vmq.model.states import State
from vmq.model.views.jobs import VmView
from vmq.model.vms import GuestPort, NetworkKind

_ESCAPE = b"\x1d"
_DRAIN_S = 1.0
"""When piped input ends, how long the guest's answer to it is still shown."""


@click.command(epilog=examples("vmq console web"))
@vm_argument
@pass_client
def console(client: Client, vm: str) -> None:
    """Attach to a VM's serial line, until Ctrl-]. It displaces whoever else is attached."""
    client.vms.await_awake(vm, on_wake=print_note)
    with client.vms.tunnel(vm, GuestPort.CONSOLE) as tunnel:
        print_note(f"attached to {vm}; leave with Ctrl-]")
        with raw_mode():
            _join(tunnel, _ESCAPE)
        if sys.stdin.isatty():
            click.echo(err=True)


@click.command(
    epilog=examples("vmq ssh web", "vmq ssh root@web uname -a", "vmq ssh web -L 8080:localhost:80"),
    context_settings={"allow_interspersed_args": False},
)
@click.argument("vm", metavar="[USER@]VM")
@click.argument("arguments", metavar="[SSH'S OPTIONS] [COMMAND]", nargs=-1)
@click.option("--identity", "-i", type=Path, metavar="FILE", help="The private key.")
@click.option("--login", "-l", metavar="USER", help="The user in the guest, such as debian.")
@click.option("--stdio", is_flag=True, help="Only carry bytes to port 22, as a ProxyCommand.")
@pass_client
def ssh(
    client: Client,
    vm: str,
    arguments: tuple[str, ...],
    identity: Path | None,
    login: str | None,
    stdio: bool,
) -> None:
    """Log in to a VM with ssh, using a key that was given to `submit --ssh-key`.

    A guest on a user-mode network is reached through the cluster, and any other by its address.
    """
    if stdio:
        warn_if_given("identity", "login", "arguments", no_effect="with --stdio")
        client.vms.await_awake(vm, on_wake=print_note)
        with client.vms.tunnel(vm, GuestPort.SSH) as tunnel:
            return _join(tunnel)
    user, _, ref = vm.rpartition("@")
    if user and user != login:
        warn_if_given("login", no_effect="with USER@VM")
    found = client.vms.await_awake(ref, on_wake=print_note)
    view = found.vm
    command = ["ssh", *(word for option in _ssh_options(view) for word in ("-o", option))]
    command += ["-l", name] if (name := user or login) else []
    command += ["-i", str(identity)] if identity else []
    command += [view.name, *arguments]
    try:
        if found.job.suspend_idle_s and NetworkKind.USER not in view.network_kinds:
            with client.vms.kept_awake(view.id):  # no host relays this session
                sys.exit(_run(command))
        os.execvp("ssh", command)
    except FileNotFoundError:
        raise Refused("ssh is not on the PATH; install openssh-client") from None


def _run(command: list[str]) -> int:
    """As if the command had replaced this process: it gets the signals, and gives the status."""
    with subprocess.Popen(command) as process:
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
            signal.signal(number, lambda number, _: process.send_signal(number))
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


def _ssh_options(view: VmView) -> list[str]:
    """How ssh is to reach the guest, and to recognise its host key."""
    if view.state is not State.RUNNING:
        raise Refused(f"{view.name} is {view.state}, not running")
    # Names and addresses are reused, but an id is not, so its first host key can be trusted.
    options = [f"HostKeyAlias=vmq-{view.id}", "StrictHostKeyChecking=accept-new"]
    if NetworkKind.USER in view.network_kinds:
        proxy = shlex.join([sys.executable, "-m", "vmq.cli", "ssh", "--stdio", view.id])
        options.append(f"ProxyCommand={proxy.replace('%', '%%')}")
    elif view.addresses:
        options.append(f"HostName={view.addresses[0]}")
    else:
        raise Refused(f"{view.name} has no address yet; `vmq console {view.name}` needs none")
    return options


def _join(tunnel: Tunnel, escape: bytes | None = None) -> None:
    def carry_input() -> None:
        while data := os.read(sys.stdin.fileno(), 65536):
            before, found, _ = data.partition(escape) if escape else (data, b"", b"")
            if before:
                tunnel.send(before)
            if found:
                break
        else:
            threading.Event().wait(_DRAIN_S)
        tunnel.close()

    threading.Thread(target=carry_input, daemon=True).start()
    for data in tunnel:
        click.echo(data, nl=False)
