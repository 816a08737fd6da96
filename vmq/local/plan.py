"""The options of `vmq up`, and the ports and URLs that it chooses before anything starts."""

import random
import socket
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain

from vmq.local.addresses import LOOPBACK
from vmq.model.errors import Refused

_LISTENERS = ("api", "redis", "flower")
_PORTS = range(20000, 32000)
"""Below the ephemeral range, where an outgoing connection could take a restarting child's port."""
_TRIES = 200


@dataclass(frozen=True, kw_only=True)
class Options:
    hosts: int = 1
    host_cpus: int | None = None
    host_memory_mib: int | None = None
    """What can be booked on each host. By default the machine is divided among them."""
    accel: str = "auto"
    driver: str = "qemu"
    flower: bool = False
    wiki_port: int | None = None
    wiki_key: str | None = field(default=None, repr=False)

    @property
    def host_names(self) -> list[str]:
        return [f"host{number}" for number in range(1, self.hosts + 1)]

    @property
    def has_daemons(self) -> bool:
        """libvirt's test driver lives inside each worker."""
        return self.driver == "qemu"


@dataclass(frozen=True, kw_only=True)
class Plan:
    options: Options
    ports: dict[str, int]
    url: str
    ca_file: str | None
    flower_url: str
    surplus_hosts: tuple[str, ...]
    """The hosts of the last `up` that this one leaves out."""
    has_wiki: bool = False


def choose_ports(last: Mapping[str, int]) -> dict[str, int]:
    """Give each listener the port that it had, or a free one if that is taken."""
    spare = (port for port in random.sample(_PORTS, _TRIES) if port not in last.values())
    ports = {}
    for name in _LISTENERS:
        candidates = chain([last[name]] if name in last else [], spare)
        if (port := next(filter(_is_free, candidates), None)) is None:
            raise Refused(f"no port from {_PORTS[0]} to {_PORTS[-1]} is free on {LOOPBACK}")
        ports[name] = port
    return ports


def _is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True
