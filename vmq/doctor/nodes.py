"""Checks a worker or a control node, by connecting as its services would."""

import socket
import ssl
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from sqlalchemy import inspect

from vmq.control.monitoring.checkup import check_broker, checkup, full_database
from vmq.control.runtime.assembly import make_plane
from vmq.control.runtime.broker import CeleryBroker
from vmq.doctor import machine
from vmq.doctor.cluster import TIMEOUT_S, as_warning, unreachable_api
from vmq.doctor.cpus import check_cpu
from vmq.doctor.devices import check_devices
from vmq.doctor.platforms import check_platforms
from vmq.doctor.storage import check_folder, check_worker_folders, find_qemu_user
from vmq.local.addresses import own_address
from vmq.messaging.backlog import backlog
from vmq.messaging.celery_app import make_celery
from vmq.messaging.queues import host_queue
from vmq.messaging.sentinel_checks import check_sentinels
from vmq.model.addresses import split_urls
from vmq.model.errors import NotFound, Unreachable, VmqError
from vmq.model.hosts import Capabilities
from vmq.model.views.health import Finding, Level, ok, problem, warning
from vmq.settings.control import Api, ControlSettings
from vmq.settings.loading import read_table
from vmq.settings.worker import Libvirt, WorkerSettings
from vmq.store.database import Database, DatabaseFull
from vmq.store.tables import Cluster
from vmq_workers.devices.sysfs import Sysfs
from vmq_workers.network.api import HttpApi

_ONLY_FOR_WORKERS = WorkerSettings.model_fields.keys() - ControlSettings.model_fields.keys()


def check_node(config: Path) -> Iterator[Finding]:
    table = read_table(config)
    if table.keys() & _ONLY_FOR_WORKERS and "database_url" not in table:
        yield from _worker(WorkerSettings.from_table(table, config), config)
    else:
        yield from _control(ControlSettings.from_table(table, config), config)


def _worker(settings: WorkerSettings, config: Path) -> Iterator[Finding]:
    yield ok("settings", f"{config} describes the worker of host {settings.name}")
    yield machine.check_secrets(config)
    yield machine.check_programs("qemu-img")
    yield (binding := machine.check_binding())
    if binding.level is Level.OK:
        yield from _hypervisor(settings.libvirt)
    qemu = find_qemu_user(settings.libvirt.uri) if binding.level is Level.OK else None
    yield from check_worker_folders(settings, qemu)
    yield from check_devices(settings, Sysfs())
    yield _host_broker(settings)
    yield from check_sentinels(settings.broker_url.get_secret_value(), confines_hosts=False)
    yield from (apis := _host_apis(settings))
    if any(api.level is Level.OK for api in apis):
        yield from _host_store(settings)


def _hypervisor(libvirt: Libvirt) -> Iterator[Finding]:
    from vmq_workers.virt.connection import Connection
    from vmq_workers.virt.probing import probe

    try:
        with (
            closing(Connection(libvirt.uri)) as connection,
            connection.use() as conn,
        ):
            if libvirt.uri.startswith("test:"):
                yield ok("libvirt", f"{libvirt.uri} answers, and runs no real guests")
                return
            capabilities = probe(conn, libvirt).capabilities
    except VmqError as error:
        remedy = "start libvirtd.socket or virtqemud.socket, run this as root, and check [libvirt]"
        yield problem("libvirt", str(error), remedy)
        return
    yield _accelerator(capabilities, libvirt)
    if capabilities.cpu:
        yield check_cpu(capabilities.cpu)
    yield from check_platforms(capabilities, libvirt)


def _accelerator(capabilities: Capabilities, libvirt: Libvirt) -> Finding:
    # It is libvirt's QEMU that must be able to open the device, and not this user.
    if capabilities.accel == "tcg" and libvirt.accel == "auto":
        remedy = "turn virtualization on in the firmware, and let libvirt's QEMU open /dev/kvm"
        return warning("kvm", "libvirt cannot use it, so guests are emulated, and slow", remedy)
    versions = f"{capabilities.libvirt_version} runs QEMU {capabilities.qemu_version}"
    return ok("libvirt", f"{versions} with {capabilities.accel}")


