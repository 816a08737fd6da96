"""What a step is given: one order, and the parts of the host that it may use."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from vmq.messaging.orders import Order
from vmq.messaging.reports import TemplateFault
from vmq.model.errors import Refused, Unreachable, VmqError
from vmq.model.vms import VmSpec
from vmq.settings.worker import WorkerSettings
from vmq_workers.devices.pool import DevicePool
from vmq_workers.health.readiness import Readiness
from vmq_workers.health.stalls import Stalls
from vmq_workers.layout import ImageFile, Layout, VmPaths
from vmq_workers.locks import Limit
from vmq_workers.ports import Files, Ports
from vmq_workers.reporting.activity import ActivityMonitor
from vmq_workers.reporting.observer import DomainObserver
from vmq_workers.reporting.outbox import Outbox
from vmq_workers.storage.cache import ImageCache
from vmq_workers.storage.ledger import Ledger, Record
from vmq_workers.storage.share import Share
from vmq_workers.storage.templates import Templates
from vmq_workers.virt.hypervisor import DomainState, Hypervisor, HypervisorError

_POLL_S = 0.05
_MAX_TRANSIT_S = 300


class Superseded(Exception):
    """A higher order has come, or the worker is stopping."""


class Deferred(Exception):
    """The step has done what it can for now. The control plane will send the order again."""


class TemplateError(VmqError):
    """The template is at fault, and not the host."""

    def __init__(self, fault: TemplateFault, message: str) -> None:
        super().__init__(message)
        self.fault = fault


@contextmanager
def deferring_on_error() -> Iterator[None]:
    """Defer the order if the VM's state cannot be read: failing the order would be a guess."""
    try:
        yield
    except (HypervisorError, OSError) as error:
        raise Unreachable(str(error)) from None


@dataclass(frozen=True, kw_only=True)
class Host:
    settings: WorkerSettings
    ports: Ports
    layout: Layout
    ledger: Ledger
    share: Share
    cache: ImageCache
    templates: Templates
    observer: DomainObserver
    outbox: Outbox
    devices: DevicePool
    activity: ActivityMonitor
    readiness: Readiness
    stalls: Stalls
    transfers: Limit
    """Held for a save, a restore or an outgoing migration."""
    is_stopping: Callable[[], bool]
    is_of_old_epoch: Callable[[Order], bool]
    """Whether the order came from a database that has been replaced since."""
    expect_output: Callable[[], None]
    """Has guests' output shipped more often for a moment."""


class StepContext:
    def __init__(self, host: Host, order: Order) -> None:
        self.host = host
        self.order = order
        self.vm: VmSpec = order.vm
        self.hypervisor: Hypervisor = host.ports.hypervisor
        self.files: Files = host.ports.files

    @cached_property
    def paths(self) -> VmPaths:
        return self.host.layout.paths(self.vm.id, self.order.number)

    @property
    def base(self) -> ImageFile | None:
        return self.paths.base(self.vm)

    @property
    def record(self) -> Record:
        return self.host.ledger.get(self.vm.id)

    def update_record(self, **changes: Any) -> None:
        self.host.ledger.update(self.vm.id, **changes)

    def check(self) -> None:
        """Raise `Superseded` if the order no longer counts. Long work calls this regularly."""
        if self.record.number != self.order.number or self.host.is_stopping():
            raise Superseded

    def attempt(self) -> bool:
        """Record that a call which must not be repeated is next. Return False if it was before."""
        is_first = not self.record.attempted
        self.host.ledger.update_for_order(self.vm.id, self.order.number, attempted=True)
        self.check()
        return is_first

    def attempt_once(self) -> None:
        """Like `attempt`, but fail the order if the call may have been made already."""
        if not self.attempt():
            raise Refused(
                f"the {self.order.action} of {self.vm.name} was interrupted and may have "
                "happened, so it was not repeated"
            )

    def wait(self) -> None:
        self.host.ports.clock.sleep(_POLL_S)
        self.check()

    def state(self) -> DomainState | None:
        with deferring_on_error():
            domain = self.hypervisor.domain(self.vm.id)
        return domain.state if domain else None

    def is_active(self) -> bool:
        state = self.state()
        return state is not None and state.is_active

    def settled_state(self) -> DomainState | None:
        """Wait for what libvirt is still doing, perhaps for an earlier run of the worker."""
        clock = self.host.ports.clock
        deadline = clock.monotonic() + _MAX_TRANSIT_S
        while (state := self.state()) is DomainState.IN_TRANSIT:
            if clock.monotonic() > deadline:
                raise Refused(f"libvirt has been busy with {self.vm.name} for minutes")
            self.wait()
        return state

    def require(self, *states: DomainState) -> DomainState:
        state = self.settled_state()
        if state is None or state not in states:
            actual = state.name.lower() if state and state.is_active else "not running"
            raise Refused(f"{self.vm.name} is {actual} on {self.order.host}")
        return state

    def require_alive(self) -> DomainState:
        return self.require(DomainState.RUNNING, DomainState.PAUSED)

    def require_share(self) -> None:
        """Call before making a VM's files, and before drawing any conclusion from their absence."""
        if problem := self.host.share.problem():
            raise Refused(problem)

    def require_space(self) -> None:
        """The order may have been given before the control plane heard that the disk is full."""
        if problem := self.host.readiness.make_room():
            raise Refused(problem)

    def require_down(self) -> None:
        if self.is_active():
            raise Refused(f"{self.vm.name} is still in memory on {self.order.host}")
