"""`vmq up`, `down` and `status`: a whole cluster on this machine."""

import logging
from typing import Any

import click

from vmq.cli.options import at_most_one, examples, json_option, warn_if_given
from vmq.cli.output import Columns, print_details, print_json, print_note, report, say, table
from vmq.cli.params import SIZE
from vmq.cli.progress import progress
from vmq.client.discovery import home
from vmq.local.down import Guests, running_guests, shut_down
from vmq.local.home import Home
from vmq.local.login import endpoint_warnings
from vmq.local.status import ProcessStatus, read_status
from vmq.model.jobs import MAX_CPUS, MIN_MEMORY_MIB
from vmq.model.units import format_size

_MAX_HOSTS = 64
_PROCESS_COLUMNS: Columns[ProcessStatus] = {
    "role": lambda process: process.role,
    "host": lambda process: process.host,
    "pid": lambda process: process.pid,
    "log": lambda process: process.log,
}


@click.command(epilog=examples("vmq up --detach --hosts 2 --host-memory 256M"))
@click.option("--detach", "-d", is_flag=True, help="Return when ready, and leave it running.")
@click.option("--hosts", type=click.IntRange(1, _MAX_HOSTS), metavar="N", help="How many hosts.")
@click.option(
    "--host-cpus", type=click.IntRange(1, MAX_CPUS), metavar="N", help="Bookable vCPUs per host."
)
@click.option("--host-memory", "host_memory_mib", type=SIZE, help="Bookable memory per host.")
@click.option(
    "--accel",
    type=click.Choice(["auto", "kvm", "tcg"], case_sensitive=False),
    help="Run guests with KVM, or emulate them with TCG.",
)
@click.option(
    "--driver",
    type=click.Choice(["qemu", "test"], case_sensitive=False),
    help="libvirt's test driver runs no real guests.",
)
@click.option("--flower/--no-flower", default=None, help="Also run Flower.")
@click.option(
    "--wiki-port", type=click.IntRange(1, 65535), metavar="PORT", help="The port for Maui."
)
@click.option("--wiki-key", metavar="KEY", help="Maui's key. With one, Maui places the jobs.")
@click.option("--defaults", is_flag=True, help="Forget the options of the last `up`.")
@json_option
def up(detach: bool, defaults: bool, as_json: bool, **changes: Any) -> None:
    """Start a cluster on this machine, with its state in $VMQ_HOME.

    Options that are left out are as they were last time. At first there is one host, of this
    machine's size. Without --detach it runs until Ctrl-C.
    """
    from vmq.local.up import remembered_options, run_detached, run_in_foreground

    memory_mib = changes["host_memory_mib"]
    if memory_mib is not None and memory_mib < MIN_MEMORY_MIB:
        raise click.UsageError(f"--host-memory must be at least {format_size(MIN_MEMORY_MIB)}")
    local = Home(home())
    options = remembered_options(local, changes, forget=defaults)
    if not options.has_daemons:
        warn_if_given("accel", no_effect="with the test driver")

    def announce() -> None:
        found = read_status(local)
        hosts = ", ".join(host.name for host in found.hosts)
        flower = f"; Flower is at {found.flower_url}" if found.flower_url else ""
        report(found, f"vmq is up at {found.url}, with {hosts}{flower}", as_json)
        for warning in endpoint_warnings():
            print_note(warning)

    if detach:
        run_detached(local, options)
        announce()
    else:
        logging.basicConfig(format="%(asctime)s %(message)s")
        run_in_foreground(local, options, announce)
        print_note(_down_message(local))


@click.command(epilog=examples("vmq down", "vmq down --suspend"))
@click.option("--suspend", is_flag=True, help="Suspend the jobs that run.")
@click.option("--destroy", is_flag=True, help="Destroy them, but only shut down the kept ones.")
@click.option("--leave-running", is_flag=True, help="Leave them for the next `up` to adopt.")
def down(**flags: bool) -> None:
    """Stop what `up` started. The next `up` finds all state again.

    It refuses while guests run, unless it is told what to do with them. Queued jobs stay queued.
    """
    at_most_one(**flags)
    guests = next((Guests[name.upper()] for name, on in flags.items() if on), Guests.REFUSE)
    local = Home(home())
    with progress() as show:
        was_running = shut_down(local, guests, show)
    say(_down_message(local) if was_running else f"no cluster is up in {local.path}")


@click.command(epilog=examples("vmq status --json"))
@json_option
def status(as_json: bool) -> None:
    """Show the local cluster's address and processes."""
    found = read_status(Home(home()))
    if as_json:
        print_json(found)
        return
    print_details(
        {
            "url": found.url,
            "flower": found.flower_url,
            "home": found.home,
            "supervisor": found.supervisor_pid or "gone; run `vmq up --detach` or `vmq down`",
            "not running": found.missing,
            **{host.name: host.libvirt_uri for host in found.hosts},
        }
    )
    click.echo(f"\n{table(found.processes, _PROCESS_COLUMNS)}")


def _down_message(local: Home) -> str:
    if count := len(running_guests(local)):
        return f"vmq is down; guests left running: {count}. The next `vmq up` adopts them"
    return "vmq is down"
