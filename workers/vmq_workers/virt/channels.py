"""The virtio channels that lead into a guest. QEMU has a Unix socket for each.

They are not opened through libvirt: a guest that stopped reading would block every call on the
connection that carried its stream.
"""

import math
import socket
from contextlib import suppress
from xml.etree.ElementTree import Element, SubElement

from vmq.model.platforms import Platform
from vmq.model.vms import VmSpec

_STOP = "vmq.stop"
_EXEC = "vmq.exec"
_ANSWER_S = 1.0


def devices_of(vm: VmSpec, platform: Platform) -> list[Element]:
    names = [f"{_EXEC}{index}" for index in range(platform.channels)]
    if names and vm.command:
        names.append(_STOP)
    return [_device(name) for name in names]


def stop_command(domain: Element, within_s: float) -> bool:
    """Return whether the guest listens, which it does from when its command has begun."""
    source = domain.find(f"devices/channel/target[@name='{_STOP}'][@state='connected']/../source")
    if source is None:
        return False
    # The guest may miss what is sent just before a disconnection. If it is slow, it is asked again.
    with suppress(OSError), socket.socket(socket.AF_UNIX) as channel:
        channel.settimeout(_ANSWER_S)
        channel.connect(source.attrib["path"])
        channel.sendall(b"%d\n" % math.ceil(within_s))
        for _ in range(3):
            if b"stopping" in channel.recv(4096):
                break
    return True


def _device(name: str) -> Element:
    """libvirt chooses the socket's path, and does so anew on each host."""
    channel = Element("channel", type="unix")
    SubElement(channel, "target", type="virtio", name=name)
    return channel
