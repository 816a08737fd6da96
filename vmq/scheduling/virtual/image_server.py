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
        for image, left_s in self._lacking(job, host)[:1]:
            self._sending, self.done_at = (image, host), now + left_s

    def send_now(self, job: Job, hosts: tuple[str, ...]) -> float:
        """Return how long a starting job waits for its image and its data."""
        wait_s = 0.0
        for name in hosts if job.files else ():
            for image, left_s in self._lacking(job, name):
                wait_s += left_s
                self._deliver(image, name)
        return wait_s

    def _lacking(self, job: Job, name: str) -> list[tuple[str, float]]:
        """The job's files that the host lacks, each with how long it would still take."""
        return [
            (image, self._left_s.get((image, name), size_mib / self._rate_mib_s))
            for image, size_mib in job.files
            if image not in self.hosts[self._index[name]].images
        ]

    def _deliver(self, image: str, name: str) -> None:
        self._left_s.pop((image, name), None)
        hosts, index = list(self.hosts), self._index[name]
        hosts[index] = replace(hosts[index], images=hosts[index].images | {image})
        self.hosts = tuple(hosts)
