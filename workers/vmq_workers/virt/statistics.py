"""Reads the guests' counters, without waiting for a QEMU that does not answer."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace

import libvirt

from vmq_workers.virt.connection import ConnectionPool
from vmq_workers.virt.domain_cache import DomainCache
from vmq_workers.virt.guest_connections import count_connections
from vmq_workers.virt.hypervisor import Counters
from vmq_workers.virt.reading import read_counters

_GROUPS = (
    libvirt.VIR_DOMAIN_STATS_CPU_TOTAL
    | libvirt.VIR_DOMAIN_STATS_BALLOON
    | libvirt.VIR_DOMAIN_STATS_BLOCK
    | libvirt.VIR_DOMAIN_STATS_INTERFACE
)
_FLAGS = (
    libvirt.VIR_CONNECT_GET_ALL_DOMAINS_STATS_ACTIVE
    | libvirt.VIR_CONNECT_GET_ALL_DOMAINS_STATS_NOWAIT
)
_TIMEOUT_S = 5.0
_MAX_CALLS = 2


class Statistics:
    """libvirt asks each QEMU in turn, and has no timeout.

    A call that hangs is left behind. It keeps that domain busy, so the next call skips it.
    """

    def __init__(self, pool: ConnectionPool, domains: DomainCache) -> None:
        self._pool = pool
        self._domains = domains
        self._threads = ThreadPoolExecutor(_MAX_CALLS, "statistics")
        self._calls: list[Future[dict[str, Counters]]] = []

    def read(self) -> dict[str, Counters]:
        self._calls = [call for call in self._calls if not call.done()]
        if len(self._calls) >= _MAX_CALLS:
            return {}
        self._calls.append(call := self._threads.submit(self._read))
        return call.result() if wait([call], _TIMEOUT_S).done else {}

    def close(self) -> None:
        self._threads.shutdown(wait=False)

    def _read(self) -> dict[str, Counters]:
        with self._pool.use() as conn:
            return {
                handle.UUIDString(): replace(
                    read_counters(stats), connections=self._connections(handle)
                )
                for handle, stats in conn.getAllDomainStats(_GROUPS, _FLAGS)
                if "block.0.rd.bytes" in stats  # missing while a job holds the domain
            }

    def _connections(self, handle: libvirt.virDomain) -> int | None:
        domain = self._domains.last_seen(handle)
        if domain and domain.suspends_idle:
            with suppress(libvirt.libvirtError):  # it may have stopped since
                return count_connections(handle, domain)
        return None
