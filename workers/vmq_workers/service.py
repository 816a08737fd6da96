"""The worker as a process: real ports, threads, Celery and signals around a `Worker`."""

import fcntl
import logging
import os
import queue
import shutil
import signal
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from vmq.messaging.celery_app import make_celery
from vmq.messaging.celery_internals.services import run_embedded_worker
from vmq.messaging.envelopes import signing_key
from vmq.messaging.queues import host_queue
from vmq.messaging.rate_limit import RateLimiter
from vmq.model.errors import Unreachable, VmqError
from vmq.model.names import check_name
from vmq.settings.loading import BadSettings
from vmq.settings.logs import start_logging
from vmq.settings.worker import WorkerSettings
from vmq_workers.broker import CeleryPublisher, register_steps
from vmq_workers.devices.sysfs import Sysfs
from vmq_workers.loops import Loop
from vmq_workers.network.addresses import AddressWatcher
from vmq_workers.network.api import HttpApi
from vmq_workers.ports import Ports
from vmq_workers.storage.disk_tools import EmptyDisks, QemuImg
from vmq_workers.storage.files import FILE_MODE, FOLDER_MODE, LocalFiles
from vmq_workers.storage.ledger import Ledger
from vmq_workers.virt.qemu import Qemu
from vmq_workers.virt.test_driver import TestDriver
from vmq_workers.worker import Worker

_log = logging.getLogger(__name__)

_LEDGER = "ledger.db"
_OUTPUT_EVERY_S = 0.25
_HEALTH_EVERY_S = 2.0
_REPORTS_EVERY_S, _REPORTS_AT_ONCE = 0.2, 10
_GRACE_S = 2.0
_POLL_S = 0.1


def run(settings: WorkerSettings) -> None:
    """Serve until SIGTERM or SIGINT, and then end the process. Guests keep running."""
    start_logging(settings.log)
    _Service(settings).serve()


class _Service:
    def __init__(self, settings: WorkerSettings) -> None:
        self._settings = settings
        self._exits: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()
        self._reports = Loop(
            "sending reports", pace=RateLimiter(_REPORTS_EVERY_S, _REPORTS_AT_ONCE)
        )
        self._heartbeats = Loop("sending heartbeats", settings.heartbeat_s)
        self._output = Loop("sending output", _OUTPUT_EVERY_S)
        self._health = Loop("checking the host", _HEALTH_EVERY_S)
        check_name("host", settings.name)
        self._app = make_celery(settings.broker_url.get_secret_value())
        try:
            ledger = _lock_state_dir(settings.state_dir)
            _check_shared_folder(settings, ledger)
            self._ports = self._make_ports()
            self._worker = Worker(
                settings, self._ports, ledger, self._reports.wake, self._output.hurry
            )
        except OSError as error:
            raise BadSettings(f"cannot use {error.filename}: {error.strerror}") from None
        except sqlite3.DatabaseError as error:
            raise BadSettings(f"cannot use {settings.state_dir / _LEDGER}: {error}") from None

    def serve(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self._exits.put(None))
        self._spawn("start", self._start)
        fault = self._exits.get()
        if isinstance(fault, VmqError):
            raise fault
        if fault:
            _log.critical("stopping after a fault", exc_info=fault)
        self._worker.stop()
        deadline = time.monotonic() + _GRACE_S
        while not self._worker.is_idle() and time.monotonic() < deadline:
            time.sleep(_POLL_S)
        # Python would wait for Celery's threads, and one may be in a call that takes minutes.
        # Every step is written to be cut off anywhere, so nothing is lost by leaving now.
        logging.shutdown()
        os._exit(1 if fault else 0)

    def _start(self) -> None:
        self._await_libvirt()
        self._spawn("reports", lambda: self._reports.run(self._worker.flush))
        self._spawn("heartbeats", lambda: self._heartbeats.run(self._worker.send_heartbeat))
        self._spawn("output", lambda: self._output.run(self._worker.ship_output))
        self._spawn("health", lambda: self._health.run(self._check_health))
        self._consume_queue()
        raise RuntimeError("Celery's worker has stopped")

    def _check_health(self) -> None:
        if self._worker.check_health():
            self._heartbeats.wake()

    def _await_libvirt(self) -> None:
        """Settings that libvirt cannot meet are refused here, before any order is taken."""
        try:
            node = self._ports.hypervisor.node()
        except Unreachable as error:
            _log.warning("waiting: %s", error)
            node = None
        while node is None:
            time.sleep(_POLL_S)
            with suppress(Unreachable):
                node = self._ports.hypervisor.node()
        made = f"{node.hardware.cpu_model} on {node.hardware.machine}, under {node.hardware.accel}"
        _log.info("host %s makes new guests with %s", self._settings.name, made)

    def _consume_queue(self) -> None:
        name = self._settings.name
        register_steps(self._app, name, self._worker)
        run_embedded_worker(self._app, f"worker@{name}", [host_queue(name)], self._settings.threads)

    def _spawn(self, name: str, work: Callable[[], None]) -> None:
        def guard() -> None:
            try:
                work()
            except BaseException as fault:  # noqa: BLE001 - the main thread ends the process
                self._exits.put(fault)

        threading.Thread(target=guard, name=name, daemon=True).start()

    def _make_ports(self) -> Ports:
        settings, token = self._settings, self._settings.host_token.get_secret_value()
        is_test = settings.libvirt.uri.startswith("test:")
        if not is_test and not shutil.which("qemu-img"):
            raise BadSettings("qemu-img is not on the PATH; install qemu-utils")
        return Ports(
            clock=time,
            hypervisor=(TestDriver if is_test else Qemu)(
                settings.libvirt,
                on_changed=lambda vm: self._worker.domain_changed(vm),
                on_lost=self._heartbeats.wake,  # which reconnects, and finds what was missed
            ),
            files=LocalFiles(settings.state_dir),
            disk_tool=EmptyDisks() if is_test else QemuImg(),
            api=HttpApi(settings.api_url, token, settings.ca_file),
            publisher=CeleryPublisher(self._app, settings.name, signing_key(token)),
            pci_bus=Sysfs(),
            addresses=AddressWatcher(lambda mac: self._worker.address_changed(mac)),
            before_create=settings.hooks.before_create,
            after_destroy=settings.hooks.after_destroy,
        )


def _check_shared_folder(settings: WorkerSettings, ledger: Ledger) -> None:
    """One that has never been there may be mistyped. Any other is waited for."""
    shared, marked = settings.shared_storage, ledger.share and ledger.share.marked
    if shared and str(shared.dir.absolute()) != marked and not shared.dir.is_dir():
        raise BadSettings(f"shared_storage.dir: {shared.dir} is not a folder; mount it first")


def _lock_state_dir(state_dir: Path) -> Ledger:
    """Lock the folder until the process ends: two workers would miss each other's order numbers."""
    with suppress(FileExistsError):
        state_dir.mkdir(parents=True)
        state_dir.chmod(FOLDER_MODE)  # whatever the umask
    lock = os.open(state_dir / "lock", os.O_RDWR | os.O_CREAT, FILE_MODE)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise BadSettings(f"another worker is using {state_dir}; give each its own") from None
    (state_dir / _LEDGER).touch(FILE_MODE)
    return Ledger(sqlite3.connect(state_dir / _LEDGER, check_same_thread=False))
