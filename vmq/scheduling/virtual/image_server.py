"""The virtual image server, which prefetches the images that the planner asks for, in turn."""

import math
from dataclasses import replace

from vmq.scheduling.snapshot import Host, Job

_TOLERANCE_S = 1e-6


class ImageServer:
    def __init__(self, hosts: tuple[Host, ...], rate_mib_s: float) -> None:
        self.hosts = hosts
        self.done_at = math.inf
        """When the image that is being prefetched will have arrived."""
        self._rate_mib_s = rate_mib_s
        self._index = {host.name: index for index, host in enumerate(hosts)}
        self._left_s: dict[tuple[str, str], float] = {}
        self._sending: tuple[str, str] | None = None

    def advance(self, now: float) -> None:
        if self._sending:
            self._left_s[self._sending] = self.done_at - now
            if self.done_at - now < _TOLERANCE_S:
                self._deliver(*self._sending)
        self._sending, self.done_at = None, math.inf

    def prefetch(self, job: Job, host: str, now: float) -> None:
        if job.image is not None:
            self._sending = (job.image, host)
            self.done_at = now + self._left_s.get(self._sending, job.image_mib / self._rate_mib_s)

    def send_now(self, job: Job, hosts: tuple[str, ...]) -> float:
        """Return how long a starting job waits for its image."""
        if job.image is None:
            return 0.0
        lacking = {name for name in hosts if job.image not in self.hosts[self._index[name]].images}
        whole_s = job.image_mib / self._rate_mib_s
        wait_s = sum(self._left_s.get((job.image, name), whole_s) for name in lacking)
        for name in lacking:
            self._deliver(job.image, name)
        return wait_s

    def _deliver(self, image: str, name: str) -> None:
        self._left_s.pop((image, name), None)
        hosts, index = list(self.hosts), self._index[name]
        hosts[index] = replace(hosts[index], images=hosts[index].images | {image})
        self.hosts = tuple(hosts)
