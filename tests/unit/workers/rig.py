"""Fake hosts, with the test in the place of the control plane and the broker."""

import functools
from contextlib import suppress
from dataclasses import replace

from tests.fakes.chain_queue import FakeChainQueue
from tests.fakes.clock import FakeClock
from tests.fakes.faults import Faults
from tests.fakes.host import FakeHost, host_settings
from tests.fakes.migration_network import MigrationNetwork
from tests.fakes.network import ApiStorage, FakeApi
from tests.fakes.orders import make_order, make_vm
from vmq.messaging.calls import order_call
from vmq.messaging.envelopes import seal, signing_key
from vmq.messaging.orders import Action
from vmq.messaging.reports import Change, Heartbeat, Outcome, Power
from vmq_workers.orders.runner import StepFailed

_usual_settings = functools.cache(host_settings)


class Rig:
    def __init__(self):
        self.clock = FakeClock()
        self.migration_network = MigrationNetwork(self.clock)
        self.api_storage = ApiStorage()
        self.image = self.api_storage.add_image(b"an image")
        self.hosts = []

    def host(self, name="a", shared=None, hooks=(), **settings):
        if shared:
            settings["shared_storage"] = {"name": "nas", "dir": "/shared"}
        faults = Faults()
        api = FakeApi(self.api_storage, faults)
        settings = host_settings(name, **settings) if settings else _usual_settings(name)
        self.hosts.append(
            Host(settings, self.migration_network, faults, api, shared=shared, hooks=hooks)
        )
        return self.hosts[-1]

    def vm(self, **changes):
        return make_vm(changes.pop("image", self.image), **changes)

    def close(self):
        for host in self.hosts:
            host.close()


class Host(FakeHost):
    @property
    def _key(self):
        return signing_key(self.settings.host_token.get_secret_value())

    def order(self, action, vm, **details):
        return make_order(self.settings.name, self.worker.incarnation, action, vm, **details)

    def step(self, step, order):
        return self.worker.run_step(step, seal(self.settings.name, self._key, order))

    def call(self, order):
        """The first step of the order's chain, for the present run of the worker."""
        return order_call(replace(order, incarnation=self.worker.incarnation), self._key)

    def drain(self, queue):
        while queue:
            with suppress(StepFailed):  # Celery marks the task as failed
                self.worker.handle_step(queue.popleft(), queue)

    def run(self, order):
        """Run the order's chain, and return its outcome if it has one."""
        seen = len(self.reports(Outcome))
        self.drain(FakeChainQueue([self.call(order)]))
        self.worker.flush()
        return next(
            (end for end in self.reports(Outcome)[seen:] if end.number == order.number), None
        )

    def ask(self, action, vm, **details):
        return self.run(self.order(action, vm, **details))

    def do(self, action, vm, **details):
        outcome = self.ask(action, vm, **details)
        assert outcome.error is None, outcome.error
        return outcome

    def start(self, vm):
        assert self.do(Action.START, vm).observed.power is Power.RUNNING
        return vm

    def reports(self, kind):
        return self.ports.publisher.reports(kind)

    def changes(self):
        self.worker.flush()
        return [change.observed.power for change in self.reports(Change)]

    def heartbeat(self):
        self.worker.send_heartbeat()
        return self.reports(Heartbeat)[-1]

    def power(self, vm):
        return {seen.vm: seen.power for seen in self.heartbeat().vms}.get(vm.id, Power.ABSENT)

    def files_of(self, vm):
        return [path.rpartition("/")[2] for path in self.files.paths() if f"/{vm.id}/" in path]

    def assert_empty(self):
        heartbeat = self.heartbeat()
        assert (heartbeat.vms, heartbeat.images_used_mib, self.hypervisor.guests) == ((), 0, {})
        assert [path for path in self.files.paths() if "/vms/" in path or "/shared/" in path] == []
