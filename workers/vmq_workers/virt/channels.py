"""The virtio channels that lead into a guest. QEMU has a Unix socket for each.

They are not opened through libvirt: a guest that stopped reading would block every call on the
connection that carried its stream.
"""

import math
import socket
import threading
from contextlib import suppress
from xml.etree.ElementTree import Element, SubElement

from vmq.model.platforms import Platform
from vmq.model.vms import VmSpec
from vmq_workers.virt.guest_ports import SocketStream
from vmq_workers.virt.hypervisor import HypervisorError

_STOP = "vmq.stop"
_EXEC = "vmq.exec"
_SHELL = "vmq.shell"
_ANSWER_S = 1.0
_MAX_LINE_BYTES = 65536


class ExecChannels:
    """Knows which channels are in use, since QEMU would let a second client wait unanswered."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._streams: dict[str, SocketStream] = {}

    def open(self, domain: Element) -> SocketStream:
        paths = [
            source.attrib["path"]
            for channel in domain.iterfind("devices/channel[@type='unix']")
            if channel.findall("target")[0].get("name", "").startswith(_EXEC)
            for source in channel.iterfind("source[@path]")
        ]
        with self._lock:
            self._streams = {path: each for path, each in self._streams.items() if each.is_open}
            free = next((path for path in paths if path not in self._streams), None)
            if free is None:
                raise HypervisorError(f"all {len(paths)} channels of the guest are in use")
            try:
                stream = self._streams[free] = SocketStream(_connect(free, timeout_s=None))
            except OSError as error:
                raise HypervisorError(f"cannot connect to {free}: {error}") from None
            return stream


class Lines:
    """Never waits for the guest for longer than it is told, and cuts a line that is too long."""

    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected
        self._unsent = self._received = b""

    def send(self, data: bytes) -> None:
        self._unsent += data

    def read_line(self, timeout_s: float) -> bytes:
        self._socket.settimeout(timeout_s)
        try:
            while self._unsent:
                self._unsent = self._unsent[self._socket.send(self._unsent) :]
            if b"\n" not in self._received:
                if not (data := self._socket.recv(_MAX_LINE_BYTES)):
                    raise EOFError
                self._received = self._received[:_MAX_LINE_BYTES] + data
        except TimeoutError:
            return b""
        except OSError:
            raise EOFError from None
        if b"\n" not in self._received:
            return b""
        line, _, self._received = self._received.partition(b"\n")
        return line

    def close(self) -> None:
        self._socket.close()


def open_shell(domain: Element) -> Lines:
    source = domain.find(f"devices/channel/target[@name='{_SHELL}']/../source[@path]")
    if source is None:
        raise HypervisorError("the guest has gone down")
    try:
        return Lines(_connect(source.attrib["path"], _ANSWER_S))
    except OSError as error:
        raise HypervisorError(f"cannot connect to the guest's shell: {error}") from None


def devices_of(vm: VmSpec, platform: Platform) -> list[Element]:
    names = [f"{_EXEC}{index}" for index in range(platform.channels)]
    if platform.warm:
        names += (_STOP, _SHELL)
    elif names and vm.command:
        names.append(_STOP)
    return [_device(name) for name in names]


def stop_command(domain: Element, within_s: float) -> bool:
    """Return whether the guest listens, which it does once its user data has been applied."""
    source = domain.find(f"devices/channel/target[@name='{_STOP}'][@state='connected']/../source")
    if source is None:
        return False
    # The guest may miss what is sent just before a disconnection. If it is slow, it is asked again.
    with suppress(OSError), _connect(source.attrib["path"], _ANSWER_S) as channel:
        channel.sendall(b"%d\n" % math.ceil(within_s))
        for _ in range(3):
            if b"stopping" in channel.recv(4096):
                break
    return True


def _connect(path: str, timeout_s: float | None) -> socket.socket:
    channel = socket.socket(socket.AF_UNIX)
    channel.settimeout(_ANSWER_S)
    try:
        channel.connect(path)
    except OSError:
        channel.close()
        raise
    channel.settimeout(timeout_s)
    return channel


def _device(name: str) -> Element:
    """libvirt chooses the socket's path, and does so anew on each host."""
    channel = Element("channel", type="unix")
    SubElement(channel, "target", type="virtio", name=name)
    return channel
