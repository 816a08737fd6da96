import sys

import pytest

from tests.lab.network import GUEST_BRIDGE, network_lab
from tests.lab.packets import arp_frame, dhcp_frame
from tests.lab.waiting import wait_for
from tests.lab.watched_bridge import RemoteWatcher

OURS, OTHER = "52:54:00:00:00:0a", "52:54:00:00:00:0b"
SEND = """
import socket, sys
with socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as wire:
    wire.bind((sys.argv[1], 0))
    for frame in sys.argv[2:]:
        wire.send(bytes.fromhex(frame))
"""
FIRST_CAPTURED = """
import queue, sys
from vmq_workers.network.capture import Capture
frames = queue.Queue()
Capture(sys.argv[1], frames.put)
exec(sys.stdin.read())
print(frames.get(timeout=90).hex())
"""


@pytest.fixture
def node(tmp_path):
    with network_lab(tmp_path, hypervisors=0) as lab:
        yield lab.control


def send(node, bridge, *frames):
    node.run(sys.executable, "-c", SEND, bridge, *(frame.hex() for frame in frames))


def test_only_changes_to_watched_interfaces_are_reported(node):
    watcher = RemoteWatcher(node)
    watcher.call("watch", GUEST_BRIDGE, OURS)
    lease, claim = dhcp_frame(OURS, "198.51.100.7"), arp_frame(OURS, "198.51.100.8")
    noise = lease[:-3], claim[:20], arp_frame(OTHER, "198.51.100.9")

    send(node, GUEST_BRIDGE, *noise, lease, lease, arp_frame(OURS, "198.51.100.7"), claim)

    wait_for(lambda: watcher.call("addresses", OURS) == ["198.51.100.7", "198.51.100.8"])
    assert watcher.call("addresses", OTHER) == []
    assert watcher.close() == ""
    assert watcher.changes() == [OURS, OURS]


def test_other_traffic_stays_in_the_kernel(node):
    wanted = dhcp_frame(OURS, "198.51.100.7")
    other_udp = dhcp_frame(OURS, "198.51.100.7", source_port=53)
    fragment = wanted[:20] + b"\0\1" + wanted[22:]
    tcp = wanted[:23] + b"\6" + wanted[24:]
    ipv6 = wanted[:12] + b"\x86\xdd" + wanted[14:]
    frames = [frame.hex() for frame in (other_udp, fragment, tcp, ipv6, wanted)]

    captured = node.run(sys.executable, "-c", FIRST_CAPTURED, GUEST_BRIDGE, *frames, input=SEND)

    assert captured.strip() == wanted.hex()


def test_a_bridge_may_come_late_go_away_and_return(node):
    watcher = RemoteWatcher(node)
    watcher.call("watch", "spare", OURS)

    def learns(address):
        send(node, "spare", dhcp_frame(OURS, address))
        return watcher.call("addresses", OURS) == [address]

    node.run("ip", "link", "add", "spare", "up", "type", "bridge")
    wait_for(lambda: learns("10.0.0.1"))
    node.run("ip", "link", "delete", "spare")
    node.run("ip", "link", "add", "spare", "up", "type", "bridge")
    wait_for(lambda: learns("10.0.0.2"))
    assert watcher.close() == ""


def test_forgetting_the_last_interface_ends_the_capture(node):
    def listeners():
        return len(node.run("cat", "/proc/net/packet").splitlines()) - 1

    watcher = RemoteWatcher(node)
    for mac in (OURS, OTHER):
        watcher.call("watch", GUEST_BRIDGE, mac)
    assert listeners() == 1

    watcher.call("forget", OTHER)
    send(node, GUEST_BRIDGE, arp_frame(OURS, "198.51.100.7"))
    assert watcher.wait_for_addresses(OURS) == ["198.51.100.7"]

    watcher.call("forget", OURS)
    assert watcher.call("addresses", OURS) == []
    wait_for(lambda: listeners() == 0)


def test_without_the_right_to_capture_it_says_so_once(node):
    watcher = RemoteWatcher(node, "setpriv", "--bounding-set=-net_raw", "--inh-caps=-net_raw")
    watcher.call("watch", GUEST_BRIDGE, OURS)
    watcher.call("watch", "spare", OTHER)
    assert watcher.close().count("CAP_NET_RAW") == 1
