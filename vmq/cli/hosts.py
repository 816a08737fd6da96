"""`vmq host`."""

import time
from functools import partial

import click

from vmq.cli.maintenance import maintenance
from vmq.cli.options import at_most_one, examples, json_option, pass_client
from vmq.cli.output import (
    Columns,
    print_details,
    print_error,
    print_json,
    print_note,
    print_rows,
    report,
    table,
)
from vmq.cli.params import PAIR, name_of
from vmq.cli.progress import progress
from vmq.client import Client
from vmq.model.cpus import HostCpu, level_of
from vmq.model.errors import Refused
from vmq.model.hosts import HostState
from vmq.model.units import format_size
from vmq.model.views.cluster import DeviceView, HostChange, HostCredentials, HostView

_DRAIN_POLL_S = 0.25
_name_argument = click.argument("name")


def _state(view: HostView) -> str:
    if view.state is not HostState.UP:
        return view.state
    if view.maintenance_until:
        return "maintenance"
    return "unavailable" if view.problem else view.state


def _free_disk(view: HostView) -> str | None:
    return None if view.free_disk_mib is None else format_size(view.free_disk_mib)


_LOAD: Columns[HostView] = {
    "vms": lambda host: host.vms,
    "cpus": lambda host: f"{host.booked.cpus} of {host.bookable.cpus}",
    "memory": lambda host: _size_used_of(host.booked.memory_mib, host.bookable.memory_mib),
    "disk": lambda host: _size_used_of(host.booked.disk_mib, host.bookable.disk_mib),
    "free disk": _free_disk,
}
_COLUMNS: Columns[HostView] = {
    "name": lambda host: host.name,
    "state": _state,
    **_LOAD,
    "note": lambda host: "; ".join(filter(None, (host.reason, host.note))),
}


def _size_used_of(booked_mib: int, bookable_mib: int) -> str:
    return f"{format_size(booked_mib)} of {format_size(bookable_mib)}"


_DEVICE_COLUMNS: Columns[DeviceView] = {
    "device": lambda device: device.kind,
    "address": lambda device: device.address,
    "model": lambda device: device.model,
    "with": lambda device: [each for each in device.functions if each != device.address],
    "state": lambda device: device.state,
    "problem": lambda device: device.problem,
}


@click.group(epilog=examples("vmq host list"), commands=[maintenance])
def host() -> None:
    """Manage the hypervisors."""


@host.command("list", epilog=examples("vmq host list"))
@json_option
@pass_client
def list_hosts(client: Client, as_json: bool) -> None:
    """List the hosts, and what is booked on each."""
    print_rows(client.hosts.list(), _COLUMNS, as_json, empty="no hosts; see `vmq host add --help`")


@host.command(epilog=examples("vmq host show host1"))
@_name_argument
@json_option
@pass_client
def show(client: Client, name: str, as_json: bool) -> None:
    """Show a host's load, labels and capabilities."""
    view = client.hosts.get(name)
    if as_json:
        print_json(view)
        return
    capabilities, booked = view.capabilities, view.booked.resources
    print_details(
        {
            "name": view.name,
            "state": _state(view),
            "reason": view.reason,
            "note": view.note,
            "evacuating": view.evacuating or None,
            **{heading: get(view) for heading, get in _LOAD.items()},
            "resources": {
                k: f"{booked.get(k, 0)} of {n}" for k, n in view.bookable.resources.items()
            },
            "labels": view.labels,
            "set aside for": view.projects,
            "last seen": view.seen_at,
            "vmq": view.version,
            **_cpu_details(capabilities.cpu),
            "libvirt": capabilities.libvirt_version,
            "qemu": capabilities.qemu_version,
            "arch": capabilities.arch,
            "accel": capabilities.accel,
            "supports": capabilities.features,
            "UEFI builds": capabilities.loaders,
            "bridges": capabilities.bridges,
            "libvirt networks": capabilities.networks,
            "shared storage": capabilities.shared_storage,
            "cached images": len(view.images),
            "stray VMs": view.strays,
        }
    )
    if view.devices:
        click.echo("\n" + table(view.devices, _DEVICE_COLUMNS))


def _cpu_details(cpu: HostCpu | None) -> dict[str, str]:
    if cpu is None:
        return {}
    return {
        "CPU": f"{cpu.model} {cpu.identity}, x86-64-v{level_of(cpu.features)}",
        "CPU of new VMs": f"{cpu.default_model}, x86-64-v{level_of(cpu.default_features)}",
    }


