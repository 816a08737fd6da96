"""A host's worker as plain methods. It starts no thread, and does all its I/O through `Ports`."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from vmq.messaging.calls import ChainQueue, TaskCall
from vmq.messaging.envelopes import BadMessage, open_discard, open_order, open_resync, signing_key
from vmq.messaging.orders import Action, Order, Resync, chain_of
from vmq.messaging.queues import step_of
from vmq.messaging.reports import Power
from vmq.model.errors import VmqError
from vmq.model.units import WEEK_S
from vmq.settings.worker import WorkerSettings
from vmq_workers.devices.pool import DevicePool
from vmq_workers.health.readiness import Readiness
from vmq_workers.health.stalls import Stalls
from vmq_workers.layout import TEMPLATE_ID, VM_ID, Layout
from vmq_workers.locks import Limit
from vmq_workers.orders.chain import ChainAction, advance_chain
from vmq_workers.orders.runner import Runner
from vmq_workers.ports import Ports
from vmq_workers.reporting.activity import ActivityMonitor
from vmq_workers.reporting.heartbeats import HeartbeatCollector
from vmq_workers.reporting.observer import DomainObserver
from vmq_workers.reporting.outbox import Outbox
from vmq_workers.reporting.output import OutputShipper
from vmq_workers.steps.context import Host
from vmq_workers.steps.starting import images_of
from vmq_workers.storage import unready
from vmq_workers.storage.cache import ImageCache
from vmq_workers.storage.ledger import Ledger
from vmq_workers.storage.share import Share
from vmq_workers.storage.templates import Templates
from vmq_workers.virt.hypervisor import DomainState

_log = logging.getLogger(__name__)

TOMBSTONE_TTL_S = WEEK_S
_SHA256 = re.compile(r"[0-9a-f]{64}")


class Worker:
    """Every method may be called from any thread.

    `flush`, `send_heartbeat` and `ship_output` raise `Unreachable` when a server is away, and lose
    nothing. `on_report` is called when `flush` has work, and `expect_output` when `ship_output` is
    about to. Neither may block.
    """

    def __init__(
        self,
        settings: WorkerSettings,
        ports: Ports,
        ledger: Ledger,
        on_report: Callable[[], None] = lambda: None,
        expect_output: Callable[[], None] = lambda: None,
    ) -> None:
        layout = Layout(settings)
        for folder in (layout.homes, layout.images, layout.templates, layout.output):
            ports.files.make_folder(folder)
        share = Share(layout, ports.files, ledger)
        self.incarnation = ledger.next_incarnation(ports.clock.time())
        self._name = settings.name
        self._key = signing_key(settings.host_token.get_secret_value())
        self._ports = ports
        self._ledger = ledger
        self._on_report = on_report
        self._is_stopping = False
        self._resync_asked: Resync | None = None
        self._resync_answered: Resync | None = None
        self._took_message_at = ports.clock.monotonic()
        self._changed_domains: dict[str, None] = {}
        self._layout = layout
        self._reported_problem: str | None = None
        self._templates = Templates(layout.templates, ports)
        self._cache = ImageCache(layout.images, self._templates, settings.cache, ports, ledger)
        self._cache.discard_partial_files()
        self._output = OutputShipper(ports, layout, ledger)
        self._observer = DomainObserver(ports, layout, ledger, share, on_change=self._report_change)
        self._outbox = Outbox(
            self.incarnation, ports.publisher, ledger, self._output, self._observer.observe
        )
        devices = DevicePool(settings, ports)
        activity = ActivityMonitor(settings, ports.clock)
        self._heartbeats = HeartbeatCollector(
            settings,
            ports,
            layout,
            share,
            self._observer,
            self._cache,
            ledger,
            self._output,
            devices,
            activity,
        )
        self._readiness = Readiness(
            settings.capacity.min_free_disk_mib, ports, layout, self._cache, share
        )
        self._runner = Runner(
            Host(
                settings=settings,
                ports=ports,
                layout=layout,
                ledger=ledger,
                share=share,
                cache=self._cache,
                templates=self._templates,
                observer=self._observer,
                outbox=self._outbox,
                devices=devices,
                activity=activity,
                readiness=self._readiness,
                stalls=Stalls(ports, ledger, self._observer, self._readiness),
                transfers=Limit(ports.clock, settings.libvirt.max_transfers),
                is_stopping=lambda: self._is_stopping,
                is_of_old_epoch=lambda order: self._runner.is_of_old_epoch(order),
                expect_output=expect_output,
            )
        )

    def handle_step(self, call: TaskCall, queue: ChainQueue) -> None:
        """Run a step from the host's queue, and queue what follows it."""
        advance_chain(self.run_step(step_of(call.task), *call.arguments), call, queue)

    def run_step(self, step: str, message: str) -> ChainAction:
        """Raises `StepFailed` when the step has failed its order, which ends the chain."""
        self._took_message_at = self._ports.clock.monotonic()
        try:
            order = self._open_order(step, message)
        except BadMessage as error:
            _log.warning("dropped a message: %s", error)
            return ChainAction.END
        if order.incarnation != self.incarnation:
            return ChainAction.END
        try:
            return self._runner.run(step, order)
        finally:
            if self._ledger.get(order.vm.id).unreported:
                self._on_report()

    def resync(self, message: str) -> None:
        """The epoch is not stored, since the next run of the worker ignores this run's orders."""
        try:
            resync = open_resync(message, self._key)
        except BadMessage as error:
            _log.warning("dropped a message: %s", error)
            return
        if self._resync_asked is None or resync > self._resync_asked:
            self._runner.epoch, self._resync_asked = resync.epoch, resync
            with suppress(VmqError, OSError):  # every later heartbeat answers too
                self.send_heartbeat()

    def discard_templates(self, message: str) -> None:
        """If that fails, the next heartbeat lists them again, and the request is repeated."""
        try:
            for template in filter(
                TEMPLATE_ID.fullmatch, open_discard(message, self._key).templates
            ):
                self._templates.remove(template)
        except (BadMessage, OSError) as error:
            _log.warning("could not discard templates: %s", error)

    def domain_changed(self, vm: str) -> None:
        """libvirt's event is only a hint: `flush` reads the domain's state."""
        if vm != self._layout.self_test_vm:
            self._changed_domains[vm] = None
            self._on_report()

    def address_changed(self, mac: str) -> None:
        if vm := self._observer.owner_of(mac):
            self._report_change(vm)

    def flush(self) -> None:
        """Publish the outcomes and changes that are waiting."""
        for vm in list(self._changed_domains):
            self._changed_domains.pop(vm, None)
            try:
                self._observer.observe(vm)
            except Exception:
                self._changed_domains[vm] = None
                raise
        self._outbox.flush()

    def send_heartbeat(self) -> None:
        """Publish a heartbeat, and remove expired tombstones and images."""
        idle_s = self._ports.clock.monotonic() - self._took_message_at
        answers = self._answer_resync()
        heartbeat = self._heartbeats.collect(self._outbox.next_serial(), idle_s)
        problem = self._readiness.problem()
        self._outbox.ship_final_output(heartbeat.vms)
        vms = heartbeat.vms if answers else tuple(replace(v, hardware=None) for v in heartbeat.vms)
        heartbeat = replace(heartbeat, vms=vms, answers=answers, problem=problem)
        self._ports.publisher.publish([heartbeat])
        self._reported_problem = problem
        self._forget_tombstones()
        self._cache.evict()

    def check_health(self) -> bool:
        """Recover from what can be. Return whether the next heartbeat has news of a problem."""
        self._readiness.check()
        self._runner.retry_stalled_guests()
        return self._readiness.problem() != self._reported_problem

    def ship_output(self) -> None:
        self._output.ship()

    def stop(self) -> None:
        """Have the steps that are running give up, and take no more."""
        self._is_stopping = True

    def is_idle(self) -> bool:
        return self._runner.is_idle()

    def _answer_resync(self) -> Resync | None:
        """A resync is answered once the steps and transfers that were under way have ended."""
        asked = self._resync_asked
        if asked != self._resync_answered and self._runner.is_idle():
            domains = self._ports.hypervisor.list_domains().domains.values()
            if all(domain.state is not DomainState.IN_TRANSIT for domain in domains):
                self._abandon_orders()
                self._resync_answered = asked
        return self._resync_answered

    def _abandon_orders(self) -> None:
        """An order that was cut short will not come again, so nothing may wait for its end."""
        for vm in self._ports.files.listing(self._layout.homes):
            # The control plane would take such a guest for its job's.
            if unready.is_there(self._ports.files, paths := self._layout.paths(vm, 0)):
                self._ledger.update(vm, leaving=True)
                unready.discard(self._ports, paths, vm)
                self._ledger.update(vm, power=Power.OFF, images=(), template=None)
        for record in self._ledger.records().values():
            if record.leaving or record.arriving:
                self._ledger.update(record.vm, leaving=False, arriving=False)

    def _open_order(self, step: str, message: str) -> Order:
        order = open_order(message, self._key)
        if order.host != self._name or step not in chain_of(order.action):
            raise BadMessage(f"{step} on {self._name} is not part of {order}")
        # These become the names of files.
        hashes = (image.sha256 for image in images_of(order.vm))
        template = order.details.template
        if not (
            VM_ID.fullmatch(order.vm.id)
            and all(map(_SHA256.fullmatch, hashes))
            and (
                TEMPLATE_ID.fullmatch(template)
                if template
                else order.action != Action.BUILD_TEMPLATE
            )
        ):
            raise BadMessage(f"{order} has a malformed id or checksum")
        return order

    def _report_change(self, vm: str) -> None:
        self._outbox.add_change(vm)
        self._on_report()

    def _forget_tombstones(self) -> None:
        oldest = self._ports.clock.time() - TOMBSTONE_TTL_S
        for record in self._ledger.records().values():
            if record.power is Power.ABSENT and record.ordered_at < oldest:
                self._ledger.forget(record)
