"""A control plane with many hosts, filled through its own use cases. The hosts are only reports."""

import random
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace
from sqlalchemy import select

from benchmarks._workloads import CLOUD_SIZES
from tests.lab.memory_broker import MemoryBroker
from tests.lab.postgres import postgres_server
from vmq.control.accounts import projects
from vmq.control.core.access import Caller
from vmq.control.hosts import admin
from vmq.control.hosts.reports import apply_reports
from vmq.control.jobs.submit import submit
from vmq.control.placement.passes import place
from vmq.control.runtime import bootstrap
from vmq.control.runtime.assembly import make_plane
from vmq.messaging.envelopes import seal
from vmq.messaging.orders import Action, Order
from vmq.messaging.reports import (
    SERIAL_BITS,
    Heartbeat,
    ObservedState,
    Outcome,
    Power,
    Report,
    Sample,
)
from vmq.model.cpus import Cpu
from vmq.model.hosts import Capabilities, Capacity
from vmq.model.jobs import JobSpec
from vmq.model.projects import Terms
from vmq.model.units import HOUR_S
from vmq.model.vms import Hardware
from vmq.settings.control import ControlSettings
from vmq.settings.garbage_collection import tune_garbage_collector
from vmq.store.database import Database
from vmq.store.tables import Host

DATABASES = ("SQLite", "PostgreSQL")
PROJECTS = tuple(f"p{n}" for n in range(20))
_USERS = 5
_JOBS_PER_COMMIT = 100
_CPU = Cpu(vendor="Intel", features=" ".join(f"flag{n}" for n in range(100)))
"""A server's has about as many features, and every outcome lists them."""
_HARDWARE = Hardware("kvm", "Skylake-Server", "pc-i440fx-7.2", cpu=_CPU)
_CAPABILITIES = Capabilities(
    accel="kvm", cpu_models=("Skylake-Server",), machines=("pc-i440fx-7.2",)
)
_POWER_AFTER = {
    Action.START: Power.RUNNING,
    Action.SHUTDOWN: Power.OFF,
    Action.DESTROY: Power.ABSENT,
}


class Recorder(MemoryBroker):
    """Takes the orders where Redis would, so that the measurement ends at the commit."""

    def send(self, order: Order, key: str) -> None:
        self.sent.append(order)

    def wake_placement(self) -> None:
        pass


@contextmanager
def new_database(kind: str) -> Iterator[str]:
    """Give the URL of an empty database that syncs to disk as in production."""
    if kind == "SQLite":
        with TemporaryDirectory() as folder:
            yield f"sqlite:///{Path(folder, 'vmq.db')}"
    else:
        with postgres_server(durable=True) as server:
            yield server.new_database()


def mixed_spec(rng: random.Random, **fields: object) -> JobSpec:
    (size,) = rng.choices(list(CLOUD_SIZES), list(CLOUD_SIZES.values()))
    time_s = HOUR_S * rng.choice((1, 2, 4, 8, 24))
    mixed = {"cpus": size.cpus, "memory_mib": size.memory_mib, "time_s": time_s}
    return JobSpec(image="tick", **mixed | fields)


class BigCluster:
    def __init__(self, url: str, hosts: int, host_size: Sequence[int]) -> None:
        tune_garbage_collector()
        self.broker = Recorder()
        settings = ControlSettings(database_url=url, broker_url="redis://")
        self.plane = make_plane(settings, Database(url), self.broker)
        self.guests: defaultdict[str, dict[str, ObservedState]] = defaultdict(dict)
        self._capacity = Capacity(cpus=host_size[0], memory_mib=host_size[1], disk_mib=4 * 1024**2)
        self._serial = 1 << SERIAL_BITS
        self._rng = random.Random(1)
        bootstrap.prepare(self.plane)
        with self.plane.write() as tx:
            for number in range(hosts):
                admin.add_row(tx, self.broker, f"h{number}")
            self.keys = dict(tx.session.execute(select(Host.name, Host.signing_key)).all())
            for host in self.keys:
                apply_reports(tx, self.heartbeat(host))
            for number, name in enumerate(PROJECTS):
                caps = {"max_cpus": hosts * host_size[0] // 8, "private_cpus": hosts // 10}
                terms = Terms(share=1 + number % 3, private_memory_mib=hosts * 200, **caps)
                projects.add(tx, name, terms)

    def __enter__(self) -> "BigCluster":
        return self

    def __exit__(self, *_: object) -> None:
        self.plane.database.close()

    def queue(self, count: int, **fields: object) -> None:
        for first in range(0, count, _JOBS_PER_COMMIT):
            with self.plane.write() as tx:
                for _ in range(min(_JOBS_PER_COMMIT, count - first)):
                    project = self._rng.choice(PROJECTS)
                    caller = Caller(f"u{self._rng.randrange(_USERS)}", False, (project,))
                    submit(tx, caller, mixed_spec(self._rng, **fields))

    def run(self, count: int) -> None:
        self.queue(count)
        place(self.plane)
        self.answer_orders()

    def answer_orders(self) -> None:
        with self.plane.write() as tx:
            apply_reports(tx, *self.take_answers())

    def take_answers(self) -> list[str]:
        """A message from each host that has orders, which says that they are carried out."""
        outcomes = defaultdict(list)
        for order in self.broker.sent:
            outcomes[order.host].append(self.outcome(order))
        self.broker.sent.clear()
        return [self.sealed(host, reports) for host, reports in outcomes.items()]

    def outcome(self, order: Order) -> Outcome:
        vm, power = order.vm, _POWER_AFTER[order.action]
        if power is Power.ABSENT:
            observed = ObservedState(vm.id, power)
            self.guests[order.host].pop(vm.id, None)
        else:
            observed = ObservedState(vm.id, power, vm.cpus, vm.memory_mib, hardware=_HARDWARE)
            self.guests[order.host][vm.id] = replace(observed, hardware=None)
        return Outcome(
            serial=self._next_serial(),
            operation=order.operation,
            number=order.number,
            observed=observed,
        )

    def heartbeat(self, host: str) -> str:
        guests = tuple(self.guests[host].values())
        load = self._rng.uniform(0, 100)
        beat = Heartbeat(
            serial=self._next_serial(),
            sent_at=time.time(),
            capacity=self._capacity,
            capabilities=_CAPABILITIES,
            vms=guests,
            samples=tuple(Sample(g.vm, load, g.memory_mib, 900, *[10**9] * 4) for g in guests),
        )
        return self.sealed(host, [beat])

    def sealed(self, host: str, reports: Sequence[Report]) -> str:
        return seal(host, self.keys[host], reports)

    def _next_serial(self) -> int:
        self._serial += 1
        return self._serial
