"""What an Ethernet frame tells about who has which address. No I/O."""

from dataclasses import dataclass
from enum import Enum, auto
from ipaddress import IPv4Address

from dpkt import UnpackError, arp, dhcp, ethernet, ip, udp

DHCP_SERVER_PORT = 67
_MAC_BYTES, _IPV4_BYTES = 6, 4
_ETHER_TYPE = slice(12, 14)
_SOURCE = slice(6, 12)
_ETHER_PAYLOAD = slice(14, None)
_IP_PROTOCOL = slice(9, 10)


class Evidence(Enum):
    LEASE = auto()
    """A DHCP server granted the address."""
    CLAIM = auto()
    """The interface used the address in ARP."""


@dataclass(frozen=True, slots=True)
class ObservedAddress:
    mac: str
    address: str
    evidence: Evidence


def read_frame(frame: bytes) -> ObservedAddress | None:
    """Guests write these frames, so anything at all may come in."""
    # Each layer is chosen here, since dpkt would decode any protocol that a frame names.
    try:
        match int.from_bytes(frame[_ETHER_TYPE]):
            case ethernet.ETH_TYPE_ARP:
                return _read_arp(frame[_SOURCE], frame[_ETHER_PAYLOAD])
            case ethernet.ETH_TYPE_IP:
                return _read_dhcp(frame[_ETHER_PAYLOAD])
            case _:
                return None
    except (UnpackError, IndexError):  # dpkt gives the second for a DHCP option that is cut short
        return None


def _read_arp(source: bytes, payload: bytes) -> ObservedAddress | None:
    message = arp.ARP(payload)
    layout = (message.pro, message.hln, message.pln)
    if layout != (arp.ARP_PRO_IP, _MAC_BYTES, _IPV4_BYTES) or message.sha != source:
        return None
    return _observed(source, IPv4Address(message.spa), Evidence.CLAIM)


def _read_dhcp(payload: bytes) -> ObservedAddress | None:
    if int.from_bytes(payload[_IP_PROTOCOL]) != ip.IP_PROTO_UDP:
        return None
    datagram = ip.IP(payload).data
    if not isinstance(datagram, udp.UDP) or datagram.sport != DHCP_SERVER_PORT:
        return None
    message = dhcp.DHCP(datagram.data)
    acknowledges = (dhcp.DHCP_OPT_MSGTYPE, bytes([dhcp.DHCPACK])) in message.opts
    if not acknowledges or len(message.chaddr) != _MAC_BYTES:
        return None
    return _observed(message.chaddr, IPv4Address(message.yiaddr), Evidence.LEASE)


def _observed(mac: bytes, address: IPv4Address, evidence: Evidence) -> ObservedAddress | None:
    if address.is_unspecified or address.is_loopback or address.is_multicast or address.is_reserved:
        return None
    return ObservedAddress(mac.hex(":"), str(address), evidence)
