"""Writes the settings of a local cluster's services, with the user's own merged over them."""

import os
import secrets
import shutil
from pathlib import Path
from typing import Any, TypeVar

import psutil
import tomli_w

from vmq.local.addresses import LOOPBACK, own_address
from vmq.local.home import Home, write_privately
from vmq.local.plan import Options, Plan, choose_ports
from vmq.local.programs import redis_can_confine_hosts
from vmq.model.errors import Invalid
from vmq.model.units import MIB
from vmq.settings.control import ControlSettings
from vmq.settings.loading import Settings, read_table
from vmq.settings.worker import Offer, WorkerSettings

Table = dict[str, Any]
_S = TypeVar("_S", bound=Settings)
_HEARTBEAT = "2s"


def configure(home: Home, options: Options, last: Plan | None) -> Plan:
    """Raise `BadSettings` if a service would refuse what the user added."""
    ports = choose_ports(last.ports if last else {})
    password = secrets.token_hex(24)
    _write_redis(home, ports["redis"], password)
    table = _control_table(home, options, ports, password)
    control = _write(ControlSettings, table, home, own="control", name="control")
    certificate = control.api.cert_file
    plan = Plan(
        options=options,
        ports=ports,
        url=_url("https" if certificate else "http", control.api.listen, control.api.port),
        ca_file=str(certificate) if certificate else None,
        flower_url=_url("http", control.flower.listen, control.flower.port),
        surplus_hosts=tuple(last.options.host_names[options.hosts :] if last else ()),
        has_wiki=control.wiki.is_on,
    )
    if options.wiki_port and not plan.has_wiki:
        raise Invalid("--wiki-port needs --wiki-key, the key that Maui signs with")
    capacity = _capacity(home, options)
    for host in options.host_names:
        table = _worker_table(home, plan, host) | {"capacity": capacity}
        _write(WorkerSettings, table, home, own="worker", name=host)
    return plan


def _write_redis(home: Home, port: int, password: str) -> None:
    lines = (f"bind {LOOPBACK}", f"port {port}", f"requirepass {password}", 'save ""', "")
    write_privately(home.generated("redis.conf"), "\n".join(lines).encode())


def _control_table(home: Home, options: Options, ports: dict[str, int], password: str) -> Table:
    flower: Table = {"port": ports["flower"]}
    if options.flower:
        flower["url"] = _url("http", LOOPBACK, ports["flower"])
    wiki = {"port": options.wiki_port, "key": options.wiki_key}
    return {
        "database_url": f"sqlite:///{home.data_dir / 'vmq.db'}",
        "broker_url": f"redis://:{password}@{LOOPBACK}:{ports['redis']}/0",
        "confine_hosts": redis_can_confine_hosts(),
        "data_dir": str(home.data_dir),
        "api": {"port": ports["api"]},
        "flower": flower,
        "timing": {"host_timeout": "15s"},
        "zones": {"heartbeat": _HEARTBEAT},
        "wiki": {name: value for name, value in wiki.items() if value is not None},
    }


def _worker_table(home: Home, plan: Plan, host: str) -> Table:
    table: Table = {
        "name": host,
        # The supervisor fills in these two, once the API has issued them.
        "host_token": "",
        "broker_url": "redis://",
        "api_url": plan.url,
        "heartbeat": _HEARTBEAT,
        **({"ca_file": plan.ca_file} if plan.ca_file else {}),
    }
    daemon = home.daemon(host)
    daemon.prepare()
    table["state_dir"] = str(daemon.state_dir)
    if not plan.options.has_daemons:
        return table | {"libvirt": {"uri": "test:///default"}}
    return table | {
        "libvirt": {
            "uri": daemon.uri,
            "accel": plan.options.accel,
            "swtpm_dir": str(daemon.swtpm_dir),
        },
        "migration": {"libvirt_uri": daemon.uri, "migrate_uri": daemon.migrate_uri},
    }


def _capacity(home: Home, options: Options) -> Table:
    capacity = _share_of_machine(home, options.hosts) if options.hosts > 1 else {}
    if options.host_cpus:
        capacity |= {"cpus": options.host_cpus, "cpu_overcommit": 1.0}
    if options.host_memory_mib:
        capacity |= {"memory": f"{options.host_memory_mib}M"}
    return capacity


def _share_of_machine(home: Home, hosts: int) -> Table:
    reserve = Offer()
    memory_mib = psutil.virtual_memory().total // MIB - reserve.reserve_memory_mib
    # What the hosts already store is booked, so it counts as part of their size.
    disk_bytes = shutil.disk_usage(home.path).free + _stored_bytes(home.short_path.target)
    disk_mib = disk_bytes // MIB - reserve.reserve_disk_mib
    return {
        "cpus": max(1, len(os.sched_getaffinity(0)) // hosts),
        "memory": f"{max(0, memory_mib) // hosts}M",
        "disk": f"{max(0, disk_mib) // hosts}M",
    }


def _stored_bytes(folder: Path) -> int:
    return sum(path.lstat().st_blocks * 512 for path in folder.glob("*/state/**/*"))


def _write(kind: type[_S], table: Table, home: Home, *, own: str, name: str) -> _S:
    own_file = home.own_settings(own)
    if own_file.exists():
        table = _merged(table, read_table(own_file))
    settings = kind.from_table(table, own_file)
    write_privately(home.generated(f"{name}.toml"), tomli_w.dumps(table).encode())
    return settings


def _merged(base: Table, over: Table) -> Table:
    merged = base | over
    for key in base.keys() & over.keys():
        if isinstance(base[key], dict) and isinstance(over[key], dict):
            merged[key] = _merged(base[key], over[key])
    return merged


def _url(scheme: str, listen: str, port: int) -> str:
    address = own_address(listen)
    return f"{scheme}://[{address}]:{port}" if ":" in address else f"{scheme}://{address}:{port}"
