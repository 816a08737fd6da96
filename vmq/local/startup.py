"""Starts a planned cluster step by step, and then supervises it."""

import subprocess
import tomllib
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

import tomli_w

from vmq.client import Client
from vmq.client.discovery import Endpoint
from vmq.local import children
from vmq.local.home import Home, load, save, write_privately
from vmq.local.plan import Plan
from vmq.local.processes import adopt_orphans
from vmq.local.supervisor import Supervisor, start_failure
from vmq.model.errors import NotFound, Refused, Unauthenticated
from vmq.model.hosts import HostState


def run_cluster(home: Home, plan: Plan, on_ready: Callable[[], None]) -> None:
    """Return after a signal to stop. Call it with the lock held."""
    adopt_orphans()
    with home.short_path.locked(), Supervisor(home, plan) as supervisor:
        supervisor.start(children.infrastructure(home, plan))
        supervisor.wait_until_ready()
        supervisor.start(children.services(home, plan))
        saved = load(home.endpoint_file, Endpoint)
        token = saved.token if saved else _initialize(home)
        supervisor.wait_until_ready()
        with _sign_in(home, plan, token) as client:
            _remove_surplus_hosts(client, plan)
            _start_hosts(supervisor, client, home, plan)
            undrain_hosts(client, home)
        save(home.plan_file, plan)
        on_ready()
        supervisor.keep_running()


def undrain_hosts(client: Client, home: Home) -> None:
    """Undrain the hosts that `down` drained, but not those that an admin did."""
    for host in load(home.drained_file, list[str]) or ():
        with suppress(NotFound):
            client.hosts.undrain(host)
    home.drained_file.unlink(missing_ok=True)


def _initialize(home: Home) -> str:
    with home.log("init").open("wb") as log:
        command = children.vmq_command(home, "init")
        result = subprocess.run(command, cwd=home.path, stdout=subprocess.PIPE, stderr=log)
    if result.returncode:
        raise start_failure(home, "init")
    return result.stdout.decode().strip()


def _sign_in(home: Home, plan: Plan, token: str) -> Client:
    try:
        with Client(plan.url, token, ca_file=plan.ca_file) as client:
            client.about()
    except Unauthenticated:
        token = _initialize(home)
    save(home.endpoint_file, Endpoint(plan.url, token, plan.ca_file))
    return Client(plan.url, token, ca_file=plan.ca_file)


def _remove_surplus_hosts(client: Client, plan: Plan) -> None:
    for host in plan.surplus_hosts:
        try:
            with suppress(NotFound):
                client.hosts.remove(host)
        except Refused as error:
            raise Refused(
                f"--hosts {plan.options.hosts} leaves out {host}, which is still needed ({error}); "
                "run `vmq up` without --hosts first"
            ) from None


def _start_hosts(supervisor: Supervisor, client: Client, home: Home, plan: Plan) -> None:
    known = {host.name for host in client.hosts.list()}
    since = datetime.now(UTC)
    workers = {host: children.worker(home, host) for host in plan.options.host_names}
    for host, worker in workers.items():
        # Redis is new at each start, and may have another port, so old credentials are no use.
        issued = client.hosts.renew(host) if host in known else client.hosts.add(host)
        path = home.generated(f"{host}.toml")
        table = tomllib.loads(path.read_text(encoding="utf-8"))
        table |= {"host_token": issued.host_token, "broker_url": issued.broker_url}
        write_privately(path, tomli_w.dumps(table).encode())
        supervisor.start([worker])
    for host, worker in workers.items():
        supervisor.wait_for(partial(_has_reported, client, host, since), worker.name)


def _has_reported(client: Client, name: str, since: datetime) -> bool:
    """After a quick restart a host is still `up` because of its previous worker's heartbeats."""
    host = client.hosts.get(name)
    is_fresh = host.seen_at is not None and host.seen_at >= since
    return is_fresh and host.state in (HostState.UP, HostState.DRAINING)
