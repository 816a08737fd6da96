"""Tunnels whose client reaches one API and whose host another, with a real Redis between them.

The guest's port is a socket that the test holds. `tests/acceptance/test_two_apis.py` has real ones.
"""

import random
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from hashlib import md5

import pytest
from pydantic import SecretStr

from tests.lab.memory_broker import Reports
from tests.lab.redis import RedisServer
from tests.lab.served_cluster import ServedCluster
from tests.lab.waiting import wait_for
from vmq.api import relay
from vmq.control.jobs import vms
from vmq.control.jobs.lookup import find_vm
from vmq.model.errors import Refused, VmqError
from vmq.model.units import MIB
from vmq.model.vms import GuestPort
from vmq.settings.control import Limits
from vmq_workers.network.api import HttpApi

DATA = random.Random(1).randbytes(3 * relay.WINDOW_BYTES)
FLOOD_TIMES = 32
"""More of `DATA` than the kernel's buffers hold."""
KEYS = [bytes([number]) for number in range(20)]
"""A few would slip through anyhow, while the buffers of the other direction still grow."""
TUNNELS = "vmq.tunnel.*"


class Port:
    """The host's side of a guest's port."""

    def __init__(self, side):
        self._side = side

    def read(self):
        with suppress(OSError):
            return self._side.recv(65536)
        return b""

    def write(self, data):
        with suppress(OSError):
            self._side.sendall(data)

    def close(self):
        with suppress(OSError):
            self._side.shutdown(socket.SHUT_RDWR)


class Site:
    """Clients reach `near`, and the host `far`. Each user has a VM of their own name."""

    def __init__(self, folder, stack):
        self.stack = stack
        self.threads = stack.enter_context(ThreadPoolExecutor())
        self.redis = stack.enter_context(closing(RedisServer(folder)))
        self.cluster = cluster = stack.enter_context(ServedCluster(folder))
        settings = {"broker_url": SecretStr(self.redis.url), "limits": Limits(relayed_tunnels=4)}
        self.near, self.far = (cluster.add_api(**settings) for _ in range(2))
        for user in ("ada", "bo"):
            cluster.add_user(user, "default")
            cluster.run(user, by=user)
        self.host = cluster.hosts["a"]
        self.host.hypervisor.open_port = self._open_port
        self.point_host_at(self.far)

    def host_api(self, url, host=None):
        token = (host or self.host).settings.host_token.get_secret_value()
        return self.stack.enter_context(closing(HttpApi(url, token, None)))

    def point_host_at(self, *apis):
        self.host.ports.api.relay = self.host_api(",".join(api.url for api in apis)).relay

    def begin_opening(self, user="ada"):
        tunnel = self.cluster.client(user, self.near).vms.tunnel(user, GuestPort.CONSOLE)
        return self.threads.submit(self.stack.enter_context, tunnel)

    def finish(self, opening):
        """Return the client's end, and the guest's."""

        def is_done():
            self.cluster.deliver()
            self.near.server.waiters.notify({1, 2})
            return opening.done()

        wait_for(is_done, "the tunnel")
        return opening.result(), self.guest

    def open(self, user="ada"):
        return self.finish(self.begin_opening(user))

    def await_release(self):
        counts = [api.state.relays.count for api in (self.near, self.far)]
        wait_for(lambda: not any(count.in_use for count in counts), "the APIs to let go")
        wait_for(lambda: not self.redis.client.pubsub_channels(TUNNELS), "the channels to go")

    def _open_port(self, *_):
        self.guest, side = map(self.stack.enter_context, socket.socketpair())
        self.guest.settimeout(90)
        self.stack.callback(Port(side).close)
        return Port(side)


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setattr(relay, "_POLL_S", 0.05)
    monkeypatch.setattr(relay, "_PING_EVERY_S", 0.1)
    with ExitStack() as stack:
        yield Site(tmp_path, stack)


def rest_of(guest):
    return b"".join(iter(lambda: guest.recv(MIB), b""))


def await_full(sender):
    wait_for(lambda: not any(select.select([], [sender], [], 0.5)), "the buffers to fill")


def assert_same(received, sent):
    """pytest would take minutes to print how the two differ."""
    assert (len(received), md5(received).digest()) == (len(sent), md5(sent).digest())


def assert_carries(tunnel, guest):
    tunnel.send(b"?")
    assert guest.recv(1) == b"?"
    guest.sendall(b"!")
    assert tunnel.receive(90) == b"!"


def test_all_that_either_end_sent_before_it_closed_arrives(site):
    tunnel, guest = site.open()
    site.threads.submit(lambda: (tunnel.send(DATA), tunnel.close()))
    assert_same(rest_of(guest), DATA)

    tunnel, guest = site.open()
    site.threads.submit(lambda: (guest.sendall(DATA), guest.shutdown(socket.SHUT_WR)))
    assert_same(b"".join(tunnel), DATA)
    site.await_release()


