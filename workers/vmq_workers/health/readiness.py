"""Whether the host can start guests and, if it cannot, why."""

import logging
import threading
from dataclasses import dataclass

from vmq.model.errors import Unreachable, VmqError
from vmq.model.units import MIB, MINUTE_S, format_size
from vmq.settings.hooks import HookUnavailable
from vmq_workers.errors import describe
from vmq_workers.health.self_test import SelfTest
from vmq_workers.layout import Layout
from vmq_workers.ports import Ports
from vmq_workers.storage.cache import ImageCache
from vmq_workers.storage.share import Share

_log = logging.getLogger(__name__)

_RETEST_S = 10.0
_UNTESTABLE_RETRY_S = MINUTE_S
"""Only a real start can show that a hook or a download works again."""


@dataclass(frozen=True, slots=True)
class _Fault:
    text: str
    retest_at: float


class Readiness:
    def __init__(
        self, min_free_mib: int, ports: Ports, layout: Layout, cache: ImageCache, share: Share
    ) -> None:
        self._min_free_mib = min_free_mib
        self._ports = ports
        self._folders = tuple(dict.fromkeys((layout.disks, layout.homes)))
        self._cache = cache
        self._share = share
        self._self_test = SelfTest(ports, layout)
        self._testing = threading.Lock()
        self._tests_begun = 0
        self._fault: _Fault | None = None

    def problem(self) -> str | None:
        fault = self._fault
        return self._share.problem() or self.lack_of_space() or (fault.text if fault else None)

    def lack_of_space(self) -> str | None:
        for folder in self._folders:
            try:
                space = self._ports.files.space(folder)
            except OSError as error:
                return f"its disk cannot be used: {describe(error)}"
            needed_bytes = space.needed_bytes(self._min_free_mib)
            if space.free_bytes <= needed_bytes:
                needed = format_size(needed_bytes / MIB)
                return f"its disk is full: {folder} needs over {needed} free"
        return None

    def make_room(self) -> str | None:
        """Evict unused images if room is short. Return the problem if it still is."""
        if self.lack_of_space() is None:
            return None
        self._cache.evict(room_bytes=self._min_free_mib * MIB)
        return self.lack_of_space()

    def diagnose(self, error: Exception) -> str | None:
        """After a guest could not be brought here, return the host's problem if it has one."""
        seen = self._tests_begun
        with self._testing:
            if isinstance(error, HookUnavailable):
                # Every user sees the problem, and what the hook printed may name this job.
                what = describe(error).partition(": ")[0]
                self._note_fault(f"{what}; see the worker's log", _UNTESTABLE_RETRY_S)
            elif isinstance(error, Unreachable):
                self._note_fault(describe(error), _UNTESTABLE_RETRY_S)
            # Starts fail in bursts, and a test that began meanwhile answers for all that waited.
            elif seen == self._tests_begun and not self.problem():
                self._test()
        return self.problem()

    def check(self) -> None:
        """Make room if room is short, and find out whether a fault is over."""
        if self._share.problem():
            return  # the self-test would make its disk there
        self.make_room()
        with self._testing:
            if self._fault and self._ports.clock.monotonic() >= self._fault.retest_at:
                self._test()
            elif self._self_test.has_left_files():
                self._self_test.clean_up()

    def _test(self) -> None:
        self._tests_begun += 1
        try:
            self._self_test.run()
        except (VmqError, OSError) as error:
            self._note_fault(f"a test guest does not start: {describe(error)}", _RETEST_S)
        else:
            self._fault = None

    def _note_fault(self, text: str, retest_in_s: float) -> None:
        if self._fault is None:
            _log.error("this host starts no guests for now: %s", text)
        else:
            text = self._fault.text  # libvirt's errors hold the time, and each would be an event
        self._fault = _Fault(text, self._ports.clock.monotonic() + retest_in_s)