def _host_broker(settings: WorkerSettings) -> Finding:
    try:
        backlog(make_celery(settings.broker_url.get_secret_value()), host_queue(settings.name))
    except Unreachable as error:
        renew = f"`vmq host renew {settings.name}` gives a new one"
        return problem("broker", str(error), f"see that Redis runs, and check broker_url; {renew}")
    return ok("broker", "Redis lets this host use its queue")


def _host_apis(settings: WorkerSettings) -> list[Finding]:
    found = {url: _host_api(settings, url) for url in split_urls(settings.api_url)}
    has_one = any(finding.level is Level.OK for finding in found.values())
    return [
        as_warning(finding, url) if has_one and finding.level is not Level.OK else finding
        for url, finding in found.items()
    ]


def _host_api(settings: WorkerSettings, url: str) -> Finding:
    api = HttpApi(url, settings.host_token.get_secret_value(), settings.ca_file)
    with closing(api):
        try:
            api.post_output([])
        except Unreachable as error:
            return unreachable_api(error)
        except VmqError as error:
            remedy = f"check api_url, or take a new token from `vmq host renew {settings.name}`"
            return problem("api", str(error), remedy)
    return ok("api", f"{url} takes this host's token")


def _host_store(settings: WorkerSettings) -> Iterator[Finding]:
    api = HttpApi(settings.api_url, settings.host_token.get_secret_value(), settings.ca_file)
    with closing(api):
        try:
            api.try_store()
        except NotFound:  # from an older API
            return
        except VmqError as error:
            remedy = "let this host reach the store, or see s3.public_url and s3.signed_urls"
            yield problem("store", str(error), remedy)
        else:
            yield ok("store", "this host can fetch from the cluster's store")


def _control(settings: ControlSettings, config: Path) -> Iterator[Finding]:
    settings.scheduler.config()
    yield ok("settings", f"{config} describes a control node")
    yield machine.check_secrets(config, settings.api.key_file)
    yield check_folder("data_dir", settings.data_dir)
    yield _own_api(settings.api)
    url = settings.broker_url.get_secret_value()
    broker = CeleryBroker(make_celery(url), url, confines_hosts=settings.confine_hosts)
    with closing(Database(settings.database_url.get_secret_value())) as database:
        try:
            if _is_set_up(database):
                yield from checkup(make_plane(settings, database, broker))
                return
            yield problem("database", "it is empty", f"run `vmq init --config {config}`")
        except DatabaseFull as error:
            yield full_database(error)
        except Unreachable as error:
            remedy = "start it, or correct database_url; if it stopped by itself, check its disk"
            yield problem("database", str(error), remedy)
    yield check_broker(broker)[1]


def _is_set_up(database: Database) -> bool:
    # Connecting would make the file, perhaps for a user that the services do not run as.
    if database.is_sqlite and not Path(database.engine.url.database or "").is_file():
        return False
    with database.reading() as session:
        return inspect(session.connection()).has_table(Cluster.__tablename__)


def _own_api(api: Api) -> Finding:
    """Its certificate need not name the address that it listens on, so that is not checked."""
    address = own_address(api.listen)
    try:
        if api.cert_file:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(api.cert_file, api.key_file)
    except OSError as error:
        text = f"cannot use api.cert_file and api.key_file: {error}"
        return problem("api", text, "name a PEM certificate and its key, which this user can read")
    try:
        socket.create_connection((address, api.port), TIMEOUT_S).close()
    except OSError as error:
        return problem("api", f"{address}:{api.port} does not answer: {error}", "start `vmq api`")
    return ok("api", f"{address}:{api.port} takes connections")
