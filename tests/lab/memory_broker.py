"""Redis, as lists that a test may read, reorder, double or empty."""

from dataclasses import dataclass, replace

from vmq.messaging.envelopes import seal
from vmq.messaging.orders import Order, Resync, chain_of
from vmq.model.errors import Unreachable


@dataclass(frozen=True, eq=False)
class Step:
    """A message in a host's queue: one step of a chain, which brings the next along."""

    order: Order
    sealed: str
    index: int = 0

    @property
    def host(self):
        return self.order.host

    @property
    def name(self):
        return chain_of(self.order.action)[self.index]

    def following(self):
        if self.index + 1 < len(chain_of(self.order.action)):
            return replace(self, index=self.index + 1)
        return None

    def __str__(self):
        return f"{self.order.host} gets {self.name} of {self.order} #{self.order.number}"


@dataclass(frozen=True, eq=False)
class ResyncRequest:
    host: str
    call: Resync
    sealed: str

    def __str__(self):
        return f"{self.host} hears round {self.call.round} of the roll call"


@dataclass(frozen=True, eq=False)
class Reports:
    host: str
    reports: tuple
    sealed: str

    def __str__(self):
        return f"{self.host} tells " + ", ".join(map(_describe, self.reports))


@dataclass(frozen=True, eq=False)
class WakeUp:
    def __str__(self):
        return "placement is woken"


class MemoryBroker:
    def __init__(self):
        self.is_up = True
        self.messages = []
        """All that waits, in every queue, oldest first."""
        self.sent = []
        """Every order so far."""
        self.users = {}

    def put(self, message):
        self._connect()
        self.messages.append(message)

    def wipe(self):
        self.messages.clear()

    def send(self, order, key):
        self.put(Step(order, seal(order.host, key, order)))
        self.sent.append(order)

    def request_resync(self, host, call, key):
        self.put(ResyncRequest(host, call, seal(host, key, call)))

    def wake_placement(self):
        self.put(WakeUp())

    def backlog(self):
        self._connect()
        return sum(isinstance(message, WakeUp) for message in self.messages)

    def unread_reports(self):
        self._connect()
        return sum(isinstance(message, Reports) for message in self.messages)

    def admit(self, hosts):
        self._connect()
        self.users.update(hosts)

    def expel(self, host):
        self._connect()
        self.users.pop(host, None)

    def admitted(self):
        self._connect()
        return set(self.users)

    def url_for(self, host, password):
        return f"memory://{host}:{password}@broker"

    def _connect(self):
        if not self.is_up:
            raise Unreachable("cannot reach the broker")


def _describe(report):
    text = type(report).__name__.lower()
    if hasattr(report, "operation"):
        text += f" of operation {report.operation} #{report.number}"
    seen = [report.observed] if hasattr(report, "observed") else getattr(report, "vms", ())
    text += "".join(f" {observed.vm[:4]}={observed.power}" for observed in seen)
    return text + (f" ({report.error})" if getattr(report, "error", None) else "")
