"""Real workers, libvirt daemons and Redis, with the test in the place of the control plane."""

import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import tomli_w

from tests.fakes.orders import make_order
from tests.lab.process import Process
from tests.lab.redis import RedisServer, sealed_in
from tests.lab.waiting import wait_for
from vmq.control.runtime.broker import CeleryBroker
from vmq.local.libvirtd import SessionDaemon
from vmq.messaging.celery_app import make_celery
from vmq.messaging.envelopes import read_envelope, read_reports, signing_key
from vmq.messaging.queues import REPORTS_QUEUE
from vmq.messaging.reports import SERIAL_BITS, Heartbeat, Outcome

TOKEN = "the host's token"
_RUN_WORKER = """
import pathlib, sys
from vmq.settings.worker import WorkerSettings
from vmq_workers.service import run
run(WorkerSettings.load(pathlib.Path(sys.argv[1])))
"""


class Libvirtd(Process):
    def __init__(self, folder: Path):
        self.daemon = SessionDaemon(folder)
        self.daemon.prepare()
        super().__init__(self.daemon.argv(), folder.with_suffix(".log"), self.daemon.environment())

    def start(self):
        super().start()
        wait_for(self.daemon.is_listening, "libvirtd")

    def close(self):
        self.kill()
        for guest in self.daemon.guests():
            with suppress(psutil.NoSuchProcess):
                guest.kill()
        self.daemon.short_path.remove()


class Broker(RedisServer):
    def __init__(self, folder: Path):
        super().__init__(folder)
        self.app = make_celery(self.url)
        self._reports = {}

    def close(self):
        self.app.close()
        super().close()

    def send(self, order, token=TOKEN):
        CeleryBroker(self.app, self.url, confines_hosts=False).send(order, signing_key(token))

    def reports(self, host, kind):
        while raw := self.client.rpop(REPORTS_QUEUE):
            envelope = read_envelope(sealed_in(raw))
            assert envelope.is_signed_with(signing_key(TOKEN))
            self._reports.setdefault(envelope.host, []).extend(read_reports(envelope))
        return [report for report in self._reports.get(host, ()) if isinstance(report, kind)]


class Host(Process):
    def __init__(self, folder: Path, broker: Broker, api_url: str, prelude="", **settings):
        """`prelude` is Python that runs in the worker's process before it starts."""
        self.name = settings["name"]
        self.state_dir = Path(settings["state_dir"])
        self.incarnation = 0
        self._broker = broker
        path = folder / f"{self.name}.toml"
        usual = {"host_token": TOKEN, "broker_url": broker.url, "api_url": api_url}
        path.write_text(tomli_w.dumps({**usual, "heartbeat": "0.5s", **settings}))
        argv = (sys.executable, "-c", prelude + _RUN_WORKER, path)
        super().__init__(argv, path.with_suffix(".worker.log"))

    def await_registration(self):
        def new_incarnation():
            assert self.popen.poll() is None, self.log.read_text()
            latest = max((beat.serial for beat in self.reports(Heartbeat)), default=0)
            return latest >> SERIAL_BITS > self.incarnation and latest >> SERIAL_BITS

        self.incarnation = wait_for(new_incarnation, f"{self.name} to register")

    def restart(self):
        self.kill()
        self.start()
        self.await_registration()

    def reports(self, kind):
        return self._broker.reports(self.name, kind)

    def next_heartbeat(self):
        seen = len(self.reports(Heartbeat))
        # The very next one may have been gathered already.
        return wait_for(lambda: self.reports(Heartbeat)[seen + 1 :], "a heartbeat")[-1]

    def send(self, action, vm, **details):
        order = make_order(self.name, self.incarnation, action, vm, **details)
        self._broker.send(order)
        return order

    def resend(self, order):
        self._broker.send(replace(order, incarnation=self.incarnation))

    def outcome(self, order):
        return next((end for end in self.reports(Outcome) if end.number == order.number), None)

    def await_outcome(self, order, **options):
        return wait_for(lambda: self.outcome(order), f"the outcome of {order}", **options)

    def do(self, action, vm, **details):
        outcome = self.await_outcome(self.send(action, vm, **details))
        assert outcome.error is None, outcome.error
        return outcome


def real_host(folder, broker, api_url, daemon, prelude="", **migration):
    """A worker that runs emulated guests on this libvirt daemon."""
    return Host(
        folder,
        broker,
        api_url,
        prelude,
        name=daemon.folder.name,
        state_dir=str(daemon.state_dir),
        libvirt={"uri": daemon.uri, "accel": "tcg"},
        migration={"libvirt_uri": daemon.uri, "migrate_uri": daemon.migrate_uri, **migration},
    )
