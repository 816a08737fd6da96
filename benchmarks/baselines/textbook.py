"""FCFS and EASY on one counter of processors: a yardstick for schedules, and a floor for time."""

import math
from collections import deque
from collections.abc import Sequence
from itertools import groupby

from vmq.simulation.workload import Request


def finishing_times(requests: Sequence[Request], processors: int, policy: str) -> dict[int, float]:
    arrivals, free = deque(requests), processors
    queue: list[Request] = []
    running: list[tuple[float, int, float]] = []  # the limit, the width and the true end
    finished = {}
    while arrivals or queue:
        now = arrivals[0].job.submitted_at if arrivals else math.inf
        now = min([now, *(end for _, _, end in running)])
        free += sum(width for _, width, end in running if end == now)
        running = [entry for entry in running if entry[2] > now]
        while arrivals and arrivals[0].job.submitted_at == now:
            queue.append(arrivals.popleft())

        shadow, spare, started = math.inf, 0, []
        for place, request in enumerate(queue):
            outlasts = now + request.time_s > shadow
            if request.count <= (min(free, spare) if outlasts else free):
                free -= request.count
                spare -= request.count * outlasts
                running.append((now + request.time_s, request.count, now + request.run_s))
                finished[request.job.id] = now + request.run_s
                started.append(place)
            elif policy == "fcfs" or not free:
                break
            elif shadow == math.inf:
                shadow, spare = _booking(request.count - free, running)
        for place in reversed(started):
            del queue[place]
    return finished


def _booking(missing: int, running: Sequence[tuple[float, int, float]]) -> tuple[float, int]:
    """When the missing processors are free at the latest, and how many more are then."""
    for limit, ending in groupby(sorted(running), key=lambda entry: entry[0]):
        missing -= sum(width for _, width, _ in ending)
        if missing <= 0:
            return limit, -missing
    raise ValueError("a job is wider than the machine")
