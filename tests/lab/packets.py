"""Ethernet frames as guests and DHCP servers send them."""

from ipaddress import IPv4Address

from dpkt import arp, dhcp, ethernet, ip, udp

_EVERYONE = b"\xff" * 6
_SERVER = bytes.fromhex("020000000001")


def arp_frame(mac, address, sent_by=None):
    message = arp.ARP(sha=_packed(mac), spa=IPv4Address(address).packed)
    source = _packed(sent_by or mac)
    return bytes(
        ethernet.Ethernet(src=source, dst=_EVERYONE, type=ethernet.ETH_TYPE_ARP, data=message)
    )


def dhcp_frame(mac, address, kind=dhcp.DHCPACK, source_port=67):
    message = dhcp.DHCP(
        op=dhcp.DHCP_OP_REPLY, chaddr=_packed(mac), yiaddr=int(IPv4Address(address))
    )
    message.opts = [(dhcp.DHCP_OPT_MSGTYPE, bytes([kind]))]
    datagram = udp.UDP(sport=source_port, dport=68, ulen=8 + len(message), data=bytes(message))
    packet = ip.IP(p=ip.IP_PROTO_UDP, data=datagram)
    return bytes(ethernet.Ethernet(src=_SERVER, dst=_packed(mac), data=packet))


def _packed(mac):
    return bytes.fromhex(mac.replace(":", ""))
