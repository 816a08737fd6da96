"""Captures ARP and DHCP replies on one bridge."""

import ctypes
import logging
import select
import socket
import struct
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress

from vmq_workers.network.frames import DHCP_SERVER_PORT

log = logging.getLogger(__name__)

_RETRY_MS = 1000
_MAX_FRAME = 2048

# From the kernel's headers; Python's socket module lacks them.
_ETH_P_ALL = 3
_SO_ATTACH_FILTER = 26
_SOL_PACKET = 263
_PACKET_ADD_MEMBERSHIP = 1
_PACKET_MR_PROMISC = 1

# Classic BPF, so that guests' other traffic never leaves the kernel.
# An instruction is (opcode, steps to skip if true, steps to skip if false, operand).
_FILTER = (
    (0x28, 0, 0, 12),  # load the Ethernet type
    (0x15, 8, 0, 0x0806),  # ARP: accept
    (0x15, 0, 8, 0x0800),  # not IPv4: drop
    (0x30, 0, 0, 23),  # load the IP protocol
    (0x15, 0, 6, socket.IPPROTO_UDP),  # not UDP: drop
    (0x28, 0, 0, 20),  # load the fragment offset
    (0x45, 4, 0, 0x1FFF),  # a later fragment: drop
    (0xB1, 0, 0, 14),  # note the length of the IP header
    (0x48, 0, 0, 14),  # load the source port, which follows it
    (0x15, 0, 1, DHCP_SERVER_PORT),  # not from a DHCP server: drop
    (0x06, 0, 0, _MAX_FRAME),  # accept
    (0x06, 0, 0, 0),  # drop
)


class Capture:
    """A thread that passes on a bridge's frames, and waits for the bridge whenever it is away.

    Raises PermissionError without CAP_NET_RAW. No frame that follows construction is missed.
    """

    def __init__(self, bridge: str, on_frame: Callable[[bytes], None]) -> None:
        self._bridge = bridge
        self._on_frame = on_frame
        listener = _listen(bridge)
        self._stopper, self._stopped = socket.socketpair()
        self._thread = threading.Thread(
            target=self._run, args=(listener,), name=f"capture-{bridge}", daemon=True
        )
        self._thread.start()

    def stop(self) -> None:
        self._stopper.close()

    def join(self) -> None:
        self._thread.join()

    def _run(self, listener: socket.socket | None) -> None:
        with self._stopped:
            while True:
                if listener:
                    with listener:
                        self._relay(listener)
                if self._is_stopped(wait_ms=_RETRY_MS):
                    return
                listener = _listen(self._bridge)

    def _relay(self, listener: socket.socket) -> None:
        while not self._is_stopped(listener):
            try:
                frame = listener.recv(_MAX_FRAME)
            except OSError as error:
                log.debug("cannot listen on %s for now: %s", self._bridge, error.strerror)
                return
            self._on_frame(frame)

    def _is_stopped(self, *listeners: socket.socket, wait_ms: int | None = None) -> bool:
        """Wait for the stop, a frame or the time to pass."""
        poll = select.poll()
        for source in (self._stopped, *listeners):
            poll.register(source, select.POLLIN)
        return self._stopped.fileno() in dict(poll.poll(wait_ms))


def _listen(bridge: str) -> socket.socket | None:
    """None if there is no such bridge at present."""
    with ExitStack() as on_failure:
        # Protocol 0 receives nothing until the bind, by which time the filter is in place.
        listener = on_failure.enter_context(socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0))
        code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in _FILTER))
        program = struct.pack("HP", len(_FILTER), ctypes.addressof(code))
        listener.setsockopt(socket.SOL_SOCKET, _SO_ATTACH_FILTER, program)
        with suppress(OSError):
            # Only a promiscuous bridge shows the host what an outside server sends to one guest.
            request = struct.pack("iH10x", socket.if_nametoindex(bridge), _PACKET_MR_PROMISC)
            listener.setsockopt(_SOL_PACKET, _PACKET_ADD_MEMBERSHIP, request)
            listener.bind((bridge, _ETH_P_ALL))
            on_failure.pop_all()
            return listener
    return None