@pytest.mark.parametrize("last_words", [b"", b"go away"])
def test_a_guest_may_close_its_port_before_the_clients_api_listens(site, last_words):
    opening = site.begin_opening()
    wait_for(lambda: site.near.state.open_tunnels, "the order")
    site.cluster.deliver(until=lambda message: isinstance(message, Reports))
    site.guest.sendall(last_words)
    site.guest.shutdown(socket.SHUT_WR)
    if not last_words:
        site.await_release()
    assert b"".join(site.finish(opening)[0]) == last_words


def test_a_client_that_does_not_read_holds_up_its_guest_and_nothing_else(site):
    other = site.open("bo")
    tunnel, guest = site.open()
    flood = DATA * FLOOD_TIMES
    sending = site.threads.submit(lambda: (guest.sendall(flood), guest.shutdown(socket.SHUT_WR)))
    await_full(guest)
    assert_carries(*other)
    for key in KEYS:
        tunnel.send(key)
        assert guest.recv(1) == key
    assert not sending.done()
    assert site.redis.client.info("memory")["used_memory_peak"] < 8 * relay.WINDOW_BYTES

    assert_same(b"".join(tunnel), flood)


@pytest.mark.parametrize("hosts_api", ["near", "far"])
def test_a_guest_that_does_not_read_is_still_heard(site, hosts_api):
    site.point_host_at(getattr(site, hosts_api))
    tunnel, guest = site.open()
    flood = DATA * FLOOD_TIMES
    site.threads.submit(lambda: (tunnel.send(flood), tunnel.close()))
    await_full(tunnel._socket.socket)
    for key in KEYS:
        guest.sendall(key)
        assert tunnel.receive(90) == key

    assert_same(rest_of(guest), flood)


def test_ends_that_reach_the_same_api_take_nothing_of_redis(site):
    site.point_host_at(site.near)
    opening = site.begin_opening()
    wait_for(lambda: site.near.state.open_tunnels, "the order")
    site.redis.kill()
    assert_carries(*site.finish(opening))


def test_redis_sees_no_text_and_a_frame_out_of_its_place_ends_the_tunnel(site):
    tunnel, guest = site.open()
    [channel] = site.redis.client.pubsub_channels(f"{TUNNELS}.host")
    with site.redis.client.pubsub() as copies:
        copies.subscribe(channel)
        wait_for(copies.get_message, "the subscription")
        tunnel.send(b"password" * 100)
        frame = next(each["data"] for each in copies.listen() if len(each["data"]) > 800)
    assert b"password" not in frame

    site.redis.client.publish(channel, frame)
    assert rest_of(guest) == b"password" * 100
    assert list(tunnel) == []
    site.await_release()


@pytest.mark.parametrize("part", ["near", "far", "redis"])
def test_both_ends_close_when_a_part_goes_and_the_next_tunnel_works(site, part):
    tunnel, guest = site.open()
    server = getattr(site, part)
    (server.kill if part == "redis" else server.stop)()
    assert (list(tunnel), rest_of(guest)) == ([], b"")

    server.start()
    site.await_release()
    assert_carries(*site.open())


def test_an_api_that_falls_silent_is_given_up(site, monkeypatch):
    """As when its machine dies: Redis still has its subscription."""
    monkeypatch.setattr(relay, "_SILENCE_S", 1.0)
    tunnel, _ = site.open()
    post = relay.RelayedEnd._post
    monkeypatch.setattr(
        relay.RelayedEnd, "_post", lambda end, frame: end._is_hosts_end or post(end, frame)
    )
    assert list(tunnel) == []


def test_a_guests_port_is_freed_if_the_clients_api_never_comes(site, monkeypatch):
    monkeypatch.setattr(relay, "_OPENING_S", 0.1)
    with site.cluster.plane.write() as tx:
        ada = site.cluster.callers["ada"]
        vms.open_tunnel(tx, ada, find_vm(tx, ada, "ada"), GuestPort.CONSOLE)
    site.cluster.deliver()
    assert rest_of(site.guest) == b""
    site.await_release()


def test_without_redis_the_client_is_told_why(site):
    site.redis.kill()
    with pytest.raises(Refused, match=r"did not take the tunnel: cannot reach the broker"):
        site.open()


def test_one_user_has_at_most_half_of_an_apis_relays(site):
    first, _ = site.open()
    site.open()
    with pytest.raises(Refused, match=r"user ada has 2 tunnels .* limits\.relayed_tunnels"):
        site.open()
    assert_carries(*site.open("bo"))

    first.close()
    counts = [api.state.relays.count for api in (site.near, site.far)]
    wait_for(lambda: [count.in_use for count in counts] == [2, 2], "the first to end")
    assert_carries(*site.open())


def test_only_the_host_with_the_order_is_relayed_and_only_until_it_has_answered(site):
    def connect(host):
        with closing(socket.socket()) as side, pytest.raises(VmqError, match="403"):
            site.host_api(site.far.url, host).relay(operation, Port(side))

    other = site.cluster.add_host("b")
    opening = site.begin_opening()
    [operation] = wait_for(lambda: list(site.near.state.open_tunnels), "the order")
    connect(other)
    ends = site.finish(opening)
    connect(site.host)
    assert_carries(*ends)
