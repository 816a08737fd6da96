"""The hook `dnsmasq`, which gives each VM's interfaces DHCP entries and so a name in DNS.

    entry_point = "dnsmasq"
    options = { hosts_dir = "/var/lib/vmq/dhcp-hosts", pid_file = "/run/dnsmasq/dnsmasq.pid" }

Name it both before creation and after destruction. dnsmasq picks the addresses from its
`dhcp-range`, and answers for `VM--PROJECT` under its `domain`; with `dhcp-ignore=tag:!known` it
serves no one else. The project is part of the label because dnsmasq has one domain to a subnet.
"""

import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID

import msgspec
import psutil

from vmq.model.errors import Invalid
from vmq_workers.guest.host_names import cluster_host_name

_Mac = Annotated[str, msgspec.Meta(pattern=r"\A[0-9A-Fa-f]{2}(:[0-9A-Fa-f]{2}){5}\Z")]


class _Release(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    lease_file: str
    """dnsmasq's `dhcp-leasefile`."""
    interface: str
    """The interface on which dnsmasq serves the guests."""


class _Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    hosts_dir: str
    """dnsmasq's `dhcp-hostsdir`."""
    pid_file: str | None = None
    """dnsmasq notices new entries by itself, but needs a signal to drop old ones."""
    network: str | None = None
    """The vmq network that this dnsmasq serves, if not all of them."""
    release: _Release | None = None
    """With this, a VM's address and name go with it, and do not last until the lease ends."""


class _Interface(msgspec.Struct, frozen=True):
    network: str
    mac: _Mac


class _Facts(msgspec.Struct, frozen=True):
    event: Literal["before_create", "after_destroy"]
    vm: str
    vm_id: UUID
    project: str
    interfaces: tuple[_Interface, ...]
    options: _Options
    moving: bool = False


def update(facts: Mapping[str, object]) -> None:
    try:
        known = msgspec.convert(facts, _Facts)
    except msgspec.ValidationError as error:
        raise Invalid(f"the dnsmasq hook is set up wrongly: {error}") from None
    options = known.options
    macs = [nic.mac.lower() for nic in known.interfaces if options.network in (None, nic.network)]
    # A file for each interface, so that hosts and hooks can share the folder without a lock.
    entries = {
        mac: Path(options.hosts_dir, f"{known.vm_id}-{mac.replace(':', '')}") for mac in macs
    }

    if known.event == "before_create":
        for mac, path in entries.items():
            _write(path, f"{mac},{cluster_host_name(known.project, known.vm)}\n")
    elif entries and not known.moving:
        for path in entries.values():
            path.unlink(missing_ok=True)
        if options.pid_file:
            _reload(Path(options.pid_file))
        if options.release:
            _release_leases(options.release, macs)


def _write(path: Path, entry: str) -> None:
    if path.exists() and path.read_text() == entry:
        return
    # dnsmasq ignores names that begin with a dot, and reads the rest as a user of its own.
    temporary = path.with_name(f".{path.name}")
    temporary.write_text(entry)
    temporary.chmod(0o644)
    temporary.replace(path)


def _reload(pid_file: Path) -> None:
    # A dnsmasq that is not running reads the folder when it starts; its pid may be another's now.
    with suppress(FileNotFoundError, psutil.NoSuchProcess):
        process = psutil.Process(int(pid_file.read_text()))
        if process.name() == "dnsmasq":
            process.send_signal(signal.SIGHUP)


def _release_leases(release: _Release, macs: list[str]) -> None:
    for lease in Path(release.lease_file).read_text().splitlines():
        match lease.split():
            case [_expiry, mac, address, _name, client_id] if mac in macs:
                command = ["dhcp_release", release.interface, address, mac, client_id]
                subprocess.run(command, check=True)