@host.command(epilog=examples("vmq host add node7 > worker.toml"))
@click.argument("name", type=name_of("host"))
@json_option
@pass_client
def add(client: Client, name: str, as_json: bool) -> None:
    """Add a host, and print the settings for its worker."""
    _print_credentials(client, client.hosts.add(name), as_json)


@host.command(epilog=examples("vmq host renew node7"))
@_name_argument
@json_option
@pass_client
def renew(client: Client, name: str, as_json: bool) -> None:
    """Issue new credentials for a host. The old ones stop working."""
    _print_credentials(client, client.hosts.renew(name), as_json)


def _print_credentials(client: Client, credentials: HostCredentials, as_json: bool) -> None:
    import tomli_w

    settings = vars(credentials) | {"api_url": client.url}
    if as_json:
        print_json(settings)
        return
    click.echo(tomli_w.dumps(settings), nl=False)
    print_note("these are shown once; put them in the host's /etc/vmq/worker.toml, with mode 0600")


@host.command("set", epilog=examples("vmq host set host1 --label rack=a3 --note 'new fan'"))
@_name_argument
@click.option("--note", help="A note that only admins see. An empty one removes it.")
@click.option("--label", "labels", type=PAIR, multiple=True, help="Set a label, for --where.")
@click.option("--unlabel", metavar="NAME", multiple=True, help="Remove a label.")
@click.option(
    "--project", "projects", metavar="NAME", multiple=True, help="Let only these projects use it."
)
@click.option("--all-projects", is_flag=True, help="Open it to every project again.")
@json_option
@pass_client
def change(
    client: Client,
    name: str,
    note: str | None,
    labels: tuple[tuple[str, str], ...],
    unlabel: tuple[str, ...],
    projects: tuple[str, ...],
    all_projects: bool,
    as_json: bool,
) -> None:
    """Change a host's note, its labels, or who may use it."""
    at_most_one(project=projects, all_projects=all_projects)
    for label in sorted(dict(labels).keys() & unlabel):
        print_error(f"--unlabel {label} has no effect, since --label sets it")
    wanted = HostChange(
        note=note,
        labels={**dict.fromkeys(unlabel), **dict(labels)} or None,
        projects=() if all_projects else projects or None,
    )
    if wanted == HostChange():
        raise click.UsageError("name something to change")
    report(client.hosts.change(name, wanted), f"changed host {name}", as_json)


@host.command(epilog=examples("vmq host drain host1 --evacuate --wait"))
@_name_argument
@click.option("--evacuate", is_flag=True, help="Also move every VM off, stopped ones too.")
@click.option("--wait", is_flag=True, help="Wait until no guest is left on it.")
@json_option
@pass_client
def drain(client: Client, name: str, evacuate: bool, wait: bool, as_json: bool) -> None:
    """Give a host no new work."""
    view = client.hosts.drain(name, evacuate=evacuate)
    if wait:
        view = _wait_until_empty(client, view)
    report(view, f"host {name} is {view.state}; guests on it: {view.vms}", as_json)


def _wait_until_empty(client: Client, view: HostView) -> HostView:
    with progress() as show:
        while view.evacuating or view.vms:
            if view.state is not HostState.DRAINING:
                raise Refused(f"host {view.name} is {view.state}, and has not been emptied")
            show("; ".join(filter(None, (f"guests on {view.name}: {view.vms}", view.reason))))
            time.sleep(_DRAIN_POLL_S)
            view = client.with_retries(partial(client.hosts.get, view.name))
    return view


@host.command(epilog=examples("vmq host undrain host1"))
@_name_argument
@json_option
@pass_client
def undrain(client: Client, name: str, as_json: bool) -> None:
    """Let a drained host take work again."""
    view = client.hosts.undrain(name)
    report(view, f"host {name} is {view.state}", as_json)


@host.command(epilog=examples("vmq host fence node7", "vmq host fence node7 --is-off"))
@_name_argument
@click.option(
    "--is-off",
    "--confirm",
    "is_off",
    is_flag=True,
    help="Confirm that it is off. If it is not, a VM may run twice.",
)
@json_option
@pass_client
def fence(client: Client, name: str, is_off: bool, as_json: bool) -> None:
    """Power a silent host off, and give up its jobs.

    It runs the fence command from the settings. Jobs with --requeue are queued again.
    """
    view = client.hosts.fence(name, is_off=is_off)
    report(view, f"host {name} is {view.state}", as_json)


@host.command(epilog=examples("vmq host remove node7"))
@_name_argument
@json_option
@pass_client
def remove(client: Client, name: str, as_json: bool) -> None:
    """Remove a host that holds nobody's data."""
    client.hosts.remove(name)
    report({"removed": name}, f"removed host {name}", as_json)
