"""Connections to a Redis server that may be replaced: they ask Sentinel which is the master."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from redis import Redis, RedisError, ResponseError
from redis.backoff import NoBackoff
from redis.retry import Retry
from redis.sentinel import MasterNotFoundError

SCHEMES = ("sentinel", "sentinels")
"""Without TLS, and with it."""
_PORT = 26379
_TIMEOUT_S = 2

Address = tuple[str, int]


@dataclass(frozen=True, repr=False)
class SentinelUrl:
    """`sentinel://USER:PASSWORD@HOST:PORT,HOST:PORT/DB?master_name=NAME`, taken apart."""

    addresses: tuple[Address, ...]
    master_name: str
    tls: Mapping[str, Any]
    """The `ssl_` arguments of a connection to any of the servers. Empty without TLS."""
    sentinel_options: Mapping[str, Any]
    """All arguments of a connection to a Sentinel."""
    first_only: str
    """The URL with one Sentinel and no options, which is what Celery and Flower can read."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """The settings have checked it."""
        url = urlsplit(text)
        login, at, hosts = url.netloc.rpartition("@")
        servers = [urlsplit(f"//{host}") for host in hosts.split(",")]
        options = dict(parse_qsl(url.query))
        tls = _tls(options) if url.scheme == "sentinels" else {}
        port = "" if servers[0].port else f":{_PORT}"
        return cls(
            addresses=tuple((server.hostname or "", server.port or _PORT) for server in servers),
            master_name=options["master_name"],
            tls=tls,
            sentinel_options={
                "username": options.get("sentinel_username"),
                "password": options.get("sentinel_password"),
                "ssl": bool(tls),
                **tls,
            },
            first_only=f"sentinel://{login}{at}{servers[0].netloc}{port}{url.path}",
        )

    def connect(self, sentinel: Address) -> Redis:
        return Redis(
            *sentinel,
            socket_timeout=_TIMEOUT_S,
            retry=Retry(NoBackoff(), 0),
            **self.sentinel_options,
        )


def _tls(options: Mapping[str, str]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name.startswith("ssl_")} | {
        "ssl_cert_reqs": options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_"),
        "ssl_check_hostname": options.get("ssl_check_hostname", "").lower() != "false",
    }


def name_of(address: Address) -> str:
    return "{}:{}".format(*address)


class MasterFinder:
    """Asks first the Sentinel that answered last, so that a dead one is waited for only once.

    It stands in for redis-py's `Sentinel`, which loses an address if threads reorder its list.
    """

    def __init__(self, url: SentinelUrl) -> None:
        self.url = url
        self._last = url.addresses[0]

    def discover_master(self, name: str) -> Address:
        """A Sentinel that is cut off from the others may have missed a failover.

        So its answer counts only if there is no other.
        """
        causes, unconfirmed = [], None
        for sentinel in sorted(self.url.addresses, key=lambda each: each != self._last):
            try:
                master, has_quorum = self._ask(sentinel, name)
            except RedisError as error:
                causes.append(f"{name_of(sentinel)}: {str(error).rstrip('.')}")
                continue
            if has_quorum:
                self._last = sentinel
                return master
            unconfirmed = unconfirmed or master
        if unconfirmed:
            return unconfirmed
        raise MasterNotFoundError(f"no Sentinel knows a master of {name} ({'; '.join(causes)})")

    def _ask(self, sentinel: Address, name: str) -> tuple[Address, bool]:
        redis: Any = self.url.connect(sentinel)
        with redis:
            state = redis.sentinel_master(name)
            if state["is_sdown"]:
                raise MasterNotFoundError("it is down")
            try:
                redis.sentinel_ckquorum(name)
            except ResponseError:
                return (state["ip"], state["port"]), False
            return (state["ip"], state["port"]), True
