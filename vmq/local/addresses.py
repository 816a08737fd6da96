"""What an address means on this machine."""

from ipaddress import ip_address

LOOPBACK = "127.0.0.1"


def is_loopback(address: str) -> bool:
    try:
        return ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"


def own_address(listen: str) -> str:
    """Where this machine reaches a service of its own, which may listen on every address."""
    return {"0.0.0.0": LOOPBACK, "::": "::1"}.get(listen, listen)
