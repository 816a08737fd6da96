"""Redis, as lists that a test may read, reorder, double or empty."""

from dataclasses import dataclass
from hashlib import sha256
from urllib.parse import urlsplit

from vmq.control.core.broker import HostUser
from vmq.messaging.calls import TaskCall, discard_call, order_call, resync_call
from vmq.messaging.orders import Order, Resync
from vmq.messaging.queues import step_of
from vmq.model.errors import Unreachable


@dataclass(frozen=True, eq=False)
class Step:
    """A message in a host's queue: one step of a chain, which carries the rest."""

    order: Order
    call: TaskCall

    @property
    def host(self):
        return self.order.host

    @property
    def name(self):
        return step_of(self.call.task)

    @property
    def sealed(self):
        return self.call.arguments[0]

    def __str__(self):
        return f"{self.order.host} gets {self.name} of {self.order} #{self.order.number}"


@dataclass(frozen=True, eq=False)
class ResyncRequest:
    host: str
    resync: Resync
    call: TaskCall

    def __str__(self):
        return f"{self.host} gets round {self.resync.round} of the resync"


@dataclass(frozen=True, eq=False)
class DiscardRequest:
    host: str
    call: TaskCall

    def __str__(self):
        return f"{self.host} gets {self.call.shown}"


ForHost = Step | ResyncRequest | DiscardRequest


@dataclass(frozen=True, eq=False)
class Reports:
    host: str
    reports: tuple
    sealed: str

    def __str__(self):
        return f"{self.host} reports " + ", ".join(map(_describe, self.reports))


@dataclass(frozen=True, eq=False)
class WakeUp:
    def __str__(self):
        return "placement is woken"


class MemoryBroker:
    def __init__(self):
        self.is_up = True
        self.messages = []
        """All that waits, in every queue. Each queue's next message comes before its others."""
        self.sent = []
        """Every order so far."""
        self.users = {}

    def put(self, message):
        self._connect()
        self.messages.append(message)

    def put_first(self, step):
        """Ahead of what waits for the same host. Other queues keep their place."""
        self._connect()
        same_queue = (
            index
            for index, message in enumerate(self.messages)
            if isinstance(message, ForHost) and message.host == step.host
        )
        self.messages.insert(next(same_queue, len(self.messages)), step)

    def wipe(self):
        """Restart with nothing kept, not even the hosts' users."""
        self.messages.clear()
        self.users.clear()

    def accepts(self, url):
        """Whether a host can log in with this URL."""
        login = urlsplit(url)
        user, digest = self.users.get(login.username), sha256(login.password.encode()).hexdigest()
        return user is not None and digest in user.password_digests

    def send(self, order, key):
        self.put(Step(order, order_call(order, key)))
        self.sent.append(order)

    def request_resync(self, host, call, key):
        self.put(ResyncRequest(host, call, resync_call(host, call, key)))

    def request_discard(self, host, discard, key):
        self.put(DiscardRequest(host, discard_call(host, discard, key)))

    def wake_placement(self):
        self.put(WakeUp())

    def backlog(self):
        self._connect()
        return sum(isinstance(message, WakeUp) for message in self.messages)

    def unread_reports(self):
        self._connect()
        return sum(isinstance(message, Reports) for message in self.messages)

    def host_user_names(self):
        return set(self.host_users())

    def host_users(self):
        self._connect()
        return dict(self.users)

    def check_can_change_users(self):
        self._connect()

    def change_users(self, changes):
        self._connect()
        for host in changes.delete:
            del self.users[host]
        for host, digest in changes.write.items():
            self.users[host] = HostUser(frozenset([digest]))

    def url_for(self, host, password):
        return f"redis://{host}:{password}@broker"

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
